#include "tune/export/exported_size.h"

#include "core/lists.h"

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

/// How many times worse than the best a cost is, from 1 up.
double shortfall(double best, double cost) {
    return cost * best > 0 ? (best > 0 ? cost / best : best / cost)
                           : 1 + (cost - best) / std::max(std::abs(best), 1e-30);
}

const MeritOrder::Entry* entryFor(const ExportedSize& size, std::uint64_t configuration) {
    const auto found = std::ranges::lower_bound(size.stored, configuration, {}, &MeritOrder::Entry::configuration);
    return found != size.stored.end() && found->configuration == configuration ? &*found : nullptr;
}

} // namespace

std::optional<FullResult> ExportedSize::storedResult(const ResultReader& reader, std::int64_t id) const {
    FullResult result = reader.details(winner.experiment, id);
    result.passedOver =
        eligibility.judge(id, result.configuration, costsOf(winner.experiment, result).front(), result.passedOver);
    return result.passedOver == PassedOver::No ? std::optional(std::move(result)) : std::nullopt;
}

void ExportedSize::indexByConfiguration() {
    for (std::size_t trial = 0; trial < trials.size(); ++trial) {
        const FullResult& result = trials[trial];
        if (const double cost = costsOf(winner.experiment, result).front(); Goal::isWithinLimits(cost)) {
            stored.push_back({MeritOrder::hashOf(winner.experiment.parameters, result.configuration), cost,
                              result.timing.median, -1 - static_cast<std::int64_t>(trial)});
        }
    }
    std::ranges::sort(stored, {},
                      [](const MeritOrder::Entry& entry) { return std::pair(entry.configuration, entry.id); });
    winnersCost = costsOf(winner.experiment, winner.result).front();
}

double ExportedSize::slowdownOf(std::uint64_t configuration) const {
    const MeritOrder::Entry* entry = entryFor(*this, configuration);
    return entry != nullptr ? shortfall(winnersCost, entry->cost) : INFINITY;
}

std::optional<FullResult> ExportedSize::resultOf(const ResultReader& reader, std::uint64_t configuration) const {
    const MeritOrder::Entry* entry = entryFor(*this, configuration);
    if (entry == nullptr) {
        return std::nullopt;
    }
    std::optional<FullResult> result = entry->id < 0 ? trials[-1 - entry->id] : storedResult(reader, entry->id);
    if (result && task && !inSpace(withNames(winner.experiment.parameters, result->configuration))) {
        result.reset();
    }
    return result;
}

Winner commonPartOf(std::span<const std::pair<const ExportedSize*, FullResult>> results) {
    Winner common = results.front().first->winner;
    common.result = results.front().second;
    for (const auto& [size, result] : results) {
        const Winner& own = size->winner;
        keepCommonPart(common.result.variant, result.variant);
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

} // namespace tutti
