#include "workflow/loop/graph_winners.h"

#include "device/backends.h"
#include "space/interpretation.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {

GraphWinners::GraphWinners(const Project& project, std::function<void(const Warning&)> warn)
    : warn_(std::move(warn)), database_(project.database()) {
    try {
        if (std::error_code absent; exists(database_, absent)) {
            experiments_ = reader_.emplace(database_).experiments();
        }
    } catch (const Error& error) {
        warn_({error.where(), error.cause() + "; the kernels run in their default configurations"});
    }
}

std::optional<Summary> GraphWinners::find(const TuningTask& task, const DeviceInfo& device) const {
    const Experiment* found = nullptr;
    for (const Experiment& one : experiments_) {
        const bool alike = one.device.backend == device.backend && one.device.name == device.name &&
                           one.device.architecture == device.architecture;
        if (alike && one.kernel == task.name && std::ranges::is_permutation(one.size, task.size) &&
            one.conditions.value("file", "") == task.kernel.file &&
            one.conditions.value("function", "") == task.kernel.function.text() &&
            (found == nullptr || found->device.id != DeviceId::parse(device.id).whole())) {
            found = &one;
        }
    }
    if (found == nullptr) {
        return std::nullopt;
    }
    Json present = found->conditions;
    present.update(task.kernel.identity());
    if (present != found->conditions || found->parameters != task.space.parameters()) {
        warn_({{database_},
               fmt::format("{} has changed since it was tuned on {}, so it runs in its default configuration there",
                           task.name, found->device.id)});
        return std::nullopt;
    }
    Experiment experiment = *found;
    experiment.search.goal = experiment.search.goal.under(task.goal);
    std::vector<Result> results = reader_.value().results(experiment);
    // The space may have been narrowed since.
    std::optional<Summary> summary = Summary::of(experiment, results);
    if (summary->best && !isValid(task.space, summary->best->configuration)) {
        std::erase_if(results, [&](const Result& result) { return !isValid(task.space, result.configuration); });
        summary = Summary::of(experiment, results);
    }
    return summary->best ? summary : std::nullopt;
}

} // namespace tutti
