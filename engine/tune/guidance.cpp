#include "tune/guidance.h"

#include "core/lists.h"
#include "core/text.h"
#include "store/formats/formats.h"
#include "store/priors.h"
#include "tune/strategy_plugins.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::size_t mostOwnPriors = 6;
constexpr std::size_t fewestPriorResults = 10;

/// Another device counts as much as sizes that are 16 times apart.
double remoteness(const Experiment& own, const Experiment& other) {
    double sum = own.device.name == other.device.name && own.device.backend == other.device.backend ? 0 : 4;
    for (const auto& [name, value] : own.size) {
        const Value* theirs = findValue(other.size, name);
        const double ratio = theirs == nullptr ? 0 : toNumber(value).value_or(0) / toNumber(*theirs).value_or(0);
        sum += theirs != nullptr && *theirs == value ? 0
               : std::isnormal(ratio)                ? std::abs(std::log2(std::abs(ratio)))
                                                     : 4;
    }
    return sum;
}

} // namespace

Guidance::Guidance(const SweepOptions& options, std::stop_token stop, std::function<void(const Warning&)> warn)
    : options_(options), stop_(std::move(stop)), warn_(std::move(warn)),
      name_(lowerCase(policyNameIn(options.strategy))),
      strategy_(resolveStrategy(options.strategy, options.plugins, stop_)) {
    for (const Path& file : options.priors) {
        ImportedResults read = readResults(file, {.stop = stop_});
        std::ranges::for_each(read.warnings, warn_);
        append(named_, std::move(read.sets));
    }
    if (!options.priors.empty() && name_ != "auto") {
        warn_({{}, fmt::format("only the strategy auto uses priors, and this is {}", name_)});
    }
}

Json Guidance::snapshotsFor(const Experiment& experiment) const {
    const ResultReader reader(options_.database);
    std::vector<Experiment> others = reader.experiments();
    std::erase_if(others, [&](const Experiment& other) {
        return other.kernel != experiment.kernel || subjectOf(other) == subjectOf(experiment);
    });
    std::ranges::stable_sort(others, {}, [&](const Experiment& other) { return remoteness(experiment, other); });
    Json snapshots = Json::array();
    const auto add = [&](const ResultSet& set) {
        const auto isOurs = [&](const std::string& name) { return contains(experiment.parameters, name); };
        const std::vector<std::string>& names = set.table.parameters();
        // With few parameters in common, it is another implementation.
        if (snapshots.size() < mostOwnPriors && set.size() >= fewestPriorResults &&
            2 * std::ranges::count_if(names, isOurs) > std::ssize(names) &&
            (set.subject.kernel.empty() || set.subject.kernel == experiment.kernel)) {
            snapshots.push_back(snapshotOf(set, experiment.search.goal));
        }
    };
    for (std::size_t i = 0; i < others.size() && snapshots.size() < mostOwnPriors; ++i) {
        add(readExperimentResults(reader, others[i], {.stop = stop_}));
    }
    for (const Path& file : options_.recorded) {
        std::ranges::for_each(readResults(file, {.stop = stop_}).sets, add);
    }
    return snapshots;
}

std::vector<Prior> Guidance::priorsFor(const Experiment& experiment, const ConfigurationTable& table,
                                       ResultWriter& writer) const try {
    if (name_ != "auto") {
        return {};
    }
    std::vector<Prior> priors = priorsFrom(named_, table, experiment.search.goal, warn_);
    if (options_.ownPriors == OwnPriors::None) {
        return priors;
    }
    Json noted = writer.priors(experiment);
    const std::string run = fmt::format("seed {}, {}", experiment.search.seed, experiment.search.goal.describe());
    if (!noted.contains(run) || options_.ownPriors == OwnPriors::Latest) {
        noted[run] = snapshotsFor(experiment);
        writer.notePriors(experiment, noted);
    }
    const std::vector<ResultSet> own = listOf(noted[run], resultsFromSnapshot);
    append(priors, priorsFrom(own, table, {}, [](const Warning&) {}));
    priors.resize(std::min(priors.size(), maxPriors));
    return priors;
} catch (const Json::exception& problem) {
    throw Error::badInput(fmt::format("an experiment's priors are damaged: {}", problem.what()), {options_.database});
}

} // namespace tutti
