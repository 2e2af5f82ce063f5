// The kernels by which a device's ceilings are measured.
//
// Each takes a buffer, the bytes of it to use, and a number of passes, to which its work is proportional.
#pragma once

#include "device/device_info.h"
#include "device/kernel_spec.h"

namespace tutti {

struct CeilingKernel {
    std::string function;
    std::string type;
    double operations = 0; ///< In one pass of one block, or of a whole CPU.
};

/// A source, and the arithmetic kernels that it has.
struct CeilingSource {
    Language language = Language::C;
    std::string text;
    std::vector<CeilingKernel> kernels;
    std::size_t blockThreads = 0; ///< 0 on a CPU.
    std::size_t tileBytes = 0;    ///< The amounts of data must be multiples of this. A GPU's block moves one tile.
};

/// It also has tutti_empty, tutti_read, tutti_write, tutti_copy and tutti_update.
CeilingSource plainCeilingKernels(const DeviceInfo& device);
/// It has no kernels if the device has no tensor cores that Tutti can drive at their full rate.
CeilingSource tensorCeilingKernels(const DeviceInfo& device);

} // namespace tutti
