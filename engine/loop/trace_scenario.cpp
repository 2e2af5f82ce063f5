#include "loop/trace_scenario.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/capabilities.h"
#include "hardware/presets.h"
#include "loop/hot_kernels.h"
#include "trace/analysis/analysis.h"

#include <cmath>
#include <fmt/format.h>
#include <set>

namespace tutti {
namespace {

using trace::SliceRef;

/// A launch, with what its slice's details tell.
struct TracedLaunch {
    SliceRef slice;
    trace::Range range;
    Json details;

    std::optional<double> number(const char* key) const {
        const Json& value = details.contains(key) ? details[key] : Json();
        return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
    }
    /// The product of a grid's or a block's sides.
    std::optional<std::int64_t> volume(const char* key) const {
        const Json& sides = details.contains(key) ? details[key] : Json();
        double product = sides.is_array() && !sides.empty() ? 1 : 0;
        for (const Json& side : sides) {
            product *= side.is_number() ? side.get<double>() : 0;
        }
        return product >= 1 && product <= partition::Scenario::maxWorkgroups ? std::optional(std::llround(product))
                                                                             : std::nullopt;
    }
    std::string text(const char* key) const {
        return details.contains(key) && details[key].is_string() ? details[key].get<std::string>() : "";
    }
};

class ScenarioMaker {
public:
    ScenarioMaker(const trace::Trace& trace, trace::Range range) : trace_(trace), topology_(trace) {
        collect(trace::clipped(range, trace.span));
    }

    TracedScenario make(const std::string& title, const std::string& preset) && {
        scenario_.name = title;
        scenario_.policy = "leftover";
        scenario_.subDevices = {{"all"}};
        chooseGpu(preset);
        for (const TracedLaunch& launch : launches_) {
            addKernel(launch);
        }
        addOrder();
        const auto assume = [this](std::size_t count, const char* text) {
            if (count > 0) {
                assumptions_.push_back(count == launches_.size()
                                           ? fmt::format("For every kernel, {}.", text)
                                           : fmt::format("For {} of the {}, {}.", withThousands(count),
                                                         counted(launches_.size(), "kernel"), text));
            }
        };
        assume(gridless_, "the trace has no grid: one that ran alone is taken to fill the device, and any other to be "
                          "one workgroup");
        assume(unsized_, "the trace has no registers or shared memory, so those are taken to set no limit");
        assume(unfit_, "the block, registers or shared memory do not fit that GPU, and are left out");
        assume(shared_, "the time was measured beside other kernels, so it may be less alone");
        assumptions_.emplace_back("Each workgroup is taken to use all of a CU's throughput, and no memory bandwidth. "
                                  "Copies and the host's work take nothing from the GPU.");
        scenario_.description =
            fmt::format("{} that took {} on {}. {}", counted(launches_.size(), "kernel"), formatDuration(end_ - start_),
                        trace_.pathOf(device_), join(assumptions_, " "));
        return {std::move(scenario_), std::move(assumptions_)};
    }

private:
    /// What ties a copy to its launch: their task's number, or else the track that they share.
    using Owner = std::pair<double, trace::TrackId>;
    Owner ownerOf(const TracedLaunch& slice) const {
        const std::optional<double> task = slice.number("user");
        return task ? Owner(*task, 0) : Owner(0, trace_.trackOf(slice.slice));
    }

    void collect(trace::Range range) {
        std::vector<std::vector<SliceRef>> slices(topology_.devices().size());
        std::vector<Time> busy(slices.size());
        for (trace::LaneId lane = 0; lane < trace_.lanes.size(); ++lane) {
            const std::uint32_t device = topology_.deviceOf(trace_.lanes[lane].track);
            Time copying = 0;
            for (const trace::Slice& slice : trace_.lanes[lane].touching(range)) {
                if (trace_.labels[slice.label].kind == trace::Kind::Copy && slice.start >= range.start) {
                    trace::addTo(copying, slice.length());
                    const TracedLaunch copy{trace_.refOf(lane, slice), slice.range(),
                                            Json::parse(trace_.details[slice.details], nullptr, false)};
                    copied_[ownerOf(copy)].emplace(slice.end, copying);
                }
                if (device != trace::none && trace_.labels[slice.label].kind == trace::Kind::Kernel &&
                    slice.length() > 0 && slice.start >= range.start && slice.end <= range.end) {
                    slices[device].push_back(trace_.refOf(lane, slice));
                    trace::addTo(busy[device], slice.length());
                }
            }
        }
        const std::size_t busiest = std::ranges::max_element(busy) - busy.begin();
        if (busy.empty() || busy[busiest] == 0) {
            throw Error::badInput("no device's kernel lies wholly in this range");
        }
        if (slices[busiest].size() > partition::Scenario::maxKernels) {
            throw Error::badInput(fmt::format("it has {}, and a scenario holds at most {}; choose a shorter range",
                                              counted(slices[busiest].size(), "kernel"),
                                              withThousands(partition::Scenario::maxKernels)));
        }
        device_ = topology_.devices()[busiest].track;
        for (const SliceRef slice : slices[busiest]) {
            launches_.push_back(
                {slice, trace_[slice].range(), Json::parse(trace_.details[trace_[slice].details], nullptr, false)});
            end_ = std::max(end_, trace_[slice].end);
        }
        std::ranges::stable_sort(launches_, {}, [](const TracedLaunch& launch) { return launch.range.start; });
        start_ = launches_.front().range.start;
        if (std::ranges::count(busy, 0) + 1 < std::ssize(busy)) {
            assumptions_.push_back("Only the busiest device is taken: " + trace_.pathOf(device_) + ".");
        }
    }

