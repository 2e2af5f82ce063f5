#include "graph/graph_winners.h"

#include "device/backends.h"
#include "space/interpretation.h"
#include "tune/candidates.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {

GraphWinners::GraphWinners(const Project& project, std::function<void(const Warning&)> warn)
    : warn_(std::move(warn)), database_(project.database()) {
    try {
        if (std::error_code absent; exists(database_, absent)) {
            experiments_ = reader_.emplace(database_).experiments(true);
        }
    } catch (const Error& error) {
        warn_({error.where(), error.cause() + "; the kernels run in their default configurations"});
    }
}

std::optional<Summary> GraphWinners::find(const TuningTask& task, const DeviceInfo& device,
                                          const std::stop_token& stop) const {
    const Json identity = task.kernel.identity();
    std::vector<const Experiment*> candidates;
    for (const Experiment& one : experiments_) {
        const auto agrees = [&](const char* key) { return one.conditions.value(key, Json()) == identity.at(key); };
        if (one.device.backend == device.backend && one.device.name == device.name &&
            one.device.architecture == device.architecture && one.kernel == task.name &&
            std::ranges::is_permutation(one.size, task.size) && agrees("file") && agrees("function") &&
            agrees("options")) {
            candidates.insert(candidates.begin(), &one);
        }
    }
    if (candidates.empty()) {
        return std::nullopt;
    }
    const std::string id = DeviceId::parse(device.id).whole();
    std::ranges::stable_partition(candidates, [&](const Experiment* one) { return one->device.id == id; });
    const Json present = Candidates(task, nullptr, stop).conditions();
    for (const Experiment* one : candidates) {
        Json conditions = present;
        if (!one->hasPresentChecks()) {
            conditions.erase("checks");
        }
        conditions["timing"] = one->conditions.value("timing", Json());
        if (one->conditions == conditions && one->parameters == task.space.parameters()) {
            if (std::optional<Summary> summary = summarise(*one, task)) {
                return summary;
            }
        }
    }
    warn_(
        {{database_},
         fmt::format("{} has no winner on {} for its present source, space, arguments and reference, so it runs in its "
                     "default configuration; tune it again",
                     task.name, id)});
    return std::nullopt;
}

std::optional<Summary> GraphWinners::summarise(Experiment experiment, const TuningTask& task) const {
    experiment.search.goal = experiment.search.goal.under(task.goal);
    const ResultReader& reader = reader_.value();
    const std::vector<Result> results = reader.results(experiment);
    for (const std::size_t place : bestByGoal(experiment, results, results.size())) {
        const Result& result = results[place];
        const auto spec =
            isValid(task.space, result.configuration) ? task.variantIfAny(result.configuration) : std::nullopt;
        if (spec && isRecordOf(reader.details(experiment, result.id).variant, recordOf(*spec))) {
            Summary summary = Summary::of(experiment, results);
            summary.best = result;
            return summary;
        }
    }
    return std::nullopt;
}

} // namespace tutti
