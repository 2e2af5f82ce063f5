#include "graph/comparison.h"

#include "core/sizes.h"
#include "core/text.h"
#include "kernel/build/compile_cache.h"

#include <fmt/format.h>

namespace tutti {
namespace {

Json eventJson(const RunEvent& one) {
    const profiling::Event& event = one.event;
    return {event.operation,
            event.state,
            event.device,
            event.queue,
            event.action,
            event.user,
            event.time,
            one.name,
            one.details,
            one.after,
            event.copy.source,
            event.copy.destination,
            event.copy.bytes,
            event.copy.kind,
            event.allocation.bytes,
            event.allocation.traits};
}

RunEvent eventFrom(const Json& json) {
    return {{json.at(0),
             json.at(1),
             json.at(2),
             json.at(3),
             json.at(4),
             "",
             json.at(5),
             json.at(6),
             {json.at(10), json.at(11), json.at(12), json.at(13)},
             {json.at(14), json.at(15)}},
            json.at(7),
            json.at(8),
            json.at(9)};
}

Json recordJson(const runtime::Record& task) {
    return {task.state,   task.device ? Json(*task.device) : Json(),
            task.variant, task.reason,
            task.error,   task.ready,
            task.taken,   task.started,
            task.ended,   task.bytesMoved};
}

runtime::Record recordFrom(const Json& json) {
    return {{},         json.at(0), json.at(1).is_null() ? std::nullopt : std::optional(json.at(1).get<std::size_t>()),
            json.at(2), json.at(3), json.at(4),
            json.at(5), json.at(6), json.at(7),
            json.at(8), json.at(9)};
}

Json choiceJson(const KernelChoice& one) {
    return {one.use,       one.device,      one.variant, one.subject, one.configuration,
            one.tunedTime, one.defaultTime, one.source,  one.details, one.gain};
}

KernelChoice choiceFrom(const Json& json) {
    return {json.at(0), json.at(1), json.at(2), json.at(3), json.at(4),
            json.at(5), json.at(6), json.at(7), json.at(8), json.at(9)};
}

template <typename Items, typename Convert>
auto converted(const Items& items, Convert convert) {
    std::vector<decltype(convert(*items.begin()))> list;
    list.reserve(items.size());
    std::transform(items.begin(), items.end(), std::back_inserter(list), convert);
    return list;
}

} // namespace

std::string GraphRun::verdict() const {
    if (!finished()) {
        return complaint.empty() ? "stopped" : "failed";
    }
    return !verified ? "unverified" : *verified ? Verification{true, against}.describe() : "wrong";
}

std::string PolicyRuns::describe() const {
    return fmt::format("{}{} under {}, {}", counted(shown.tasks.size(), "task"),
                       shown.finished() ? " in " + formatDuration(shown.makespan) : "", policy, shown.verdict());
}

std::size_t GraphRun::countIn(profiling::State state) const {
    return std::ranges::count(tasks, state, &runtime::Record::state);
}

std::vector<std::size_t> GraphRun::tasksPerDevice(std::size_t devices) const {
    std::vector<std::size_t> counts(devices);
    for (const runtime::Record& task : tasks) {
        if (task.device) {
            ++counts.at(*task.device);
        }
    }
    return counts;
}

std::size_t GraphComparison::tunedKernels() const {
    return choices.size() - std::ranges::count(choices, Nanoseconds(), &KernelChoice::tunedTime);
}

bool GraphComparison::succeeded() const {
    return !stopped && std::ranges::all_of(policies, [](const PolicyRuns& runs) { return runs.shown.succeeded(); });
}

const PolicyRuns* GraphComparison::best() const {
    const auto found = std::ranges::min_element(
        policies, {}, [](const PolicyRuns& runs) { return std::pair(!runs.shown.succeeded(), runs.shown.makespan); });
    return found != policies.end() && found->shown.succeeded() ? &*found : nullptr;
}

std::vector<std::string> GraphComparison::tiedWithBest() const {
    const PolicyRuns* fastest = best();
    std::vector<std::string> tied;
    for (const PolicyRuns& runs : policies) {
        if (&runs != fastest && runs.shown.succeeded() &&
            SpeedUp::of(runs.repeatedTime(), fastest->repeatedTime()).isTie()) {
            tied.push_back(runs.policy);
        }
    }
    return tied;
}

std::string GraphComparison::describeBest() const {
    const std::vector<std::string> tied = tiedWithBest();
    const std::string time = formatDuration(best()->shown.makespan);
    return tied.empty() ? fmt::format("{} is the fastest, at {}", best()->policy, time)
                        : fmt::format("{}, at {}, is in a tie with {}", best()->policy, time, join(tied, ", "));
}

/// An array, since an object copies its members whenever it grows.
Json toJson(const GraphRun& run) {
    return {converted(run.tasks, recordJson),
            converted(run.events, eventJson),
            run.makespan,
            run.bytesMoved,
            run.verified ? Json(*run.verified) : Json(),
            run.complaint,
            run.against};
}

GraphRun graphRunFromJson(const Json& json) {
    return {converted(json.at(0), recordFrom),
            converted(json.at(1), eventFrom),
            json.at(2),
            json.at(3),
            json.at(4).is_null() ? std::nullopt : std::optional(json.at(4).get<bool>()),
            json.at(5),
            json.at(6)};
}

void saveComparison(const GraphComparison& comparison, const Path& file) {
    const auto policyJson = [](const PolicyRuns& runs) {
        return Json{runs.policy, runs.makespans, toJson(runs.shown)};
    };
    const Json json{converted(comparison.devices, [](const DeviceInfo& device) { return toJson(device); }),
                    converted(comparison.policies, policyJson),
                    comparison.criticalPath,
                    comparison.learningRuns,
                    comparison.stopped,
                    converted(comparison.choices, choiceJson),
                    comparison.plan ? toJson(*comparison.plan) : Json(),
                    comparison.options};
    writeEntry(file, json);
}

GraphComparison loadComparison(const Path& file) {
    const std::optional<Json> entry = readEntry(file);
    if (!entry) {
        throw Error::failure("this record of a run is missing or damaged; run the graph again", {file});
    }
    const Json& json = *entry;
    const auto policyFrom = [](const Json& runs) {
        return PolicyRuns{runs.at(0), runs.at(1), graphRunFromJson(runs.at(2))};
    };
    return {converted(json.at(0), deviceInfoFromJson),
            converted(json.at(1), policyFrom),
            json.at(2),
            json.at(3),
            json.at(4),
            converted(json.at(5), choiceFrom),
            json.at(6).is_null() ? std::nullopt : std::optional(appliedPlanFromJson(json.at(6))),
            json.at(7)};
}

std::vector<std::vector<std::string>> tableOf(const GraphComparison& comparison) {
    std::vector<std::vector<std::string>> rows{
        {"Policy", "Makespan", "Fastest", "Slowest", "Ratio", "Result", "Moved"}};
    std::ranges::transform(comparison.devices, std::back_inserter(rows[0]), &DeviceInfo::id);

    const PolicyRuns* best = comparison.best();
    for (const PolicyRuns& runs : comparison.policies) {
        const GraphRun& run = runs.shown;
        const auto shown = [&](Nanoseconds time) { return run.finished() ? formatDuration(time) : ""; };
        const bool rated = run.succeeded() && best->shown.makespan.count() > 0;
        std::vector<std::string> row{runs.policy,
                                     shown(run.makespan),
                                     shown(runs.least()),
                                     shown(runs.most()),
                                     !rated          ? ""
                                     : &runs == best ? "1.00×"
                                                     : SpeedUp::of(runs.repeatedTime(), best->repeatedTime()).brief(),
                                     run.verdict(),
                                     formatBytes(run.bytesMoved)};
        std::ranges::transform(run.tasksPerDevice(comparison.devices.size()), std::back_inserter(row), withThousands);

        rows.push_back(std::move(row));
    }
    return rows;
}

} // namespace tutti
