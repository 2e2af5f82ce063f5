// Runs the self-test's cases on a device, in a worker, so that a driver's crash is one failed case.
#pragma once

#include "device/device_info.h"

#include <functional>

namespace tutti {

class Services;

/// Something that a back end or the runtime must do. The tests run these, and so does `tutti selftest`.
struct SelftestCase {
    const char* name;
    /// Throws an Error that says what went wrong.
    void (*run)(const DeviceInfo& device);
};

using SelftestCases = std::vector<SelftestCase>;
using SelftestObserver = std::function<void(const std::string& name, const std::optional<std::string>& failure)>;

enum class SelftestScope { BackEnd, WithRuntime };

/// Runs the cases that apply to the device.
void selftest(const DeviceInfo& device, const SelftestObserver& observer,
              SelftestScope scope = SelftestScope::WithRuntime);

void addSelftestService(Services& services);

} // namespace tutti
