// Runs the conformance cases on a device, in a worker, so that a driver's crash is one failed case.
#pragma once

#include "device/device_info.h"

#include <functional>

namespace tutti {

using SelftestObserver = std::function<void(const std::string& name, const std::optional<std::string>& failure)>;

/// A case's name, and the request that makes a worker run it.
using SelftestCases = std::vector<std::pair<std::string, Json>>;

/// The back end's cases, and then `more`.
void selftest(const DeviceInfo& device, const SelftestObserver& observer, const SelftestCases& more = {});

} // namespace tutti
