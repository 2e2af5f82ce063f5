// Runs the conformance cases on a device, in a worker, so that a driver's crash is one failed case.
#pragma once

#include "device/device_info.h"

#include <functional>

namespace tutti {

using SelftestObserver = std::function<void(const std::string& name, const std::optional<std::string>& failure)>;

void selftest(const DeviceInfo& device, const SelftestObserver& observer);

} // namespace tutti
