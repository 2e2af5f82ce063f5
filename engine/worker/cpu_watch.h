// Tells whether other programs kept this process's threads off the CPU while it took samples.
#pragma once

#include "core/duration.h"
#include "core/process.h"

namespace tutti {

/// What the other programs on this process's cores did over a stretch of time.
enum class Neighbours {
    Quiet,
    Busy,
    Overwhelming ///< They slowed the samples in a way that the threads' waits do not show.
};

/// How long a process's first thread has been ready to run, but waiting for a core. It is 0 if Linux does not tell.
Nanoseconds timeWaitedForCore(pid_t process);

class CpuWatch {
public:
    /// Ask for the cores before an OpenMP runtime has bound this thread to one of them.
    explicit CpuWatch(std::vector<int> cores = usableCoreNumbers()) : cores_(std::move(cores)) {}

    /// Starts a stretch of samples, by the threads that there are now.
    void begin();
    Neighbours neighbours() const;

    void beforeLaunch();
    /// By how much the launch would have been shorter if no thread had waited for a core.
    Nanoseconds lostInLaunch();

private:
    struct Thread {
        FileDescriptor statistics;
        Nanoseconds ran{};
        Nanoseconds waited{};
    };
    /// Summed over the cores, since the machine started.
    struct CoreTimes {
        Nanoseconds busy{};
        Nanoseconds stolen{}; ///< By a hypervisor.
    };

    CoreTimes coreTimes() const;

    std::vector<int> cores_;
    std::vector<Thread> threads_;
    Stopwatch stretch_;
    CoreTimes coresAtStart_;
    Nanoseconds ownAtStart_{};
    Nanoseconds seen_{}; ///< The CPU time of the watched threads in this stretch.
    Stopwatch launch_;
};

} // namespace tutti
