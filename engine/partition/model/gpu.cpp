#include "partition/model/gpu.h"

#include "device/division.h"

#include <algorithm>
#include <map>

namespace tutti::partition {

Gpu Gpu::of(const DeviceInfo& device) {
    Gpu gpu{.name = device.name, .units = device.limits.computeUnits, .step = divisionStep(device)};
    if (const auto unit =
            device.type == DeviceType::Gpu ? ComputeUnit::of(device.architecture, device.limits) : std::nullopt) {
        gpu.unit = *unit;
        // A driver may allow less, but each of these architectures holds a workgroup of 1,024.
        gpu.maxWorkgroupSize = std::max<std::int64_t>(device.limits.maxThreadsPerBlock, 1024);
        gpu.maxRegisters = std::min(device.limits.maxRegistersPerThread, unit->registersPerLane);
        gpu.maxLocalBytes = std::min(device.limits.maxDynamicSharedBytesPerBlock, unit->sharedBytes);
    }
    return gpu;
}

Footprint Footprint::of(const Gpu& gpu, std::int64_t workgroupSize, std::int64_t registers, std::int64_t localBytes) {
    static const std::map<std::string, std::string> resources{{"threads", "wavefront slots"},
                                                              {"blocks", "workgroup slots"},
                                                              {"registers", "registers"},
                                                              {"shared memory", "local memory"}};
    const auto inSteps = [](std::int64_t amount, std::int64_t step) { return (amount + step - 1) / step; };
    const ComputeUnit& unit = gpu.unit;
    const Occupancy occupancy = occupancyOf(unit, {.registers = registers, .sharedBytes = localBytes}, workgroupSize);
    const std::int64_t waves = inSteps(workgroupSize, unit.lanes);
    return {{.workgroups = 1,
             .barriers = waves > 1 ? 1 : 0,
             .waves = waves,
             .registers = waves * inSteps(std::max<std::int64_t>(registers, 1), unit.registerStep) * unit.registerStep,
             .localBytes = inSteps(localBytes + unit.sharedReserved, unit.sharedStep) * unit.sharedStep},
            occupancy.blocks,
            unit.lanes > 1 ? occupancy.fraction : 1,
            resources.at(occupancy.limitedBy)};
}

std::int64_t Footprint::roomBeside(const Gpu& gpu, const Usage& used, std::int64_t own) const {
    std::int64_t room = perUnit - own;
    if (used.workgroups == own) {
        return room;
    }
    const auto limit = [&](std::int64_t Usage::*resource, std::int64_t capacity) {
        if (usage.*resource > 0) {
            room = std::min(room, (capacity - used.*resource) / (usage.*resource));
        }
    };
    const ComputeUnit& unit = gpu.unit;
    limit(&Usage::workgroups, std::max(unit.blocks, unit.singleWaveBlocks));
    limit(&Usage::barriers, unit.blocks);
    limit(&Usage::waves, unit.simds * unit.wavesPerSimd);
    limit(&Usage::registers, unit.simds * unit.registersPerLane);
    limit(&Usage::localBytes, unit.sharedBytes);
    return room;
}

} // namespace tutti::partition
