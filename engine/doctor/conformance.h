// What every back end must do, as plain functions: the tests run them, and so does `tutti selftest`.
#pragma once

#include "doctor/selftest.h"

namespace tutti {

/// The cases that apply to the device.
SelftestCases conformanceCases(const DeviceInfo& device);

} // namespace tutti
