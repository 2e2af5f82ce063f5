// A CUDA or HIP stream as a queue.
#pragma once

#include "device/gpu/gpu_driver.h"

namespace tutti::gpu {

/// The queue owns the stream. A null one is the device's default stream.
std::unique_ptr<Queue> makeQueue(const Driver& driver, int ordinal, Handle stream);

} // namespace tutti::gpu
