// An OpenCL command queue for running ahead.
#pragma once

#include "device/opencl/opencl_api.h"
#include "device/stream.h"

namespace tutti::opencl {

std::unique_ptr<Stream> makeStream(Session session);

} // namespace tutti::opencl
