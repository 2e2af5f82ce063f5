// Finds devices without loading any driver into this process.
#pragma once

#include "device/device_info.h"

#include <stop_token>

namespace tutti {

struct MissingBackend {
    std::string backend;
    std::string reason; ///< Why it has no device, and how to get one.
};

struct Discovery {
    std::vector<DeviceInfo> devices; ///< Best first: GPUs, then other accelerators, then CPUs.
    std::vector<MissingBackend> missing;
};

/// Asks every back end at once, each in a worker of its own.
Discovery discoverDevices(const std::stop_token& stop = {});

/// Refuses an id that names no device, and says why.
DeviceInfo findDevice(const std::string& id, const std::stop_token& stop = {});

/// Really divides a device as a text such as "cuda:0/30+100" asks, and describes the parts that its driver grants.
std::vector<DeviceInfo> discoverParts(const std::string& text);

} // namespace tutti
