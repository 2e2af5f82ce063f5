// A device cut into parts that compute side by side: green contexts, CU masks, sub-devices or sets of cores.
#pragma once

#include "device/device.h"

namespace tutti {

/// It must not outlive its device, nor what it opens outlive it.
class Division {
public:
    explicit Division(std::vector<std::int64_t> granted) : granted(std::move(granted)) {}
    virtual ~Division() = default;

    /// A new queue on a part, which shares the whole device's buffers. On a GPU, the waiting workgroups of a queue with
    /// a higher priority start first.
    virtual std::unique_ptr<Device> open(std::size_t part, int priority = 0) = 0;

    /// The compute units of each part, as the driver tells them. Empty if the device is left whole.
    const std::vector<std::int64_t> granted;
};

/// Parts have a multiple of this many units.
std::int64_t divisionStep(const DeviceInfo& device);
/// Whether it can be expected to give two parts. Of OpenCL's devices, only CPUs usually do.
bool isDivisible(const DeviceInfo& device);
/// Each count, rounded up to a multiple of divisionStep(). Refuses counts that the device cannot hold.
std::vector<std::int64_t> unitsGranted(const DeviceInfo& device, std::vector<std::int64_t> counts);
/// What the back end calls a part, and when its size can change.
std::string describeParts(const DeviceInfo& device);

/// "cuda:0/32+100" asks for two parts of cuda:0, which are then cuda:0.0 and cuda:0.1.
struct DivisionRequest {
    std::string device;
    std::vector<std::int64_t> counts;

    /// Nothing if the text has no slash.
    static std::optional<DivisionRequest> parse(const std::string& text);
};

std::vector<DeviceInfo> partsOf(const DeviceInfo& device, const std::vector<std::int64_t>& counts);
/// Parts that all have the whole device, as streams do. Their DeviceInfo::division has minus each one's priority.
std::vector<DeviceInfo> queuesOf(const DeviceInfo& device, const std::vector<std::int64_t>& priorities);

} // namespace tutti
