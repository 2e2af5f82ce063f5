// Names and types for a launch's arguments, and the code of its project: from the kernel's source, from Triton's hooks,
// or else from the compiled code alone.
#pragma once

#include "capture/probe/protocol.h"
#include "tune/init/known_launch.h"

namespace tutti::capture {

class KernelReader {
public:
    /// The request's source may be empty. An OpenCL program's own source is then put into the request's folder.
    KernelReader(const probe::ProgramLaunch& launch, probe::KernelCode code, ProposalRequest request);

    /// `saved` is the folder of the saved launch, once there is one. The implementation has its reference and baseline.
    LaunchReading read(const probe::ProgramLaunch& launch, const Path& saved = {});

    bool hasSource() const { return source_ != nullptr; }
    /// The program's own code, with that launch's variables at the end of its arguments.
    Binary originalFor(const probe::ProgramLaunch& launch) const;
    const probe::KernelCode& code() const { return code_; }

private:
    void readOptions();
    LaunchReading readCompiled(const probe::ProgramLaunch& launch) const;
    Json originalFunction(const probe::ProgramLaunch& launch) const;
    std::string originalFile() const;

    Language language_;
    probe::KernelCode code_;
    ProposalRequest request_;
    std::vector<std::string> otherOptions_; ///< OpenCL's, but for macros and folders.
    std::unique_ptr<LaunchReader> source_;
};

/// The parts of a parameter whose layout nothing tells: its pointers, and runs of plain words between them.
std::vector<DeclaredPart> plainPartsOf(const probe::Parameter& parameter);

/// Whether the bits are likelier those of a float32 than of an integer.
bool looksLikeFloat(const std::byte* word);

} // namespace tutti::capture
