// What the commands that run a user's program have in common.
#pragma once

#include "capture/probed_program.h"
#include "cli/command.h"
#include "cli/interrupt.h"

namespace tutti::cli {

Option programOption(capture::UserProgram& program);

/// The program has Tutti's own streams, but under --json its output goes to standard error.
capture::ProgramConsole consoleOfTerminal(bool json, const InterruptHandler& interrupts);

} // namespace tutti::cli
