// The most that a device has been measured to do. Bandwidths are in GB/s, and arithmetic is in GFLOP/s.
#pragma once

#include "core/duration.h"
#include "core/fields.h"
#include "core/json.h"
#include "core/table.h"

#include <map>

namespace tutti {

struct Ceilings {
    /// By the bytes that are used again and again. The largest amount fits no cache.
    std::map<std::uint64_t, double> bandwidths;
    /// By the name of a type. A multiply-add counts as two operations.
    std::map<std::string, double> arithmetic;
    std::map<std::string, double> tensorCores;
    Nanoseconds launch{};   ///< Of a kernel that does nothing.
    bool disturbed = false; ///< Other programs ran meanwhile, so the figures may be too low.

    /// These four need a bandwidth.
    double memoryBandwidth() const { return bandwidths.rbegin()->second; }
    /// The best that can be had for this much data, when a launch finds it where the last one left it.
    double bandwidthFor(double bytes) const;
    /// The most data that is still clearly faster than memory, or 0.
    std::uint64_t cacheBytes() const;
    double cacheBandwidth() const { return bandwidthFor(static_cast<double>(cacheBytes()) / 2); }

    /// Keeps the better of each figure, since a disturbance can only make one worse.
    void raiseTo(const Ceilings& other);

    TUTTI_FIELDS(bandwidths, arithmetic, tensorCores, launch, disturbed)
};

Json toJson(const Ceilings& ceilings);
Ceilings ceilingsFromJson(const Json& json);
std::vector<Fact> factsOf(const Ceilings& ceilings);

/// A rate with about four significant digits.
std::string formatRate(double rate);

} // namespace tutti
