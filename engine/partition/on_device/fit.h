// Fits a scenario's numbers to times that were measured alone, at several numbers of CUs.
#pragma once

#include "partition/model/scenario.h"

#include <algorithm>
#include <span>

namespace tutti::partition {

struct Timing {
    std::int64_t units = 0;
    Time time = 0;
};

/// Sets the GPU's bandwidth and knee, from a kernel that does nothing but move `bytes`. Returns what that kernel
/// demands on all CUs, over the bandwidth.
double fitMemory(Gpu& gpu, double bytes, std::span<const Timing> timings);

/// Sets the kernel's work, share, bytes and knee. `floor` of each time is not its workgroups'. Returns the worst
/// relative error that is left.
/// Bytes that the kernel comes with stay, if its times show no traffic and do not rule them out.
double fitKernel(const Gpu& gpu, Kernel& kernel, std::span<const Timing> timings, Time floor = 0);

/// The worst relative error of the kernel's entry, against those times.
double worstErrorAlone(const Gpu& gpu, const Kernel& kernel, std::span<const Timing> timings, Time floor);

/// The part of a launch's time that is its workgroups'.
inline Time withoutFloor(Time time, Time floor) {
    return std::max({time - floor, time / 10, Time{1}});
}
std::vector<Timing> withoutFloor(std::span<const Timing> timings, Time floor);

} // namespace tutti::partition
