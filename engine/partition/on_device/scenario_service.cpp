#include "partition/on_device/scenario_service.h"

#include "core/files.h"
#include "core/lists.h"
#include "core/statistics.h"
#include "device/backends.h"
#include "device/division.h"
#include "device/pipes.h"
#include "kernel/verify/reference_runner.h"
#include "partition/file/scenario_file.h"
#include "partition/on_device/core_pool.h"
#include "partition/on_device/queue_threads.h"
#include "partition/on_device/running_probe.h"
#include "partition/simulation/partition_plugins.h"

#include <fmt/format.h>
#include <future>
#include <numeric>

namespace tutti {
namespace {

using namespace std::chrono_literals;

template <typename Launch>
LaunchTimes timed(Nanoseconds length, const Launch& launch) {
    std::vector<Time> times;
    std::vector<Time> overheads;
    launch();
    for (const Stopwatch all; times.size() < 5 ? times.empty() || all.elapsed() < 2s : all.elapsed() < length;) {
        const auto [device, host] = launch();
        times.push_back(device.count());
        overheads.push_back(std::max<Time>((host - device).count(), 0));
    }
    return {percentile(times, 50), percentile(overheads, 50)};
}

Nanoseconds timeOfCall(Device& part, const KernelCall& call) {
    return part.queue().launch({&call, 1}).duration();
}

class ScenarioService {
public:
    explicit ScenarioService(const LoadScenario& request)
        : info_(request.device), scenario_(parseScenario(request.scenario, "/scenario")),
          instanceOf_(request.instanceOf), parts_(instanceOf_.size()), standIns_(instanceOf_.size()) {
        // Streams beyond this many share queues, and wait for each other.
        const char* queues = "CUDA_DEVICE_MAX_CONNECTIONS";
        setEnvironmentVariable(queues, environmentVariable(queues).value_or("32"));
        device_ = openDevice(info_);
        own_.emplace(*device_, info_);
        for (std::size_t kernel = 0; kernel < instanceOf_.size(); ++kernel) {
            if (instanceOf_[kernel] == instances_.size()) {
                naming(kernel, [&] { add(kernel, request.instances.at(instances_.size())); });
            }
        }
    }

    void answer(const ReplaceVariant& request) {
        Instance& instance = instanceFor(request.kernel);
        instance.variant = request.variant;
        naming(request.kernel, [&] { countWorkgroups(instance); });
    }

    CountWorkgroups::Reply answer(const CountWorkgroups& /*request*/) {
        CountWorkgroups::Reply counts;
        for (std::size_t kernel = 0; kernel < instanceOf_.size(); ++kernel) {
            counts.push_back(hasCode(kernel)                            ? instanceFor(kernel).workgroups
                             : capabilitiesOf(info_).callsHostFunctions ? scenario_.kernels[kernel].workgroups
                                                                        : 0);
        }
        return counts;
    }

    TimeAlone::Reply answer(const TimeAlone& request) {
        divide({request.units}, true);
        Device& part = openPart(0, 0);
        const auto launches = launchesOn(part, request.kernels);
        // Many kernels share the time that a few would get.
        const Nanoseconds length =
            std::min<Nanoseconds>(info_.type == DeviceType::Gpu ? 5ms : 30ms,
                                  Nanoseconds(2s) / std::max<std::int64_t>(std::ssize(launches), 1));
        std::vector<LaunchTimes> times;
        // A new thread, since OpenMP's threads keep the cores that their master had when it began them.
        std::async(std::launch::async, [&] {
            part.attach();
            part.confine();
            for (const TimedKernel& one : request.kernels) {
                const std::size_t place = times.size();
                times.push_back(timed(length, [&] {
                    if (!one.probe) {
                        refill(std::span(request.kernels).first(place), one.kernel);
                        if (instanceFor(one.kernel).workgroups > 0) {
                            return aloneOnCores(one.kernel);
                        }
                    }
                    const Stopwatch host;
                    const Nanoseconds time = launches[place]();
                    return std::pair(time, host.elapsed());
                }));
            }
        }).get();
        return {division_->granted.at(0), times};
    }

