// Runs Tutti's commands on the tests' OpenCL program.
#pragma once

#include "core/lists.h"
#include "core/text.h"
#include "support/support.h"

namespace tutti::test {

/// `actions` are the program's arguments.
inline std::vector<std::string> onProgram(std::vector<std::string> command, const std::string& actions) {
    append(command, std::vector<std::string>{"--", OPENCL_PROGRAM});
    append(command, wordsOf(actions));
    return command;
}

} // namespace tutti::test
