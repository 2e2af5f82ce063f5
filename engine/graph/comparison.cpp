#include "graph/comparison.h"

#include "core/checked_file.h"
#include "core/encoding.h"
#include "core/text.h"

#include <fmt/format.h>

namespace tutti {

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

std::string BaselineRuns::describe(const PolicyRuns& runs) const {
    return fmt::format("{:.0f}% of the speed of {}, which takes {} on {}", 100 * shareOf(runs).factor, name,
                       formatDuration(makespan), device);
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

void saveComparison(const GraphComparison& comparison, const Path& file) {
    writeCheckedFile(file, encode(comparison));
}

GraphComparison loadComparison(const Path& file) {
    std::optional<std::string> bytes = readCheckedFile(file);
    if (!bytes) {
        throw Error::failure("this record of a run is missing or damaged; run the graph again", {file});
    }
    return decode<GraphComparison>(std::move(*bytes));
}

Table tableOf(const GraphComparison& comparison) {
    using enum Table::Unit;
    Table table{{"Policy",
                 {"Makespan", Time},
                 {"Fastest", Time},
                 {"Slowest", Time},
                 {"Ratio", Ratio},
                 "Result",
                 {"Moved", Bytes}}};
    for (const DeviceInfo& device : comparison.devices) {
        table.columns.emplace_back(device.id, Count);
    }
    const PolicyRuns* best = comparison.best();
    for (const PolicyRuns& runs : comparison.policies) {
        const GraphRun& run = runs.shown;
        const auto shown = [&](Nanoseconds time) { return run.finished() ? Table::Cell(time) : ""; };
        Table::Cell ratio = "";
        if (run.succeeded() && best->shown.makespan.count() > 0) {
            ratio = &runs == best ? Table::Cell(1.0) : SpeedUp::of(runs.repeatedTime(), best->repeatedTime()).brief();
        }
        Table::Row row{runs.policy, shown(run.makespan), shown(runs.least()), shown(runs.most()),
                       ratio,       run.verdict(),       run.bytesMoved};
        for (const std::size_t tasks : run.tasksPerDevice(comparison.devices.size())) {
            row.emplace_back(tasks);
        }
        table.add(std::move(row));
    }
    return table;
}

} // namespace tutti