    TimeBeside::Reply answer(const TimeBeside& request) {
        divideInTwo(request.units);
        Device& part = openPart(0, 0);
        Device& rest = openPart(1, 0);
        const auto launches = launchesOn(part, request.kernels);
        const KernelCall empty = own_->probe(Probe::Empty, part);
        TimeBeside::Reply reply{division_->granted};
        for (const Probe kind : {Probe::Copy, Probe::Read}) {
            RunningProbe probe(rest, own_->probe(kind, rest));
            std::vector<Time> floors;
            const Time alone = probe.timeBeside([&] { floors.push_back(timeOfCall(part, empty).count()); });
            std::vector<TimeBeside::Entry>& entries = reply.byProbe.emplace_back();
            for (const auto& launchOne : launches) {
                launchOne();
                std::vector<Time> times;
                const Stopwatch all;
                const Time beside = probe.timeBeside([&] { times.push_back(launchOne().count()); });
                const auto busy = static_cast<double>(std::reduce(times.begin(), times.end()));
                entries.push_back({percentile(times, 50), percentile(floors, 50),
                                   static_cast<double>(beside) / static_cast<double>(alone),
                                   std::min(busy / static_cast<double>(all.elapsed().count()), 1.0)});
            }
        }
        return reply;
    }

    TimeLatency::Reply answer(const TimeLatency& /*request*/) {
        const partition::Gpu gpu = partition::Gpu::of(info_);
        divideInTwo(gpu.step);
        const std::array parts{&openPart(0, 0), &openPart(1, 0)};
        const KernelCall empty = own_->probe(Probe::Empty, *parts[0]);
        const partition::Kernel arithmetic{.workgroups = gpu.units, .workgroupSize = 256, .work = 2'500'000};
        return {latenciesBeside(parts, {empty, own_->standIn(gpu, arithmetic, *parts[1])}, 360),
                latenciesBeside(parts, {empty, own_->probe(Probe::Copy, *parts[1])}, 60)};
    }

    ArrangeScenario::Reply answer(const ArrangeScenario& request) {
        scenario_ = parseScenario(request.scenario, "/scenario");
        layout_ = partition::Layout::of(scenario_);
        plugin_ = request.plugin;
        byWorkgroups_ = request.byWorkgroups;
        divide(request.counts, false);
        std::set<int> ranks;
        std::ranges::transform(layout_.kernels, std::inserter(ranks, ranks.end()), &partition::Layout::Place::rank);
        std::map<std::pair<std::size_t, int>, Device*> queues;
        for (std::size_t kernel = 0; kernel < instanceOf_.size(); ++kernel) {
            const auto [domain, number, previous, rank] = layout_.kernels[kernel];
            Device*& part = queues[{number, rank}];
            if (part == nullptr) {
                part = &openPart(domain, static_cast<int>(std::distance(ranks.begin(), ranks.find(rank))));
            }
            parts_[kernel] = part;
            if (!hasCode(kernel)) {
                naming(kernel,
                       [&] { standIns_[kernel] = own_->standIn(scenario_.gpu, scenario_.kernels[kernel], *part); });
            } else if (instanceFor(kernel).first == kernel) {
                load(kernel, *part);
            }
        }
        // A first launch can compile code, for longer than the other end of a pipe would wait. And PoCL 3.1 aborts if
        // the first launches of one function with different grids overlap.
        std::ranges::for_each(pipes_, [](DevicePipe& pipe) { pipe.reset(true); });
        for (std::size_t kernel = 0; kernel < instanceOf_.size(); ++kernel) {
            if (!repeatsAnother(kernel) && (!byWorkgroups_ || !pipesOf(scenario_, kernel).empty())) {
                launch(kernel);
            }
        }
        return division_->granted;
    }

