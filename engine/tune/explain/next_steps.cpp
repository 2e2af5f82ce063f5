#include "tune/explain/next_steps.h"

#include "core/lists.h"
#include "core/text.h"
#include "tune/explain/causes.h"
#include "tune/explain/widening.h"

#include <cmath>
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

/// A memory system that is busy with the same data again and again is no limit that the problem sets.
std::optional<Proposed> proposeReuse(const Roofline& roofline, const ShareOfLimit& limit, const Counts& counts,
                                     const std::string& evidence) {
    if (limit.bound != Bound::Memory || !counts.memoryBusy) {
        return std::nullopt;
    }
    const bool countersKnowBetter = limit.nearest == ShareOfLimit::Nearest::BusiestUnit || !limit.busiest.empty();
    if (countersKnowBetter && counts.busiestMemoryUnit != mainMemoryUnit) {
        return Proposed{
            0.05,
            {"more_reuse",
             "Load less from the caches: keep a tile in registers, and use each loaded value several times.",
             limit.busiest.empty() ? evidence : fmt::format("{} It is busiest in {}.", evidence, limit.busiest)}};
    }
    // A buffer that is read and written moves twice.
    if (const double turns = counts.memoryBytes.value_or(0) / roofline.footprint; turns > 3 && std::isfinite(turns)) {
        return Proposed{0.05,
                        {"more_reuse", "Fetch each byte fewer times: work on tiles that stay in a cache.",
                         fmt::format("{} It moves {:.1f} times the size of its buffers.", evidence, turns)}};
    }
    return std::nullopt;
}

/// What the share of the limit alone suggests. Unless the kernel is at its limit, this comes after every real cause.
Proposed proposeFromLimit(const Roofline& roofline, const ShareOfLimit& limit, const Counts& counts) {
    using Nearest = ShareOfLimit::Nearest;
    const std::string evidence = fmt::format("It reaches {}.", limit.brief());
    if (limit.suspect) {
        return {2,
                {"check_work", R"(Check the project's "flops" and "bytes", and that the kernel does all that work.)",
                 evidence}};
    }
    if (limit.nearest == Nearest::Launch && limit.share > 0.4) {
        return {
            1.5,
            {"launch_bound", "The launch is most of the time: give each launch more work, or fuse kernels.", evidence}};
    }
    if (std::optional<Proposed> reuse = proposeReuse(roofline, limit, counts, evidence)) {
        return std::move(*reuse);
    }
    const bool memory = limit.bound == Bound::Memory;
    const bool counted = counts.computeBusy.has_value();
    if (limit.share >= nearTheLimit && (memory || limit.nearest != Nearest::BusiestUnit)) {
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
    if (limit.nearest == Nearest::Launch) {
        return {0,
                {"too_little_work", "The problem is too small for this device: put several in one launch.",
                 "At the device's ceilings, its work would take less time than an empty kernel."}};
    }
    if (limit.nearest == Nearest::Arithmetic && counts.computeBusy > counts.memoryBusy) {
        return {0,
                {"more_independent_work",
                 "Give each thread several independent sums, so that its instructions wait less for each other.",
                 evidence}};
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
    const bool boundsGains = limit && !limit->suspect && limit->nearest != ShareOfLimit::Nearest::BusiestUnit;
    for (const Neighbour& neighbour : explanation.neighbours) {
        proposeFromNeighbour(steps, project, experiment, explanation.winner, neighbour,
                             boundsGains ? std::max(1 - limit->share, 0.02) : 1);
    }
    if (limit) {
        Proposed general = proposeFromLimit(experiment.roofline.value(), *limit, winner.counts);
        const bool isRefuted =
            general.step.key == "at_the_limit" &&
            std::ranges::any_of(steps, [](const Proposed& one) { return one.step.key == "search_more"; });
        if ((!hasCause && !isRefuted) || general.promise > 1) {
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
