// Finds devices without loading any driver into this process.
#pragma once

#include "core/fields.h"
#include "device/backends.h"

#include <stop_token>

namespace tutti {

class Services;
class Worker;

struct MissingBackend {
    std::string backend;
    std::string reason; ///< Why it has no device, and how to get one.

    TUTTI_FIELDS(backend, reason)
};

struct Discovery {
    std::vector<DeviceInfo> devices; ///< Best first: GPUs, then other accelerators, then CPUs.
    std::vector<MissingBackend> missing;

    TUTTI_FIELDS(devices, missing)
};

/// Asks this machine's back ends at once, each in a worker of its own: those named, or else all.
Discovery discoverDevices(const std::stop_token& stop = {}, const std::vector<std::string>& backends = {},
                          CompilerIs compiler = CompilerIs::Needed);

/// Refuses an id that names no device, and says why.
DeviceInfo findDevice(const std::string& id, const std::stop_token& stop = {});

/// The same, by asking a worker that goes on to use the device.
DeviceInfo findDevice(Worker& worker, const std::string& id, CompilerIs compiler);

/// A preset or other absent device, with the compiler that this machine has for it.
DeviceInfo withCompiler(DeviceInfo device);

/// Really divides a device as a text such as "cuda:0/30+100" asks, and describes the parts that its driver grants.
std::vector<DeviceInfo> discoverParts(const std::string& text);

/// The worker's side of all these.
void addDiscoveryService(Services& services);

} // namespace tutti