    RunPass::Reply answer(const RunPass& request) {
        partition::Scenario scenario = scenario_;
        if (request.verifies) {
            std::ranges::for_each(scenario.kernels, [](partition::Kernel& kernel) { kernel.repeats = 1; });
            std::ranges::for_each(instances_, [](Instance& instance) { instance.verifier->reset(); });
        }
        std::ranges::for_each(pipes_, [](DevicePipe& pipe) { pipe.reset(); });
        device_->usable();
        RunPass::Reply reply{byWorkgroups_ ? onCores(scenario, request.verifies)
                                           : PassRecord{onQueues(scenario, request.verifies)}};
        DevicePipe::check(pipes_);
        for (Instance& instance : std::span(instances_).first(request.verifies ? instances_.size() : 0)) {
            const std::string& name = scenario.kernels[instance.first].name;
            if (const Verdict verdict = instance.verifier->check(); verdict.status != Status::Ok) {
                reply.complaint = fmt::format("kernel '{}' is wrong: {}", name, verdict.text);
                break;
            }
            if (!instance.flaw.empty()) {
                reply.flaw = fmt::format("in kernel '{}', {}", name, instance.flaw);
            }
        }
        return reply;
    }

private:
    struct Instance {
        std::size_t first = 0; ///< Of its kernels.
        Path folder;
        Variant variant;
        std::unique_ptr<Verifier> verifier;
        std::string flaw; ///< Of its check.
        std::int64_t workgroups = 0;
    };

    bool hasCode(std::size_t kernel) const { return instanceOf_[kernel] != partition::nobody; }
    Instance& instanceFor(std::size_t kernel) { return instances_.at(instanceOf_[kernel]); }
    /// Whether an earlier kernel has run the same code on the same buffers.
    bool repeatsAnother(std::size_t kernel) { return hasCode(kernel) && instanceFor(kernel).first != kernel; }

    template <typename Action>
    std::invoke_result_t<Action> naming(std::size_t kernel, const Action& action) const {
        try {
            return action();
        } catch (const Error& error) {
            throw Error(error.kind(), {},
                        fmt::format("kernel '{}': {}", scenario_.kernels[kernel].name, error.cause()));
        }
    }

    void add(std::size_t kernel, const LoadScenario::Instance& given) {
        std::filesystem::current_path(given.folder); // OpenCL may build from source.
        const std::optional<Binary> comparison =
            instances_.empty() ? std::nullopt : instances_[0].verifier->comparison();
        Instance& instance = instances_.emplace_back();
        instance.first = kernel;
        instance.folder = given.folder;
        instance.variant = given.variant;
        instance.verifier = std::make_unique<Verifier>(*device_, info_, given.arguments, journal_, comparison);
        ReferenceRunner references(*instance.verifier, info_.memoryBytes);
        if (given.reference) {
            references.run(*given.reference);
        }
        instance.flaw = references.report().flaw;
        countWorkgroups(instance);
    }

    void countWorkgroups(Instance& instance) {
        if (!capabilitiesOf(info_).callsHostFunctions) {
            return;
        }
        const std::vector noPipes(pipesOf(scenario_, instance.first).size(), scalarArgument<void*>(nullptr));
        instance.verifier->load(instance.variant, Inputs::First, *device_, noPipes);
        instance.workgroups = 0;
        int loops = 0;
        instance.verifier->runWorkgroups([&](std::int64_t count) {
            ++loops;
            instance.workgroups = count;
            return -1;
        });
        if (loops > 1) {
            throw Error::badInput("it enters for_each_workgroup more than once; make each loop a kernel of its own");
        }
    }

    void divideInTwo(std::int64_t units) {
        const std::int64_t rest = info_.limits.computeUnits - units;
        divide({units, rest - rest % divisionStep(info_)}, false);
    }

