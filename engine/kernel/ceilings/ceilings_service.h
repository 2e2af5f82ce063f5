// A device's ceilings: measured in a worker, and kept in the cache.
#pragma once

#include "device/device_info.h"
#include "hardware/ceilings.h"
#include "worker/arbiter.h"
#include "worker/services.h"

namespace tutti {

/// Names the folder for them, or is "off" so that sweeps do without.
constexpr const char* ceilingsVariable = "TUTTI_CEILINGS";

enum class Remeasure : std::uint8_t { IfMissing, Always };

/// Of a device of this machine. A new measurement only raises what is known. Throws if they cannot be measured.
Ceilings measuredCeilings(const DeviceInfo& device, Remeasure remeasure, Arbiter& arbiter, const std::stop_token& stop);

void addCeilingsService(Services& services);

} // namespace tutti
