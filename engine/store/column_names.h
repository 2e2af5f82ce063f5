// What a column's name says about it, in files that say no more.
#pragma once

#include "core/lists.h"

#include <optional>
#include <string>
#include <vector>

namespace tutti {

/// In lower case, and parted at all that is no letter or digit, and where a capital follows a small letter.
std::vector<std::string> wordsOfHeading(const std::string& name);

/// True for "GFLOP/s" or "occupancy", false for "energy" or "registers", and nothing if the name does not tell.
std::optional<bool> isBetterHigh(const std::string& name);

/// Whether it names what comes of running or compiling a kernel, and nothing that anyone sets.
bool namesMeasurement(const std::string& name);

} // namespace tutti