    /// PyTorch gives a grid's blocks for each SM, from which their number follows.
    void chooseGpu(const std::string& preset) {
        const TracedLaunch& first = launches_.front();
        const double perUnit = first.number("blocks per SM").value_or(0);
        const double told =
            first.number("compute units")
                .value_or(perUnit > 0 ? static_cast<double>(first.volume("grid").value_or(0)) / perUnit : 0);
        const std::int64_t units = told >= 1 && told <= 4096 ? std::llround(told) : 0;
        const std::string id = deviceIdOf(trace_.tracks[device_]);
        const std::string name = first.text("device name");
        partition::Gpu& gpu = scenario_.gpu;
        if (preset.empty() && first.text("device type") == "cpu") {
            gpu = {.name = name,
                   .units = std::max<std::int64_t>(units, 1),
                   .plainFunctions = capabilitiesOfId(id).callsHostFunctions};
        } else {
            const GpuPreset& likeliest = *std::ranges::max_element(gpuPresets(), {}, [&](const GpuPreset& one) {
                return std::tuple(lowerCase(name).find(one.id) != name.npos, one.limits.computeUnits == units,
                                  one.id == "h100");
            });
            gpu = partition::Gpu::of(presetDevice(preset.empty() ? likeliest.id : preset));
            if (preset.empty() && lowerCase(name).find(likeliest.id) == name.npos) {
                assumptions_.push_back(fmt::format("The GPU's limits are those of the {}, {}.", gpu.name,
                                                   units == 0           ? "since the trace does not describe it"
                                                   : units == gpu.units ? "which has as many CUs"
                                                                        : "with the trace's number of CUs"));
            }
            if (preset.empty() && units > 0) {
                gpu.units = units;
            }
        }
        gpu.calibratedOn = id;
    }

    bool ranAlone(const TracedLaunch& launch) {
        const bool alone = latestEnd_ <= launch.range.start &&
                           (&launch == &launches_.back() || (&launch)[1].range.start >= launch.range.end);
        latestEnd_ = std::max(latestEnd_, launch.range.end);
        return alone;
    }

    void addKernel(const TracedLaunch& launch) {
        const partition::Gpu& gpu = scenario_.gpu;
        const std::string task = launch.text("task");
        const std::string& label = trace_.labelOf(launch.slice).name;
        const std::string stem = task.empty() ? trace::shortName(label, 40) : task;
        partition::Kernel kernel{.name = stem};
        while (!names_.insert(kernel.name).second) {
            kernel.name = fmt::format("{} #{}", stem, ++repeats_[stem] + 1);
        }

        const bool alone = ranAlone(launch);
        const bool onCpu = gpu.unit.lanes == 1;
        const auto grid = launch.volume("grid");
        kernel.workgroups = grid.value_or(alone ? gpu.units : 1);
        const auto size = [&](const char* key) {
            return std::llround(std::clamp(launch.number(key).value_or(0), 0.0, 1e9));
        };
        kernel.workgroupSize = launch.volume("block").value_or(onCpu ? 1 : 256);
        kernel.registers = size("registers per thread");
        kernel.localBytes = size("shared memory");
        if (kernel.workgroupSize > gpu.maxWorkgroupSize || kernel.registers > gpu.maxRegisters ||
            kernel.localBytes > gpu.maxLocalBytes || kernel.footprint(gpu).perUnit == 0) {
            kernel.workgroupSize = std::min(kernel.workgroupSize, gpu.maxWorkgroupSize);
            kernel.registers = kernel.localBytes = 0;
            ++unfit_;
        }
        const std::int64_t turns = (kernel.workgroups + gpu.units - 1) / gpu.units;
        const std::optional<double> learnt = alone ? std::nullopt : launch.number("alone_ns");
        const auto traced = static_cast<double>(launch.range.length());
        const Time time = learnt ? std::llround(std::clamp(*learnt, 0.0, traced)) : launch.range.length();
        kernel.work = std::max<Time>((time + turns / 2) / turns, 1);
        gridless_ += grid ? 0 : 1;
        unsized_ += onCpu || launch.number("registers per thread") ? 0 : 1;
        shared_ += alone || learnt ? 0 : 1;

        // On a device that is not the host, which queue a graph's task took is a matter of chance.
        const bool byKernel = !task.empty() && !gpu.plainFunctions;
        const std::string queue = byKernel ? label : std::to_string(trace_.trackOf(launch.slice));
        kernel.queue = queues_.try_emplace(queue, queues_.size()).first->second;
        if (!task.empty()) { // A task's steps stay together, and in order.
            kernel.queue = taskQueues_.try_emplace(task, kernel.queue).first->second;
        }
        if (byKernel && &launch == launches_.data()) {
            assumptions_.emplace_back("The tasks of each kernel form a queue, which may run beside the others.");
        }
        places_[launch.slice] = scenario_.kernels.size();
        scenario_.kernels.push_back(std::move(kernel));
    }

