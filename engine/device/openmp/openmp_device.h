// The host's cores as one device, whose kernels are functions in shared libraries.
#pragma once

#include "device/device.h"

namespace tutti {

std::unique_ptr<Device> makeHostDevice();

} // namespace tutti
