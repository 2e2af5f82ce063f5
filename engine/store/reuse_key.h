// The text by which a stored experiment is found again. Databases hold it, so it is written here and nowhere else, and
// tests pin it. A condition that is added later goes under "checks", or is written only when it is not the default.
#pragma once

#include "device/kernel_spec.h"
#include "store/records.h"

namespace tutti {

/// For an experiment's conditions. Files of data are named by their hashes.
Json storedFormOf(std::span<const ArgumentSpec> arguments);
Json storedLaunchOf(const KernelSpec& spec);

/// The hash of all that must match for an experiment's results to be reused.
std::string reuseKeyOf(const Experiment& experiment);

} // namespace tutti
