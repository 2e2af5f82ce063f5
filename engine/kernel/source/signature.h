// Compares a project's arguments with the types that its kernel's source declares, which no driver tells.
#pragma once

#include "core/error.h"
#include "device/kernel_spec.h"

namespace tutti::init {

/// Only warnings, since the source is read and not compiled. Types that come from macros or templates are passed over.
std::vector<Warning> compareSignature(const std::string& file, Language language, const std::string& function,
                                      std::vector<ArgumentSpec> arguments);

} // namespace tutti::init
