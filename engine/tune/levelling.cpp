#include "tune/levelling.h"

#include "core/lists.h"
#include "tune/drift_watch.h"

#include <algorithm>
#include <cmath>

namespace tutti {
namespace {

constexpr double negligible = 0.02;  // A round's speed that is off by less than this is left alone.
constexpr double tightSpread = 0.05; // Estimates that agree this well can be compared.
constexpr double farShorter = 20; // A variant that much shorter has a jitter of its own, which says nothing of another.

double timeOf(const Measurement& measurement) {
    return toSeconds(Timing::of(measurement.samples).median);
}

/// Between two values it takes their geometric mean. It is 1 for none.
double quantileOfRatios(std::vector<double> ratios, double fraction) {
    if (ratios.empty()) {
        return 1;
    }
    std::ranges::sort(ratios);
    const double place = fraction * static_cast<double>(ratios.size() - 1);
    return std::sqrt(ratios[static_cast<std::size_t>(place)] * ratios[static_cast<std::size_t>(std::ceil(place))]);
}

/// Returns whether only estimates are left.
bool dropDisturbed(std::vector<Turns>& variants) {
    std::size_t all = 0;
    std::size_t disturbed = 0;
    for (const Turns& variant : variants) {
        all += variant.byRound.size();
        disturbed += std::ranges::count_if(variant.byRound, [](const auto& turn) { return turn.second.disturbed; });
    }
    const bool mostlyDisturbed = 2 * disturbed > all;
    for (Turns& variant : variants) {
        std::map<std::size_t, Measurement> kept = variant.byRound;
        std::erase_if(kept, [&](const auto& turn) {
            return turn.second.disturbed &&
                   !(mostlyDisturbed && Timing::of(turn.second.samples).spread() <= tightSpread);
        });
        const auto isNoFaster = [&](const auto& turn) {
            return timeOf(turn.second) >= toSeconds(*variant.earlierTime);
        };
        if (!kept.empty() ||
            (variant.earlierTime && (variant.earlierIsClean || std::ranges::all_of(variant.byRound, isNoFaster)))) {
            variant.byRound = std::move(kept);
        }
    }
    return mostlyDisturbed;
}

/// Each time as the product of its variant's usual time and its round's slowness, by Tukey's median polish.
class RoundModel {
public:
    explicit RoundModel(const std::vector<Turns>& variants) : usual_(variants.size(), 1) {
        for (std::size_t variant = 0; variant < variants.size(); ++variant) {
            for (const auto& [round, measurement] : variants[variant].byRound) {
                times_[round][variant] = timeOf(measurement);
            }
        }
        for (int pass = 0; pass < 4; ++pass) {
            std::vector<std::vector<double>> own(variants.size());
            for (const auto& [round, times] : times_) {
                for (const auto& [variant, time] : times) {
                    own[variant].push_back(pass == 0 ? time : time / slownessOf(round));
                }
            }
            std::ranges::transform(own, usual_.begin(), [](const auto& times) { return quantileOfRatios(times, 0.5); });
        }
        const std::vector<double> rounds = listOf(times_, [&](const auto& entry) { return slownessOf(entry.first); });
        const double quick = quantileOfRatios(rounds, 0.25);
        std::ranges::transform(usual_, usual_.begin(), [quick](double time) { return time * quick; });
    }

    /// In the quicker rounds.
    double usual(std::size_t variant) const { return usual_[variant]; }

    bool speaksFor(std::size_t witness, std::size_t variant) const {
        return usual_[witness] * farShorter >= usual_[variant];
    }

    /// A variant is left out of its own round's slowness, or its scatter would seem smaller than it is.
    double slownessOf(std::size_t round, std::size_t leftOut = SIZE_MAX) const {
        std::vector<double> ratios;
        for (const auto& [variant, time] : times_.at(round)) {
            if (leftOut == SIZE_MAX || (variant != leftOut && speaksFor(variant, leftOut))) {
                ratios.push_back(time / usual_[variant]);
            }
        }
        return quantileOfRatios(ratios, 0.5);
    }

private:
    std::map<std::size_t, std::map<std::size_t, double>> times_; ///< By round and variant.
    std::vector<double> usual_;
};

void divide(Measurement& measurement, double slowness) {
    const auto scaled = [slowness](Nanoseconds time) {
        return std::max(fromSeconds(toSeconds(time) / slowness), Nanoseconds(1));
    };
    std::ranges::transform(measurement.samples, measurement.samples.begin(), scaled);
    if (measurement.otherCacheTime) {
        measurement.otherCacheTime = scaled(*measurement.otherCacheTime);
    }
}

} // namespace

std::vector<std::vector<Measurement>> levelled(std::vector<Turns> variants) {
    const bool mostlyDisturbed = dropDisturbed(variants);
    const RoundModel model(variants);
    const bool anyIsClean = std::ranges::any_of(
        variants, [](const Turns& variant) { return variant.earlierIsClean && !variant.byRound.empty(); });
    std::map<std::size_t, double> againstEarlier; // By variant.
    std::size_t slowed = 0;
    for (std::size_t variant = 0; variant < variants.size(); ++variant) {
        if (const std::optional<Nanoseconds> earlier = variants[variant].earlierTime;
            earlier && variants[variant].earlierIsClean == anyIsClean && !variants[variant].byRound.empty()) {
            const double ratio = model.usual(variant) / toSeconds(*earlier);
            againstEarlier[variant] = anyIsClean ? ratio : std::max(ratio, 1.0);
            slowed += isSlowedDown(fromSeconds(model.usual(variant)), *earlier) ? 1 : 0;
        }
    }
    const bool estimated = mostlyDisturbed || 2 * slowed > againstEarlier.size();

    std::vector<std::vector<Measurement>> counted(variants.size());
    for (std::size_t variant = 0; variant < variants.size(); ++variant) {
        std::vector<double> witnessed;
        for (const auto& [witness, ratio] : againstEarlier) {
            if (estimated && model.speaksFor(witness, variant)) {
                witnessed.push_back(ratio);
            }
        }
        const double throughout = quantileOfRatios(witnessed, 0.5);
        for (auto& [round, measurement] : variants[variant].byRound) {
            if (const double slowness = throughout * model.slownessOf(round, variant);
                std::abs(slowness - 1) > negligible) {
                divide(measurement, slowness);
            }
            measurement.disturbed = measurement.disturbed || estimated;
            counted[variant].push_back(std::move(measurement));
        }
    }
    return counted;
}

} // namespace tutti
