// Fits how a kernel loads the memory, and how it feels a load, to its times alone and beside Tutti's probe kernels.
//
// Times alone cannot show either for a kernel that computes all the while. Beside a probe, the probe's slowdown tells
// how much the kernel moves, and the kernel's own slowdown tells how sensitive it is.
#pragma once

#include "partition/on_device/fit.h"
#include "partition/simulation/memory_system.h"

namespace tutti::partition {

/// A kernel on one part of the GPU, and a probe on the rest, both launched over and over.
struct TimingBeside {
    std::size_t probe = 0; ///< 0 for the copy, and 1 for the read.
    std::int64_t units = 0;
    std::int64_t probeUnits = 0;
    Time time = 0;            ///< Without what an empty kernel takes there.
    double probeSlowdown = 1; ///< Against the probe's time alone on its part.
    double duty = 1;          ///< The share of the time in which the kernel ran.
};

/// A probe, which has so many workgroups that its time without a load is inversely proportional to its CUs.
struct ProbeModel {
    double timeOnOneUnit = 0;
    double bytes = 0;
    Response response;
};

/// Also sets the GPU's bandwidth and knee. The read was timed beside the copy.
std::vector<ProbeModel> fitProbes(Gpu& gpu, double copiedBytes, std::span<const Timing> copies,
                                  std::span<const Timing> reads, std::span<const TimingBeside> readsBeside);

/// Sets the kernel's work, bytes, knee and sensitivities, and keeps its share. Returns the worst relative error that is
/// left in `beside`.
double fitContention(const Gpu& gpu, Kernel& kernel, std::span<const ProbeModel> probes, std::span<const Timing> alone,
                     Time floor, std::span<const TimingBeside> beside);

} // namespace tutti::partition
