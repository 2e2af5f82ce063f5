#include "cli/program_options.h"

#include "cli/console.h"

#include <unistd.h>

namespace tutti::cli {

Option programOption(capture::UserProgram& program) {
    return {"program", "PROGRAM", "After --, the program and its arguments. No shell reads them", &program.arguments,
            true};
}

capture::ProgramConsole consoleOfTerminal(bool json, const InterruptHandler& interrupts) {
    return {.input = STDIN_FILENO,
            .output = json ? STDERR_FILENO : STDOUT_FILENO,
            .errors = STDERR_FILENO,
            .signalForStop = [&interrupts] { return interrupts.signalToPassOn(); },
            .tell = printNote};
}

} // namespace tutti::cli
