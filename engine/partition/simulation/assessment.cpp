#include "partition/simulation/assessment.h"

#include "core/run_control.h"
#include "core/statistics.h"

#include <algorithm>

namespace tutti::partition {

// Alone, all CUs go through the same full waves, so one is simulated and the rest are counted.
Time timeAlone(const Gpu& gpu, const Kernel& kernel, std::int64_t units) {
    Scenario alone{.gpu = gpu};
    alone.gpu.launch = 0;
    alone.kernels = {{.workgroupSize = kernel.workgroupSize,
                      .registers = kernel.registers,
                      .localBytes = kernel.localBytes,
                      .work = kernel.work,
                      .share = kernel.share,
                      .bytes = kernel.bytes,
                      .knee = kernel.knee,
                      .bandwidthSensitivity = kernel.bandwidthSensitivity,
                      .latencySensitivity = kernel.latencySensitivity}};
    const auto timeOf = [&](std::int64_t workgroups) -> Time {
        alone.kernels[0].workgroups = workgroups;
        const std::int64_t used = std::min(units, workgroups);
        alone.gpu.units = gpu.bytesPerNanosecond > 0 ? gpu.units : used; // Idle CUs count towards an even share.
        const Layout layout{.domains = {{.count = static_cast<std::size_t>(used)}}, .kernels = {{}}};
        return workgroups > 0 ? simulate(alone, layout).makespan : 0;
    };
    const std::int64_t wave = units * kernel.footprint(gpu).perUnit;
    const std::int64_t waves = kernel.workgroups / wave;
    const double full = waves > 0 ? static_cast<double>(waves) * static_cast<double>(timeOf(wave)) : 0;
    return static_cast<Time>(std::min<double>(full, Scenario::maxTime)) + timeOf(kernel.workgroups % wave);
}

std::vector<Time> timesAlone(const Scenario& scenario, const std::stop_token& stop) {
    std::vector<Time> times;
    for (const Kernel& kernel : scenario.kernels) {
        throwIfStopped(stop);
        times.push_back(timeAlone(scenario.gpu, kernel, scenario.gpu.units) +
                        kernel.launch.value_or(scenario.gpu.launch));
    }
    return times;
}

Time Assessment::endWithout(std::size_t kernel) const {
    Time end = 0;
    for (const KernelVerdict& other : kernels) {
        end = std::max(end, &other != &kernels[kernel] ? other.end : 0);
    }
    return end;
}

Assessment Assessment::of(const Scenario& scenario, const Outcome& outcome, std::span<const Time> alone) {
    Assessment all{outcome.makespan, outcome.utilization};
    for (std::size_t number = 0; number < scenario.kernels.size(); ++number) {
        const Kernel& kernel = scenario.kernels[number];
        const std::vector<Run>& runs = outcome.runs[number];
        KernelVerdict& verdict = all.kernels.emplace_back(KernelVerdict{runs.front().start, runs.back().end});
        std::vector<Time> latencies;
        Time turnaround = 0;
        for (const Run& run : runs) {
            latencies.push_back(run.end - kernel.arrivalOf(std::ssize(latencies)));
            turnaround += run.end - run.ready;
            verdict.missedDeadlines += kernel.deadline && latencies.back() > *kernel.deadline ? 1 : 0;
        }
        verdict.slowdown =
            static_cast<double>(turnaround) / static_cast<double>(runs.size()) / static_cast<double>(alone[number]);
        verdict.medianLatency = percentile(latencies, 50);
        verdict.latency95 = percentile(latencies, 95);
        verdict.worstLatency = std::ranges::max(latencies);
    }
    const auto [least, greatest] = std::ranges::minmax(all.kernels, {}, &KernelVerdict::slowdown);
    all.fairness = least.slowdown / greatest.slowdown;
    return all;
}

} // namespace tutti::partition
