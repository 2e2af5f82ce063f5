// The options that say how a kernel's source is built, which `init` and `capture` share.
#pragma once

#include "cli/command.h"
#include "tune/init/proposal.h"

namespace tutti::cli {

struct SourceOptions {
    std::vector<std::string> includeFolders;
    std::vector<std::string> defines;
    std::string compileCommands;

    std::vector<Option> options() {
        return {{"-I", "DIR", "A folder of headers or Python modules; may be repeated", &includeFolders},
                {"-D", "NAME[=VALUE]", "Define a macro or, in Triton, an argument; may be repeated", &defines},
                {"--compile-commands", "FILE", "Take folders, macros and flags from a compile_commands.json",
                 &compileCommands}};
    }

    void applyTo(ProposalRequest& request) const {
        request.includeFolders.assign(includeFolders.begin(), includeFolders.end());
        request.defines = defines;
        request.compileCommands = compileCommands;
    }
};

} // namespace tutti::cli
