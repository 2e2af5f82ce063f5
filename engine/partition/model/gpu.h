// The GPU of a scenario, and what a workgroup takes of one of its compute units.
#pragma once

#include "core/duration.h"
#include "device/device_info.h"
#include "hardware/occupancy.h"

namespace tutti::partition {

struct Gpu {
    static constexpr Time coolingTime = 3'000'000;

    std::string name = "GPU";
    std::int64_t units = 1;
    /// Unless it is described, a CU is a processor core, which runs any one workgroup at a time.
    ComputeUnit unit{.lanes = 1,
                     .simds = 1,
                     .wavesPerSimd = 1 << 20,
                     .registersPerLane = 1 << 30,
                     .registerStep = 1,
                     .sharedBytes = 1 << 30,
                     .sharedStep = 1,
                     .blocks = 1,
                     .singleWaveBlocks = 1};
    std::int64_t maxWorkgroupSize = 1 << 20;
    std::int64_t maxRegisters = 1024;
    std::int64_t maxLocalBytes = 1 << 30;
    /// Its driver grants CUs in multiples of this.
    std::int64_t step = 1;
    Time launch = 0;
    /// What a launch takes more after its queue has been idle for `coolingTime`, if there are other queues.
    Time coldLaunch = 0;
    /// What one such launch in ten takes more again.
    Time launchJitter = 0;
    /// What any launch takes more while the memory is saturated.
    Time loadedLaunch = 0;
    /// The memory's bandwidth, which equals GB/s. 0 for no limit.
    double bytesPerNanosecond = 0;
    /// How sharply kernels feel the memory saturate, unless they have a knee of their own. 0 for a hard limit.
    double knee = 0;
    /// The device that the times were measured on.
    std::string calibratedOn;
    /// The one that the file names in place of a description.
    std::string device;
    /// On OpenMP: some kernel has no workgroups, between which its cores could go to another.
    bool plainFunctions = false;

    static Gpu of(const DeviceInfo& device);
};

/// What is taken of a CU, by one workgroup or by all that are on it.
struct Usage {
    std::int64_t workgroups = 0;
    std::int64_t barriers = 0; ///< Only a workgroup of several wavefronts needs one.
    std::int64_t waves = 0;
    std::int64_t registers = 0; ///< Of one lane of each wavefront.
    std::int64_t localBytes = 0;

    void add(const Usage& other, std::int64_t times) {
        workgroups += other.workgroups * times;
        barriers += other.barriers * times;
        waves += other.waves * times;
        registers += other.registers * times;
        localBytes += other.localBytes * times;
    }
};

struct Footprint {
    Usage usage;
    std::int64_t perUnit = 0; ///< How many fit on an empty CU.
    double occupancy = 0;     ///< The share of the wavefront slots that those fill.
    std::string limitedBy;

    static Footprint of(const Gpu& gpu, std::int64_t workgroupSize, std::int64_t registers, std::int64_t localBytes);
    /// How many more fit on a CU of which `used` is taken, `own` times by this kernel.
    std::int64_t roomBeside(const Gpu& gpu, const Usage& used, std::int64_t own) const;
};

} // namespace tutti::partition
