// Tells whether a formula still means the same after its file has been edited.
#pragma once

#include "space/lanai/program.h"

namespace tutti::lanai {

/// A hash of the formula in that slot, and of the constants, derived values and functions that it uses. Comments,
/// spacing and the parameters' lists play no part. Results are reused by it, so a test pins it.
std::string fingerprintOf(const Program& program, std::size_t slot);

} // namespace tutti::lanai
