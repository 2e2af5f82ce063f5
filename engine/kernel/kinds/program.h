// Any program as a kernel: one command builds it, another runs it, and its output is read for numbers.
#pragma once

#include "core/error.h"
#include "device/kernel_spec.h"

namespace tutti {

/// In a command, this stands for a file of the variant's own, which the build writes.
constexpr std::string_view outputPlaceholder = "${output}";

/// This stands for the folder that holds that file, where a build may leave what it likes.
constexpr std::string_view outputFolderPlaceholder = "${output}/..";

/// A build that writes no such file may work in the project's folder, so it is left until the variant's turn.
bool buildsInPlace(const KernelSpec& spec);

/// Loading a program that builds in place throws this if the build fails.
struct BuildFailure : Error {
    explicit BuildFailure(const std::string& log) : Error(Kind::Failure, {}, log) {}
};

/// The command with a path in place of outputPlaceholder.
std::vector<std::string> withOutput(std::vector<std::string> command, const std::string& path);

/// Refuses a pattern that is not a regular expression with one group.
void checkPattern(const std::string& pattern, const Location& where);

} // namespace tutti
