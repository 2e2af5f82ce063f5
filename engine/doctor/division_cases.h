// What the parts of a device and the pipes between them must do. The tests run these, and so does `tutti selftest`.
#pragma once

#include "doctor/selftest.h"

namespace tutti {

/// None for a device that cannot be divided.
SelftestCases divisionCases(const DeviceInfo& device);

} // namespace tutti