    /// When a task's inputs could be there, if its worker made all its copies one after another. 0 if it made none for
    /// this task. Launches must come in order.
    Time copiedBy(const TracedLaunch& launch) {
        std::multimap<Time, Time>& waiting = copied_[ownerOf(launch)];
        Time copied = 0;
        for (; !waiting.empty() && waiting.begin()->first <= launch.range.start; waiting.erase(waiting.begin())) {
            copied = waiting.begin()->second;
        }
        return copied;
    }

    /// A kernel arrives when what it waits for outside the scenario is ready.
    void addOrder() {
        std::size_t unexplained = 0;
        Time lead = 0; // The scenario begins with its first kernel, after that one's copies.
        bool awaitsCopies = false;
        for (std::size_t place = 0; place < launches_.size(); ++place) {
            const TracedLaunch& launch = launches_[place];
            partition::Kernel& kernel = scenario_.kernels[place];
            const std::vector<trace::Topology::Input> inputs = topology_.inputsOf(launch.slice);
            const bool explained = !inputs.empty() || !launch.text("task").empty();
            const Time copied = launch.text("task").empty() ? 0 : copiedBy(launch);
            if (place == 0) {
                lead = copied;
            }
            awaitsCopies = awaitsCopies || copied > lead;
            Time arrival = explained ? start_ + std::clamp<Time>(copied - lead, 0, launch.range.start - start_)
                                     : launch.range.start;
            for (const trace::Topology::Input& input : inputs) {
                const auto earlier = places_.find(input.slice);
                if (earlier == places_.end() || earlier->second >= place) {
                    arrival = std::clamp(input.ready, arrival, launch.range.start);
                } else {
                    addOnce(kernel.after, earlier->second);
                }
            }
            kernel.arrival = arrival - start_;
            unexplained += explained ? 0 : 1;
        }
        if (awaitsCopies) {
            assumptions_.emplace_back("A task arrives once its worker could have copied its inputs, without a pause.");
        }
        if (unexplained > 0) {
            assumptions_.push_back(fmt::format("With no launch in the trace, {} taken to arrive on starting.",
                                               counted(unexplained, "kernel") + (unexplained == 1 ? " is" : " are")));
        }
        if (launches_.front().text("task").empty() && queues_.size() > 1) {
            assumptions_.emplace_back(
                "Streams are taken not to wait for each other, except where the trace has arrows.");
        }
    }

    const trace::Trace& trace_;
    trace::Topology topology_;
    trace::TrackId device_ = 0;
    std::vector<TracedLaunch> launches_;
    Time start_ = 0;
    Time end_ = -trace::farthestTime;
    Time latestEnd_ = -trace::farthestTime;

    partition::Scenario scenario_;
    std::vector<std::string> assumptions_;
    std::set<std::string> names_;
    std::map<std::string, std::size_t> repeats_;
    std::map<std::string, std::int64_t> queues_;
    std::map<std::string, std::int64_t> taskQueues_; ///< The queue of each task's first step.
    std::map<SliceRef, std::size_t> places_;
    /// The ends of copies, each with the time that its worker had spent copying by then.
    std::map<Owner, std::multimap<Time, Time>> copied_;
    std::size_t gridless_ = 0;
    std::size_t unsized_ = 0;
    std::size_t unfit_ = 0;
    std::size_t shared_ = 0;
};

} // namespace

TracedScenario scenarioOfTrace(const trace::Trace& trace, trace::Range range, const std::string& title,
                               const std::string& preset) {
    return ScenarioMaker(trace, range).make(title, preset);
}

} // namespace tutti
