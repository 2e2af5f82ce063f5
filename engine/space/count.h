// Numbers of configurations, which can pass any integer type.
#pragma once

#include "core/json.h"

namespace tutti {

/// Exact up to 2^64.
using Count = long double;

struct Tally {
    Count valid = 0;
    bool exact = true;
    double error = 0; ///< Of an estimate: its standard error, as a fraction of it.

    /// "301,900", or "about 4.2 × 10¹⁵".
    std::string describe() const;
};

/// "301,900", or "1.84 × 10²⁵" for a count that has been rounded.
std::string formatCount(Count count);
/// An integer, if it fits in 64 bits.
Json countToJson(Count count);

} // namespace tutti
