#include "graph/applied_plan.h"

#include "core/lists.h"
#include "device/division.h"
#include "graph/comparison.h"
#include "partition/simulation/simulator.h"
#include "runtime/machine.h"

#include <fmt/format.h>
#include <numeric>

namespace tutti {
namespace {

/// For each of the scenario's kernels, the tasks that it stands for.
std::vector<std::vector<std::size_t>> tasksNamedBy(const partition::Scenario& scenario, const GraphPlan& plan) {
    std::map<std::string, std::size_t> kernels;
    for (const partition::Kernel& kernel : scenario.kernels) {
        kernels.try_emplace(kernel.name, &kernel - scenario.kernels.data());
    }
    std::vector<std::vector<std::size_t>> tasks(scenario.kernels.size());
    for (std::size_t task = 0; task < plan.tasks.size(); ++task) {
        auto found = kernels.find(plan.tasks[task].name);
        if (found == kernels.end()) {
            found = kernels.find(plan.kindOf(task));
        }
        if (found != kernels.end()) {
            tasks[found->second].push_back(task);
        }
    }
    if (std::ranges::all_of(tasks, &std::vector<std::size_t>::empty)) {
        throw Error::badInput(fmt::format("none of its kernels has the name of a task or a kernel of {}; make the "
                                          "scenario from a trace of that graph",
                                          plan.project.name),
                              {scenario.file});
    }
    return tasks;
}

/// An entry for several tasks runs that often. One for none is a later step, "NAME #2", or else a mistake.
void matchCounts(partition::Scenario& scenario, const std::vector<std::vector<std::size_t>>& tasks,
                 const std::function<void(const Warning&)>& warn) {
    std::vector<const partition::Kernel*> strays;
    for (std::size_t place = 0; place < tasks.size(); ++place) {
        partition::Kernel& kernel = scenario.kernels[place];
        kernel.repeats = std::max(kernel.repeats, std::ssize(tasks[place]));
        if (tasks[place].empty() && kernel.name.find(" #") == std::string::npos) {
            strays.push_back(&kernel);
        }
    }
    if (!strays.empty()) {
        warn({strays.front()->where,
              fmt::format(
                  "'{}'{} names no task of the graph, nor the first kernel of one, but counts in the prediction",
                  strays.front()->name, strays.size() > 1 ? fmt::format(", like {} more,", strays.size() - 1) : "")});
    }
}

/// How a plan is laid on a device.
struct Arrangement {
    /// More would only share the driver's own queues.
    static constexpr std::size_t mostStreams = 16;

    Arrangement(const partition::Layout& layout, const DeviceInfo& device)
        : layout(layout), onHost(tasks::computesOnHost(device)),
          streams(layout.whole && !onHost && layout.queues > 1 ? std::min(layout.queues, mostStreams) : 0) {
        const std::vector<std::int64_t> counts = listOf<std::int64_t>(layout.domains, &partition::Domain::count);
        const int lowest = std::ranges::min(layout.kernels, {}, &partition::Layout::Place::rank).rank;
        priorities.resize(streams);
        for (std::size_t kernel = 0; kernel < layout.kernels.size() && streams > 0; ++kernel) {
            priorities[partOf(kernel)] =
                std::max<std::int64_t>(priorities[partOf(kernel)], layout.kernels[kernel].rank - lowest);
        }
        pieces = streams > 0                                         ? queuesOf(device, priorities)
                 : counts != std::vector{device.limits.computeUnits} ? partsOf(device, counts)
                                                                     : std::vector{device};
    }

    std::size_t partOf(std::size_t kernel) const {
        return streams > 0 ? layout.kernels[kernel].queue % streams : layout.kernels[kernel].domain;
    }
    std::string nameOf(std::size_t part) const {
        return streams > 0    ? fmt::format("stream {}", part + 1)
               : layout.whole ? "undivided"
                              : layout.domains[part].name;
    }

    const partition::Layout& layout;
    bool onHost;
    std::size_t streams; ///< 0 unless the queues share a whole device.
    std::vector<std::int64_t> priorities;
    std::vector<DeviceInfo> pieces;
};

/// What the runtime can do of the plan: every part is fixed or a stream, and one that is not the host's runs one kernel
/// at a time, here in the order that the plan starts them.
partition::Outcome predict(partition::Scenario scenario, const Arrangement& arrangement, const std::stop_token& stop) {
    const partition::Outcome planned = simulate(scenario, arrangement.layout, {.stop = stop});
    if (!planned.deadlock.empty()) {
        throw Error::badInput("it ends in a deadlock: " + planned.deadlock, {scenario.file});
    }
    std::vector<std::size_t> order(scenario.kernels.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t kernel) { return planned.runs[kernel].front().start; });

