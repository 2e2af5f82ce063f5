// Judges an outcome, simulated or measured: latencies, slowdowns and fairness.
#pragma once

#include "partition/simulation/simulator.h"

namespace tutti::partition {

/// One run of the kernel, without its pipes and its launch cost, on that many CUs of an otherwise idle GPU.
Time timeAlone(const Gpu& gpu, const Kernel& kernel, std::int64_t units);
/// By kernel, on the whole GPU and with the launch cost.
std::vector<Time> timesAlone(const Scenario& scenario, const std::stop_token& stop = {});

struct KernelVerdict {
    Time start = 0;
    Time end = 0;
    /// From ready to ended, over the same alone on the whole GPU.
    double slowdown = 1;
    /// From arrival to end, over its runs.
    Time medianLatency = 0;
    Time latency95 = 0;
    Time worstLatency = 0;
    std::size_t missedDeadlines = 0;
};

struct Assessment {
    Time makespan = 0;
    double utilization = 0;
    double fairness = 1; ///< The least slowdown over the greatest.
    std::vector<KernelVerdict> kernels;

    /// When all but one of the kernels have ended.
    Time endWithout(std::size_t kernel) const;

    /// Of an outcome with no deadlock.
    static Assessment of(const Scenario& scenario, const Outcome& outcome, std::span<const Time> alone);
};

} // namespace tutti::partition
