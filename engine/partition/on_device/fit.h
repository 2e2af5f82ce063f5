// Fits a scenario's numbers to times that were measured alone, at several numbers of CUs.
#pragma once

#include "partition/model/scenario.h"

#include <span>

namespace tutti::partition {

struct Timing {
    std::int64_t units = 0;
    Time time = 0;
};

/// Sets the GPU's bandwidth and knee, from a kernel that does nothing but move `bytes`.
void fitMemory(Gpu& gpu, double bytes, std::span<const Timing> timings);

/// Sets the kernel's work, share, bytes and knee. `floor` of each time is not its workgroups'. Returns the worst
/// relative error that is left.
/// Bytes that the kernel comes with stay, if its times show no traffic and do not rule them out.
double fitKernel(const Gpu& gpu, Kernel& kernel, std::span<const Timing> timings, Time floor = 0);

} // namespace tutti::partition
