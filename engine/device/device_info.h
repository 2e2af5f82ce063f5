// What is known about a device without running anything on it.
#pragma once

#include "core/fields.h"
#include "core/json.h"
#include "hardware/limits.h"

namespace tutti {

enum class DeviceType { Cpu, Gpu, Accelerator };

const char* nameOf(DeviceType type);

struct DeviceInfo {
    std::string id; ///< "opencl:0".
    std::string backend;
    DeviceType type = DeviceType::Cpu;
    std::string name;
    std::string architecture; ///< What the compiler targets, such as "sm_90" or "gfx90a".
    std::string driver;
    std::string compiler;
    /// Devices that are one piece of hardware, reached through different back ends, have the same value here.
    std::string hardware;
    std::uint64_t memoryBytes = 0;
    DeviceLimits limits;
    /// If this is a part of a device, such as "cuda:0.1": the compute units of all its parts.
    std::vector<std::int64_t> division;

    bool isPreset() const { return hardware.empty(); }
    bool isNvidiaGpu() const { return architecture.starts_with("sm_"); }
    bool isRemote() const { return id.find('@') != std::string::npos; }

    TUTTI_FIELDS(id, backend, type, name, architecture, driver, compiler, hardware, memoryBytes, limits, division)
};

/// The `hardware` of every CPU device. Compilers run there too.
constexpr const char* hostHardware = "cpu";

/// A preset as a device, which can be planned and compiled for but not opened.
DeviceInfo presetDevice(const std::string& preset);

Json toJson(const DeviceInfo& device);
DeviceInfo deviceInfoFromJson(const Json& json);

/// The device's limits, `backend` and `device_type`, under the names that spaces use.
NamedValues constantsOf(const DeviceInfo& device);

} // namespace tutti
