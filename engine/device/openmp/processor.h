// The host's processor, and the others that its compiler can make code for.
#pragma once

#include "device/device_info.h"

#include <map>

namespace tutti {

/// The first processor's entries in /proc/cpuinfo.
std::map<std::string, std::string> processorFacts();
/// Such as "x86_64".
std::string processorFamily();
std::uint64_t hostMemoryBytes();

constexpr const char* nativeTarget = "-march=native";

/// A processor that need not be this one, by the compiler's name for it, such as "znver3". It has as many cores as this
/// one. An empty name is the oldest of this one's family.
DeviceInfo namedProcessor(const std::string& name);
/// The compiler's option for an OpenMP device, or for such a processor.
std::string targetOption(const DeviceInfo& device);

/// What code for the device may use: the family, and then extensions as /proc/cpuinfo names them.
std::vector<std::string> featuresUsedFor(const DeviceInfo& device);
/// Those of them that this processor does not have.
std::vector<std::string> featuresLacking(std::vector<std::string> features);

} // namespace tutti
