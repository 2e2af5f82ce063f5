// Reads a kernel's attributes in an NVIDIA cubin, for drivers that do not tell them.
#pragma once

#include "hardware/occupancy.h"

#include <optional>
#include <string_view>
#include <vector>

namespace tutti::cuda {

/// The size of each parameter that the kernel declares, or nothing if the code does not tell.
std::optional<std::vector<std::size_t>> parameterSizes(std::string_view code, std::string_view kernel);

/// The registers and the stack frame of the one kernel in the code. Its shared memory is taken to be all dynamic.
KernelResources resourcesOfOnlyKernel(std::string_view code);

} // namespace tutti::cuda