    void divide(const std::vector<std::int64_t>& counts, bool roomyPipes) {
        std::ranges::for_each(instances_, [](Instance& instance) { instance.verifier->unload(); });
        own_->leaveParts();
        opened_.clear();
        division_.reset();
        division_ = device_->divide(counts);
        pipes_.clear();
        for (const partition::Pipe& pipe : scenario_.pipes) {
            pipes_.emplace_back(*device_, info_,
                                PipeSpec{pipe.name, pipe.packetBytes,
                                         static_cast<std::size_t>(roomyPipes ? pipe.packets : pipe.capacity),
                                         Nanoseconds(pipe.patience), scenario_.kernels[pipe.from].name,
                                         scenario_.kernels[pipe.to].name});
        }
        device_->usable();
    }

    Device& openPart(std::size_t number, int priority) {
        Device& part = *opened_.emplace_back(division_->open(number, priority));
        part.queue().waitBusily();
        return part;
    }

    void load(std::size_t kernel, Device& part) {
        const std::vector<Argument> pipes =
            listOf<Argument>(pipesOf(scenario_, kernel), [this](std::size_t pipe) { return pipes_[pipe].range(); });
        Instance& instance = instanceFor(kernel);
        std::filesystem::current_path(instance.folder);
        naming(kernel, [&] { instance.verifier->load(instance.variant, Inputs::First, part, pipes); });
    }

    Nanoseconds launch(std::size_t kernel) {
        return naming(kernel, [&] {
            return hasCode(kernel) ? instanceFor(kernel).verifier->launch()
                                   : timeOfCall(*parts_[kernel], standIns_[kernel]);
        });
    }

    void runWorkgroups(std::size_t kernel, const Kernel::NextWorkgroup& next) {
        if (hasCode(kernel)) {
            instanceFor(kernel).verifier->runWorkgroups(next);
        } else {
            standIns_[kernel].kernel->runWorkgroups(standIns_[kernel].arguments, next);
        }
    }

    /// Loads the kernels on the part. Each function launches one, and returns its time.
    std::vector<std::function<Nanoseconds()>> launchesOn(Device& part, const std::vector<TimedKernel>& kernels) {
        std::vector<std::function<Nanoseconds()>> launches;
        for (const TimedKernel& one : kernels) {
            if (one.probe) {
                launches.emplace_back([&part, call = own_->probe(*one.probe, part)] { return timeOfCall(part, call); });
            } else {
                load(one.kernel, part);
                launches.emplace_back([this, kernel = one.kernel] { return launch(kernel); });
            }
        }
        return launches;
    }

