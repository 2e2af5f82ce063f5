// Reads a kernel's attributes in an NVIDIA cubin, for drivers that do not tell them.
#pragma once

#include "hardware/occupancy.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tutti::cuda {

/// The size of each parameter that the kernel declares, or nothing if the code does not tell.
std::optional<std::vector<std::size_t>> parameterSizes(std::string_view code, std::string_view kernel);

/// The registers and the stack frame of the one kernel in the code. Its shared memory is taken to be all dynamic.
KernelResources resourcesOfOnlyKernel(std::string_view code);
/// Of one of the kernels in the code, with its static shared memory. Nothing if it is not there.
std::optional<KernelResources> resourcesOf(std::string_view code, std::string_view kernel);

/// A __constant__ or __device__ variable.
struct Variable {
    std::string symbol;
    std::string name; ///< As the source has it.
    bool isConstant = false;
    std::size_t bytes = 0;
    std::string_view initial; ///< It lies in the code. It is empty if the variable starts as zeros.
};

/// Without those that the compiler adds, such as the texts of printf.
std::vector<Variable> variablesIn(std::string_view code);

} // namespace tutti::cuda
