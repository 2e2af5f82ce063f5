// Traces an unmodified CUDA or OpenCL program: the call behind `tutti record` and Record a Program.
#pragma once

#include "capture/probed_program.h"
#include "trace/trace.h"

namespace tutti::capture {

struct Recording {
    trace::Trace trace;
    Exit exit;
    std::vector<std::string> problems; ///< What is missing from the trace, and why.
};

/// Once the program has ended, its events pass through the profiler, to which other tools may have subscribed. After a
/// crash or a stop, the trace has what happened until then.
Recording recordProgram(const UserProgram& program, const ProgramConsole& console, profiling::Profiler& profiler,
                        const RunControl& control);

} // namespace tutti::capture
