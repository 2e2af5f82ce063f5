// The causes for which a variant can be slow, each with its evidence and a rough estimate of what it costs.
#pragma once

#include "tune/explain/profile.h"

namespace tutti {

struct Cause {
    std::string key;  ///< "bank_conflicts", as in JSON.
    std::string name; ///< "bank conflicts".
    /// The share of the variant's time that it may explain. It serves to rank causes, and is no prediction.
    double cost = 0;
    std::string evidence;
    std::string advice;
};

/// Those that matter, with the costliest first.
std::vector<Cause> causesOf(const VariantProfile& profile, const Experiment& experiment);

/// The cause that has grown most from the winner to a slower variant, if any has grown enough.
std::optional<Cause> causeOfLoss(const VariantProfile& winner, const VariantProfile& other,
                                 const Experiment& experiment);

} // namespace tutti
