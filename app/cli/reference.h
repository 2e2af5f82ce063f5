// The manual page and the shell's completion, made from the commands' own declarations.
#pragma once

#include "cli/command.h"

#include <span>

namespace tutti::cli {

struct Entry {
    const char* name;
    const char* help;
    std::unique_ptr<Subcommand> (*make)();
};

std::string manualPageOf(std::span<const Entry> entries);
/// docs/cli.md.
std::string markdownOf(std::span<const Entry> entries);
/// For Bash, and for Zsh after bashcompinit.
std::string completionOf(std::span<const Entry> entries);

} // namespace tutti::cli
