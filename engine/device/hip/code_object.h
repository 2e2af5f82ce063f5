// Reads the notes and symbols of an AMD GPU code object.
#pragma once

#include "hardware/occupancy.h"

#include <optional>
#include <string>
#include <vector>

namespace tutti::hip {

/// The size of each parameter that the kernel declares, or nothing if the notes do not tell.
std::optional<std::vector<std::size_t>> parameterSizes(const std::string& code, const std::string& kernel);

KernelResources resourcesOf(const std::string& code, const std::string& kernel);

/// The name of the kernel or variable at which a pointer in the code points from the start.
std::optional<std::string> targetOf(const std::string& code, const std::string& pointer);

} // namespace tutti::hip
