// All that is known of one variant, for an explanation: its result, its launch, its instructions and its counters.
#pragma once

#include "device/listing.h"
#include "tune/explain/counters.h"

namespace tutti {

/// How a launch fills a device. Of several steps, it is that with the most threads.
struct Filling {
    double blocks = 0;
    double threadsPerBlock = 0;
    double computeUnits = 0;
    std::optional<double> waves; ///< The blocks, over those that the device holds at once.
    std::string occupancyLimit;  ///< "registers" or the like.

    /// The share of the device that the last wave uses.
    std::optional<double> lastWave() const;
};

struct VariantProfile {
    FullResult result;
    std::optional<Filling> filling; ///< Nothing on the host.
    std::optional<InstructionMix> mix;
    Counts counts;

    VariantProfile(FullResult measured, const Listing& listing, const DeviceInfo& device);

    /// Whether its instructions keep the device busy, so that it hardly waits for the memory.
    bool mostlyComputes(DeviceType type) const;
};

/// One figure of a variant, such as {"occupancy", 0.5, "50%"}.
struct ProfileFigure {
    std::string name;
    double value = 0;
    std::string text;
    double noticeableGap = 0; ///< A smaller difference between two variants is no news.
};

/// Those that are known. The shares of the instructions' kinds come last.
std::vector<ProfileFigure> figuresOf(const VariantProfile& profile);

/// "registers 64 → 128, occupancy 50% → 25%": the figures that differ enough to matter.
std::string describeChanges(const VariantProfile& from, const VariantProfile& to);

} // namespace tutti
