// What every back end must do, as plain functions: the tests run them, and so does `tutti selftest`.
#pragma once

#include "device/device_info.h"

#include <span>

namespace tutti {

struct ConformanceCase {
    const char* name;
    bool needsGrid;
    /// Throws an Error that says what went wrong.
    void (*run)(const DeviceInfo& device);
};

/// The cases that apply to the device.
std::vector<ConformanceCase> conformanceCases(const DeviceInfo& device);

} // namespace tutti
