// What the probe knows of an OpenCL program's kernels. The driver does not give their arguments back.
#pragma once

#include "capture/probe/opencl_layer.h"

namespace tutti::probe {

struct KnownKernel {
    std::string name;
    std::string code;                 ///< Its hash. This and the rest are known only of kernels that matter.
    std::vector<Parameter> arguments; ///< As they were set: a buffer's bytes are its handle.
    std::string obstacle;
};

/// As it is now, for a launch on the device.
KnownKernel knownKernel(cl_kernel kernel, cl_device_id device);

/// Puts the functions that build kernels and set their arguments into the layer's table.
void addArgumentFunctions(cl_icd_dispatch& table);

} // namespace tutti::probe
