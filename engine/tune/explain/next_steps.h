// What to try next, from the causes that slow a winner and from its neighbours.
#pragma once

#include "project/project.h"
#include "store/explanation.h"
#include "tune/explain/profile.h"

namespace tutti {

/// At most three, with the most promising first. The explanation has its winner and its neighbours.
std::vector<NextStep> nextStepsFor(const Project& project, const Experiment& experiment, const VariantProfile& winner,
                                   const Explanation& explanation);

} // namespace tutti
