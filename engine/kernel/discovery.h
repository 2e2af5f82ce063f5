// Finds devices without loading any driver into this process.
#pragma once

#include "device/backends.h"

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

Json toJson(const Discovery& found);
Discovery discoveryFromJson(const Json& json);

/// Asks this machine's back ends at once, each in a worker of its own: those named, or else all.
Discovery discoverDevices(const std::stop_token& stop = {}, const std::vector<std::string>& backends = {},
                          CompilerIs compiler = CompilerIs::Needed);

/// Refuses an id that names no device, and says why.
DeviceInfo findDevice(const std::string& id, const std::stop_token& stop = {});

/// A preset or other absent device, with the compiler that this machine has for it.
DeviceInfo withCompiler(DeviceInfo device);

/// Really divides a device as a text such as "cuda:0/30+100" asks, and describes the parts that its driver grants.
std::vector<DeviceInfo> discoverParts(const std::string& text);

} // namespace tutti
