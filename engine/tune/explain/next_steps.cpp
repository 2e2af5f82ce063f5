#include "tune/explain/next_steps.h"

#include "core/lists.h"
#include "core/text.h"
#include "tune/explain/causes.h"
#include "tune/explain/widening.h"

#include <fmt/format.h>

namespace tutti {
namespace {

struct Proposed {
    double promise = 0; ///< The share of the time that it might save.
    NextStep step;
};

constexpr double nearTheLimit = 0.85;

void proposeFromNeighbour(std::vector<Proposed>& steps, const Project& project, const Experiment& experiment,
                          const NamedValues& winner, const Neighbour& neighbour, double room) {
    if (neighbour.status != Status::Ok || neighbour.isTie) {
        return;
    }
    const std::string& name = neighbour.parameter;
    const std::string other = toText(*findValue(neighbour.configuration, name));
    if (neighbour.timeLost < 0) {
        if (experiment.search.goal.isPlain()) {
            steps.push_back({0.3 - neighbour.timeLost,
                             {"search_more", "Tune again with a larger budget: the search has missed a faster variant.",
                              fmt::format("With {}={}, the time is {} shorter.", name, other,
                                          formatPercent(-neighbour.timeLost))}});
        }
        return;
    }
    // The next step along a parameter usually gains less than the last one did.
    const double promise = std::min({neighbour.timeLost / (1 + neighbour.timeLost) / 2, 0.25, room});
    if (const auto widening = promise > 0.01 ? wideningFor(project, experiment, winner, name) : std::nullopt) {
        const std::string values =
            join(listOf(widening->values, [](const Value& one) { return toText(one); }), " and ");
        steps.push_back({promise,
                         {"widen",
                          fmt::format("The best {} is the {} in the space; widen it with {}.", name,
                                      widening->upwards ? "largest" : "smallest", values),
                          fmt::format("{}={} takes {} longer than {}={}.", name, other,
                                      formatPercent(neighbour.timeLost), name, toText(*findValue(winner, name))),
                          name, widening->values}});
    }
}

/// What the share of the limit alone suggests. Unless the kernel is at its limit, this comes after every real cause.
Proposed proposeFromLimit(const Roofline& roofline, const ShareOfLimit& limit, bool counted) {
    const std::string evidence = fmt::format("It reaches {}.", limit.brief());
    if (limit.suspect) {
        return {2,
                {"check_work", R"(Check the project's "flops" and "bytes", and that the kernel does all that work.)",
                 evidence}};
    }
    if (limit.nearest == ShareOfLimit::Nearest::Launch && limit.share > 0.4) {
        return {
            1.5,
            {"launch_bound", "The launch is most of the time: give each launch more work, or fuse kernels.", evidence}};
    }
    const bool memory = limit.bound == Bound::Memory;
    if (limit.share >= nearTheLimit) {
        return {0.2,
                {"at_the_limit",
                 memory ? "Tuning has little left to gain. Move fewer bytes: fuse it with the next kernel, or use a "
                          "narrower type."
                        : "Tuning has little left to gain. Do less arithmetic, or do it in a narrower type.",
                 evidence}};
    }
    if (roofline.flops.source == WorkSource::Unknown && !counted && !memory) {
        return {0.05,
                {"give_flops", R"(Give the kernel "flops" in the project, since arithmetic may be what limits it.)",
                 fmt::format("It reaches only {}, and its arithmetic is not counted.", limit.brief())}};
    }
    if (limit.bound == Bound::Compute) {
        return {
            0,
            {"fewer_instructions",
             "Spend fewer instructions beside the arithmetic: unroll the inner loop, and reuse each loaded value more.",
             evidence}};
    }
    if (memory && !limit.busiest.empty()) {
        return {0.05,
                {"more_reuse", "Keep more values in registers, so that fewer are loaded again.",
                 fmt::format("{} It is busiest in {}.", evidence, limit.busiest)}};
    }
    return {0,
            {"more_in_flight",
             counted ? "Keep more loads in flight: load wider vectors, and several before the first is used."
                     : "Check that neighbouring accesses have neighbouring addresses, and keep more loads in flight.",
             evidence}};
}

} // namespace

std::vector<NextStep> nextStepsFor(const Project& project, const Experiment& experiment, const VariantProfile& winner,
                                   const Explanation& explanation) {
    std::vector<Proposed> steps;
    for (const Cause& cause : causesOf(winner, experiment)) {
        steps.push_back({cause.cost, {cause.key, cause.advice, cause.evidence}});
    }
    const bool hasCause = !steps.empty() && steps.front().promise > 0.3;
    const std::optional<ShareOfLimit> limit = ShareOfLimit::of(experiment, winner.result);
    for (const Neighbour& neighbour : explanation.neighbours) {
        proposeFromNeighbour(steps, project, experiment, explanation.winner, neighbour,
                             limit && !limit->suspect ? std::max(1 - limit->share, 0.02) : 1);
    }
    if (limit) {
        Proposed general = proposeFromLimit(experiment.roofline.value(), *limit, winner.counts.computeBusy.has_value());
        if (!hasCause || general.promise > 1) {
            steps.push_back(std::move(general));
        }
    }
    std::ranges::stable_sort(steps, std::greater(), &Proposed::promise);
    std::vector<NextStep> chosen;
    for (const Proposed& proposed : steps) {
        if (chosen.size() < 3 && !contains(chosen, proposed.step.advice, &NextStep::advice)) {
            chosen.push_back(proposed.step);
        }
    }
    return chosen;
}

} // namespace tutti
