// Proposes a project for a kernel's source file: the calls behind `tutti init` and the New Project wizard.
#pragma once

#include "core/files.h"
#include "core/json.h"
#include "core/run_control.h"

namespace tutti {

struct Project;

struct ProposalRequest {
    Path source;
    std::string function; ///< A kernel, or a host function that launches. With none, the likeliest.
    Path folder;          ///< With none, the source's own.
    std::vector<Path> includeFolders;
    std::vector<std::string> defines; ///< NAME or NAME=VALUE.
    Path compileCommands;
    std::string preset; ///< The GPU to compile for, in place of a device.
    bool tried = true;  ///< Otherwise nothing is compiled or launched.

    /// What the user must be told first, if even an untried proposal runs some of the source's code. Else it is empty.
    std::string warningOfImport() const;
};

/// What came of compiling and running a proposal.
struct ProposalTrial {
    enum class Outcome : std::uint8_t { NotTried, CompileError, Failed, Compiled, Ran };

    Outcome outcome = Outcome::NotTried;
    std::string device;
    std::string text; ///< Whole sentences.
    std::string log;  ///< The compiler's or the run's, if it failed.
};

/// "not_tried", "compile_error", "failed", "compiled" or "ran", as in JSON.
const char* nameOf(ProposalTrial::Outcome outcome);

struct Proposal {
    Path file;    ///< Of the project.
    Json project; ///< Its one implementation names the space's file.
    std::string space;
    std::string wrapper;              ///< For a header that does not compile alone, the text of the project's source.
    std::vector<std::string> notes;   ///< What was read, and decided.
    std::vector<std::string> guesses; ///< What the source does not tell, and should be checked.
    ProposalTrial trial;
    std::vector<std::string> kernels; ///< All that the file has, the likeliest first.
    std::vector<std::string> launchers;

    /// Compilers and kernels run only in workers.
    static Proposal of(const ProposalRequest& request, const RunControl& control);

    Path spaceFile() const;
    /// The project as it would be, with what has not been saved yet put into `scratch`.
    Project projectIn(const Path& scratch) const;
    /// Throws what would keep it from being tuned. Nothing is written in its folder.
    void check() const;
    /// Replaces no file, and changes none of the user's.
    void save() const;
};

} // namespace tutti