    const bool streamed = arrangement.streams > 0;
    scenario.policy = streamed ? "priority" : "partitions";
    scenario.subDevices.clear();
    for (const DeviceInfo& piece : arrangement.pieces) {
        scenario.subDevices.push_back({piece.id, streamed ? 0 : piece.limits.computeUnits});
    }
    std::vector<std::size_t> latest(arrangement.pieces.size(), partition::nobody);
    for (const std::size_t place : order) {
        partition::Kernel& kernel = scenario.kernels[place];
        kernel.subDevice = arrangement.partOf(place);
        if (streamed) {
            kernel.priority = static_cast<int>(arrangement.priorities[kernel.subDevice]);
        }
        kernel.queue = static_cast<std::int64_t>(place);
        const std::size_t before = std::exchange(latest[kernel.subDevice], place);
        if (!arrangement.onHost && before != partition::nobody && !contains(kernel.after, before)) {
            kernel.after.push_back(before);
        }
    }
    return simulate(scenario, partition::Layout::of(scenario), {.stop = stop});
}

} // namespace

AppliedPlan AppliedPlan::of(const GraphPlan& plan, partition::Scenario scenario, std::vector<DeviceInfo>& devices,
                            const std::function<void(const Warning&)>& warn, const std::stop_token& stop) {
    const std::vector<std::vector<std::size_t>> tasks = tasksNamedBy(scenario, plan);
    matchCounts(scenario, tasks, warn);
    const std::string named = scenario.gpu.calibratedOn.empty() ? scenario.gpu.device : scenario.gpu.calibratedOn;
    auto whole = std::ranges::find(devices, named, &DeviceInfo::id);
    if (whole == devices.end()) {
        whole = devices.begin();
    }
    const DeviceInfo device = *whole;
    if (device.isRemote() || !device.division.empty()) {
        throw Error::badInput(device.id + " cannot be divided: a plan needs a whole device of this machine",
                              {scenario.file});
    }
    if (!scenario.pipes.empty()) {
        throw Error::badInput("a graph's tasks have no pipes; `tutti check` runs such a scenario",
                              scenario.pipes[0].where);
    }
    if (device.id != named || device.limits.computeUnits != scenario.gpu.units) {
        warn({{scenario.file}, fmt::format("its times are not from {}, so the prediction is only a guess", device.id)});
        partition::Gpu gpu = scenario.gpu;
        gpu.units = device.limits.computeUnits;
        gpu.step = divisionStep(device);
        moveToGpu(scenario, gpu);
    }
    if (!partition::isBuiltIn(scenario.policy) || scenario.policy == "adaptive") {
        scenario.policy = "fixed";
        warn({{scenario.file}, "a run cannot move CUs between parts, so the pool is cut equally among its queues"});
    }
    const partition::Layout layout = partition::Layout::of(scenario);

    const Arrangement arrangement(layout, device);
    const std::vector<DeviceInfo>& pieces = arrangement.pieces;
    devices.insert(devices.erase(whole), pieces.begin(), pieces.end());

    AppliedPlan applied{scenario.name};
    for (std::size_t part = 0; part < pieces.size(); ++part) {
        applied.parts.push_back({arrangement.nameOf(part), pieces[part].id, pieces[part].limits.computeUnits});
    }
    const partition::Outcome outcome = predict(scenario, arrangement, stop);
    for (std::size_t kernel = 0; kernel < tasks.size(); ++kernel) {
        Part& part = applied.parts[arrangement.partOf(kernel)];
        part.predictedEnd = std::max(part.predictedEnd, Nanoseconds(outcome.runs[kernel].back().end));
        for (const std::size_t task : tasks[kernel]) {
            const PlannedTask& planned = plan.tasks[task];
            if (!planned.devices.empty() && !tasks::isNamedBy(device, planned.devices)) {
                throw Error::badInput(fmt::format("the plan puts task '{}' on {}, but it is allowed only on '{}'",
                                                  planned.name, device.id, planned.devices),
                                      planned.where);
            }
            part.tasks.push_back(task);
        }
    }
    return applied;
}

Nanoseconds AppliedPlan::predicted() const {
    return std::ranges::max(parts, {}, &Part::predictedEnd).predictedEnd;
}

Nanoseconds AppliedPlan::measured(const GraphRun& run, const Part* part) const {
    std::int64_t start = INT64_MAX;
    std::int64_t end = 0;
    for (const Part& one : parts) {
        for (const std::size_t task : one.tasks) {
            start = std::min(start, run.tasks.at(task).started);
            if (part == nullptr || part == &one) {
                end = std::max(end, run.tasks[task].ended);
            }
        }
    }
    return Nanoseconds(std::max<std::int64_t>(end - start, 0));
}

std::string AppliedPlan::sentence(const GraphRun& run) const {
    return fmt::format("The plan's tasks were predicted to take {}, and took {}.", formatDuration(predicted()),
                       formatDuration(measured(run)));
}

Table AppliedPlan::table(const GraphRun& run) const {
    using enum Table::Unit;
    Table table{{"Part", "Device", {"CUs", Count}, {"Tasks", Count}, {"Predicted end", Time}, {"Measured end", Time}}};
    for (const Part& part : parts) {
        table.add({part.name, part.device, part.units, part.tasks.size(), part.predictedEnd, measured(run, &part)});
    }
    return table;
}

} // namespace tutti