    /// Of the first call, while the second runs over and over. They are launched just as a check launches kernels.
    std::vector<Time> latenciesBeside(const std::array<Device*, 2>& parts, const std::array<KernelCall, 2>& calls,
                                      std::int64_t arrivals) {
        partition::Scenario scenario;
        scenario.subDevices.emplace_back();
        scenario.kernels.push_back(
            {.arrival = 500'000, .workgroups = 1, .work = 1, .repeats = arrivals, .period = 3'130'000});
        scenario.kernels.push_back({.queue = 1, .workgroups = 1, .work = 1, .repeats = 20'000});
        std::atomic<std::int64_t> ended = 0;
        const auto launchOne = [&](std::size_t kernel) {
            const Nanoseconds time = ended < arrivals ? timeOfCall(*parts[kernel], calls[kernel]) : Nanoseconds();
            ended += kernel == 0 ? 1 : 0;
            return time;
        };
        const auto runs =
            runOnQueues(scenario, partition::Layout::of(scenario),
                        {[&](std::size_t kernel) { prepareThread(*parts[kernel]); }, launchOne, spins(2)});
        return listOf(runs[0], [](const partition::Run& run) { return run.end - run.ready; });
    }

    /// As in a check, where its time also holds that of asking for each workgroup.
    std::pair<Nanoseconds, Nanoseconds> aloneOnCores(std::size_t kernel) {
        partition::Scenario alone;
        alone.gpu.units = division_->granted.at(0);
        alone.subDevices.emplace_back();
        alone.kernels.push_back(
            {.name = scenario_.kernels[kernel].name, .workgroups = instanceFor(kernel).workgroups, .work = 1});
        const partition::Run run =
            runOnCores(*device_, alone, partition::Layout::of(alone), {}, [&](std::size_t, const auto& next) {
                runWorkgroups(kernel, next);
            }).runs[0][0];
        return {Nanoseconds(std::max<Time>(run.end - run.start, 1)), Nanoseconds(run.end)};
    }

    /// A pass that verifies runs each instance once, since its right answer is that of one launch, and no stand-in.
    bool isVerified(std::size_t kernel) { return hasCode(kernel) && !repeatsAnother(kernel); }

    PassRecord onCores(const partition::Scenario& scenario, bool verifies) {
        return runOnCores(*device_, scenario, layout_, plugin_ ? localRule(*plugin_, scenario.policy) : nullptr,
                          [&](std::size_t kernel, const auto& next) {
                              if (!verifies || isVerified(kernel)) {
                                  runWorkgroups(kernel, next);
                                  return;
                              }
                              while (next(scenario.kernels[kernel].workgroups) >= 0) {
                              }
                          });
    }

    static void prepareThread(Device& part) {
        part.attach();
        part.confine();
        part.usable(); // A thread's first call of a driver is slow.
    }

    bool spins(std::size_t queues) const { return info_.type != DeviceType::Cpu && queues < usableCores(); }

    std::vector<std::vector<partition::Run>> onQueues(const partition::Scenario& scenario, bool verifies) {
        return runOnQueues(
            scenario, layout_,
            {[this](std::size_t kernel) { prepareThread(*parts_[kernel]); },
             [&](std::size_t kernel) { return verifies && !isVerified(kernel) ? Nanoseconds() : launch(kernel); },
             spins(layout_.queues)});
    }

    /// Empties the pipes, and runs the kernels that come before this one at them.
    void refill(std::span<const TimedKernel> earlier, std::size_t kernel) {
        if (pipesOf(scenario_, kernel).empty()) {
            return;
        }
        DevicePipe::check(pipes_);
        std::ranges::for_each(pipes_, [](DevicePipe& pipe) { pipe.reset(); });
        for (const TimedKernel& one : earlier) {
            if (!one.probe && contains(scenario_.pipes, one.kernel, &partition::Pipe::from)) {
                launch(one.kernel);
            }
        }
    }

    DeviceInfo info_;
    partition::Scenario scenario_;
    std::vector<std::size_t> instanceOf_; ///< These three are by kernel.
    std::vector<Device*> parts_;
    std::vector<KernelCall> standIns_;
    partition::Layout layout_;
    std::optional<Plugin> plugin_;
    bool byWorkgroups_ = false;
    Journal journal_;
    std::unique_ptr<Device> device_;
    std::unique_ptr<Division> division_;
    std::vector<std::unique_ptr<Device>> opened_;
    std::vector<DevicePipe> pipes_;
    std::vector<Instance> instances_;
    std::optional<OwnKernels> own_;
};

} // namespace

std::vector<std::size_t> pipesOf(const partition::Scenario& scenario, std::size_t kernel) {
    std::vector<std::size_t> pipes;
    for (const auto end : {&partition::Pipe::to, &partition::Pipe::from}) {
        for (std::size_t pipe = 0; pipe < scenario.pipes.size(); ++pipe) {
            if (scenario.pipes[pipe].*end == kernel) {
                pipes.push_back(pipe);
            }
        }
    }
    return pipes;
}

void addScenarioService(Services& services) {
    services.host<ScenarioService, LoadScenario, ReplaceVariant, CountWorkgroups, TimeAlone, TimeBeside, TimeLatency,
                  ArrangeScenario, RunPass>();
}

} // namespace tutti
