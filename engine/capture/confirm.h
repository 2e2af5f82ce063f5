// Runs a program with and without a captured project's winners: the call behind `tutti confirm` and Confirm.
#pragma once

#include "capture/confirmation.h"
#include "capture/probed_program.h"
#include "project/project.h"

namespace tutti::capture {

constexpr std::size_t usualRounds = 3;

/// Each round runs the program once in each way. If any launch was replaced, the outcome is saved beside the project.
Confirmation confirmWinners(const Project& project, const UserProgram& program, std::size_t rounds,
                            const ProgramConsole& console, const RunControl& control);

} // namespace tutti::capture
