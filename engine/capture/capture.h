// Turns launches of an unmodified program into a project: the call behind `tutti capture` and Capture and Tune.
//
// The program runs twice. The first run times its kernels and notes their arguments, and the second saves the memory of
// the launches that were chosen from that.
#pragma once

#include "capture/captured_project.h"

namespace tutti::capture {

struct CaptureRequest {
    static constexpr std::uint64_t usualLimit = 16'000'000'000;

    UserProgram program;
    std::string kernel;                ///< Empty for the costliest.
    std::optional<std::size_t> launch; ///< Among the kernel's, from 1. With none, a typical one of each costly shape.
    std::size_t mostShapes = 4;
    std::uint64_t mostBytes = usualLimit; ///< Of the memory that one launch reaches.
    /// The kernel's source, if there is one, and how it is built. Its folder is the project's: a new or empty one.
    ProposalRequest source;
};

struct CaptureOutcome {
    Path project;
    CaptureRecord record;
    ProjectCheck check;

    /// Whole sentences: the record's, and how far it is verified.
    std::vector<std::string> story() const;
};

/// If it throws, or is stopped, nothing is left in the folder.
CaptureOutcome captureKernel(const CaptureRequest& request, const ProgramConsole& console, const RunControl& control);

} // namespace tutti::capture
