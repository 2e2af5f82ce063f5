// What a timed run of a program shows: which kernels cost what, and which launches of one are worth capturing.
#pragma once

#include "capture/probed_program.h"

namespace tutti::capture {

struct KernelCost {
    std::string symbol;
    std::size_t launches = 0;
    Time time = 0;
};

/// The costliest first. The trials of Triton's own tuner are left out, here and below.
std::vector<KernelCost> kernelCostsIn(const RunLog& log);

/// It refers to the log.
struct TimedLaunch {
    const probe::LoggedLaunch* logged = nullptr;
    const probe::Activity* ran = nullptr;
    std::size_t process = 0;
    std::size_t number = 0; ///< Among the kernel's launches, from 1.

    const probe::ProgramLaunch& made() const { return logged->made; }
    Time time() const { return ran->end - ran->start; }
};

/// In the order in which they began. `name` is a symbol, or a name with as much of its scope, its template arguments
/// and its parameters as the user likes.
std::vector<TimedLaunch> launchesOf(const RunLog& log, const std::string& name);

/// Those that can be captured. With none, it says why, and lists the kernels that did run.
std::vector<TimedLaunch> capturableLaunchesOf(const RunLog& log, const std::string& name);

/// Launches that one winner could serve.
struct Shape {
    probe::LaunchPattern pattern;
    std::vector<TimedLaunch> launches;
    Time time = 0;

    /// The one with the median time.
    TimedLaunch typical() const;
};

/// The costliest first. `patternOf` says what of a launch counts.
std::vector<Shape> shapesOf(const std::vector<TimedLaunch>& launches,
                            const std::function<probe::LaunchPattern(const probe::ProgramLaunch&)>& patternOf);

} // namespace tutti::capture
