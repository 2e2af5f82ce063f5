#include "tune/export/common_winner.h"

#include "core/lists.h"
#include "space/interpretation.h"

#include <algorithm>
#include <cmath>

namespace tutti {
namespace {

template <typename Part>
void clearUnlessSame(Part& part, const Part& other) {
    if (part != other) {
        part = Part();
    }
}

/// Takes out of a variant whatever differs at another size. A grid is always taken to differ.
void keepCommonPart(VariantRecord& variant, const VariantRecord& other) {
    const auto keepCommonLaunch = [](auto& own, const auto& theirs) {
        clearUnlessSame(own.function, theirs.function);
        clearUnlessSame(own.block, theirs.block);
        clearUnlessSame(own.sharedBytes, theirs.sharedBytes);
        own.grid.clear();
    };
    keepCommonLaunch(variant, other);
    std::erase_if(variant.flags, [&](const std::string& flag) { return !contains(other.flags, flag); });
    std::erase_if(variant.lengths, [&](const NamedValue& length) { return !contains(other.lengths, length); });
    if (!std::ranges::equal(variant.steps, other.steps, {}, &StepRecord::arguments, &StepRecord::arguments)) {
        variant.steps.clear();
        variant.function.clear();
    }
    for (std::size_t place = 0; place < variant.steps.size(); ++place) {
        keepCommonLaunch(variant.steps[place], other.steps[place]);
    }
}

using MeritEntry = MeritOrder::Entry;

/// How many times worse than the best a cost is, from 1 up.
double shortfall(double best, double cost) {
    return cost * best > 0 ? (best > 0 ? cost / best : best / cost)
                           : 1 + (cost - best) / std::max(std::abs(best), 1e-30);
}

/// Its trials join what is stored, with ids below 0, and all are sorted for looking up.
void indexByConfiguration(ExportedSize& size) {
    for (std::size_t trial = 0; trial < size.trials.size(); ++trial) {
        const FullResult& result = size.trials[trial];
        if (const double cost = costsOf(size.winner.experiment, result).front(); Goal::isWithinLimits(cost)) {
            size.stored.push_back({MeritOrder::hashOf(size.winner.experiment.parameters, result.configuration), cost,
                                   result.timing.median, -1 - static_cast<std::int64_t>(trial)});
        }
    }
    std::ranges::sort(size.stored, {},
                      [](const MeritEntry& entry) { return std::pair(entry.configuration, entry.id); });
}

const MeritEntry* entryFor(const ExportedSize& size, std::uint64_t configuration) {
    const auto found = std::ranges::lower_bound(size.stored, configuration, {}, &MeritEntry::configuration);
    return found != size.stored.end() && found->configuration == configuration ? &*found : nullptr;
}

/// Its result at each size, unless it cannot win at one of them.
std::vector<FullResult> resultsAtEverySize(const ResultReader& reader, const std::vector<ExportedSize>& sizes,
                                           std::uint64_t configuration) {
    std::vector<FullResult> results;
    for (const ExportedSize& size : sizes) {
        const std::int64_t id = entryFor(size, configuration)->id;
        std::optional<FullResult> result = id < 0 ? size.trials[-1 - id] : size.storedResult(reader, id);
        if (!result ||
            (size.task && !size.inSpace(withNames(size.winner.experiment.parameters, result->configuration)))) {
            return {};
        }
        results.push_back(std::move(*result));
    }
    return results;
}

/// Only what is the same at every size can be offered for all.
Winner commonPartOf(const std::vector<ExportedSize>& sizes, const std::vector<FullResult>& results) {
    Winner common{sizes.front().winner.experiment, results.front(), sizes.front().winner.verification};
    for (std::size_t place = 0; place < sizes.size(); ++place) {
        const Winner& own = sizes[place].winner;
        keepCommonPart(common.result.variant, results[place].variant);
        // A graph has run only each size's own winner.
        common.verification.verified =
            common.verification.verified && own.verification.verified && own.experiment.verified();
        common.verification.against = std::min(common.verification.against, own.verification.against);
    }
    common.result.variant.launch.clear();
    common.experiment.size.clear();
    common.result.timing = {};
    return common;
}

} // namespace

std::optional<Configuration> ExportedSize::inSpace(const NamedValues& values) const {
    const Space& space = task.value().space;
    const auto configuration = completed(space, values);
    return configuration && isValid(space, *configuration) ? configuration : std::nullopt;
}

std::optional<FullResult> ExportedSize::storedResult(const ResultReader& reader, std::int64_t id) const {
    FullResult result = reader.details(winner.experiment, id);
    result.passedOver =
        eligibility.judge(id, result.configuration, costsOf(winner.experiment, result).front(), result.passedOver);
    return result.passedOver == PassedOver::No ? std::optional(std::move(result)) : std::nullopt;
}

void chooseCommonWinner(const ResultReader& reader, std::vector<ExportedSize>& sizes, DeviceWinners& winners) {
    std::ranges::for_each(sizes, indexByConfiguration);
    std::vector<double> bests = listOf(
        sizes, [](const ExportedSize& size) { return costsOf(size.winner.experiment, size.winner.result).front(); });
    struct Candidate {
        double logSum = 0;
        std::int64_t id;
        std::uint64_t configuration;
        double worst = 0;
    };
    std::vector<Candidate> candidates;
    for (const MeritEntry& entry : sizes.front().stored) {
        Candidate candidate{.id = entry.id, .configuration = entry.configuration};
        for (std::size_t place = 0; place < sizes.size() && candidate.worst < INFINITY; ++place) {
            const MeritEntry* own = entryFor(sizes[place], entry.configuration);
            const double slowdown = own != nullptr ? shortfall(bests[place], own->cost) : INFINITY;
            candidate.logSum += std::log(slowdown);
            candidate.worst = std::max(candidate.worst, slowdown);
        }
        if (candidate.logSum < INFINITY) {
            candidates.push_back(candidate);
        }
    }
    std::ranges::sort(candidates, {}, [](const Candidate& one) { return std::pair(one.logSum, one.id); });
    for (const Candidate& candidate : candidates) {
        if (const auto results = resultsAtEverySize(reader, sizes, candidate.configuration); !results.empty()) {
            winners.common = commonPartOf(sizes, results);
            winners.commonSlowdown = candidate.worst;
            return;
        }
    }
}

} // namespace tutti
