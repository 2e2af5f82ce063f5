#include "partition/on_device/scenario_service.h"

#include "core/files.h"
#include "core/lists.h"
#include "core/statistics.h"
#include "device/backends.h"
#include "device/built_in.h"
#include "device/division.h"
#include "device/pipes.h"
#include "kernel/verify/reference_runner.h"
#include "partition/file/scenario_file.h"
#include "partition/on_device/core_pool.h"
#include "partition/on_device/queue_threads.h"
#include "partition/simulation/partition_plugins.h"

#include <bit>
#include <fmt/format.h>
#include <future>

namespace tutti {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view copySource = R"(
KERNEL void copy(GLOBAL const float4* from, GLOBAL float4* to) {
    const unsigned long first = BLOCK(0, x) * THREADS(0, x) * 4 + THREAD(0, x);
    float4 held[4];
    for (int i = 0; i < 4; i++) held[i] = from[first + i * THREADS(0, x)];
    for (int i = 0; i < 4; i++) to[first + i * THREADS(0, x)] = held[i];
})";

template <typename Launch>
LaunchTimes timed(const Launch& launch) {
    std::vector<Time> times;
    std::vector<Time> overheads;
    launch();
    for (const Stopwatch all; times.size() < 5 ? times.empty() || all.elapsed() < 2s : all.elapsed() < 30ms;) {
        const auto [device, host] = launch();
        times.push_back(device.count());
        overheads.push_back(std::max<Time>((host - device).count(), 0));
    }
    return {percentile(times, 50), percentile(overheads, 50)};
}

class ScenarioService {
public:
    explicit ScenarioService(const LoadScenario& request)
        : info_(request.device), scenario_(parseScenario(request.scenario, "/scenario")) {
        // Streams beyond this many share queues, and wait for each other.
        const char* queues = "CUDA_DEVICE_MAX_CONNECTIONS";
        setEnvironmentVariable(queues, environmentVariable(queues).value_or("32"));
        device_ = openDevice(info_);
        for (const LoadScenario::Kernel& kernel : request.kernels) {
            naming(members_.size(), [&] { add(kernel); });
        }
    }

    CountWorkgroups::Reply answer(const CountWorkgroups& /*request*/) const {
        CountWorkgroups::Reply counts;
        std::ranges::transform(members_, std::back_inserter(counts), &Member::workgroups);
        return counts;
    }

    TimeAlone::Reply answer(const TimeAlone& request) {
        divide({request.units}, true);
        Device& part = openPart(0, 0);
        std::vector<LaunchTimes> times(members_.size());
        for (std::size_t kernel = 0; kernel < members_.size(); ++kernel) {
            load(kernel, part);
        }
        const std::vector<std::size_t>& order = request.order;
        // A new thread, since OpenMP's threads keep the cores that their master had when it began them.
        std::async(std::launch::async, [&] {
            part.attach();
            part.confine();
            for (const std::size_t kernel : order) {
                times[kernel] = timed([&] {
                    refill(order, kernel);
                    if (members_[kernel].workgroups > 0) {
                        return aloneOnCores(kernel);
                    }
                    const Stopwatch host;
                    const Nanoseconds time = launch(kernel);
                    return std::pair(time, host.elapsed());
                });
            }
        }).get();
        return {division_->granted.at(0), times};
    }

    TimeCopy::Reply answer(const TimeCopy& /*request*/) {
        const std::size_t bytes = std::min<std::uint64_t>(std::bit_floor(info_.memoryBytes / 32), 512 * mebibyte);
        if (!copying_) {
            const CompileResult compiled =
                compileBuiltIn(*makeCompiler(info_),
                               KernelSpec{findBackend(info_.backend).languages.front()}.addStep("copy"), copySource);
            if (!compiled.binary) {
                throw Error::failure("cannot compile a copy:\n" + compiled.log);
            }
            copying_ = *compiled.binary;
        }
        const std::array buffers{device_->allocate(bytes), device_->allocate(bytes)};
        const std::vector<Argument> arguments{BufferRange{buffers[0].get(), 0, bytes},
                                              BufferRange{buffers[1].get(), 0, bytes}};
        Device& part = *parts_.at(0);
        const std::unique_ptr<Module> module = part.load(*copying_);
        const auto timeOf = [&](std::size_t workgroups) {
            const KernelCall call{&module->kernel(0), {.grid = {workgroups, 1, 1}, .block = {256, 1, 1}}, arguments};
            return timed([&] { return std::pair(part.queue().launch({&call, 1}).duration(), Nanoseconds()); }).onDevice;
        };
        return {2 * bytes, timeOf(bytes / 64 / 256), timeOf(1)};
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
        for (std::size_t kernel = 0; kernel < members_.size(); ++kernel) {
            const auto [domain, number, previous, rank] = layout_.kernels[kernel];
            Device*& part = queues[{number, rank}];
            if (part == nullptr) {
                part = &openPart(domain, static_cast<int>(std::distance(ranks.begin(), ranks.find(rank))));
            }
            load(kernel, *part);
        }
        // A first launch can compile code, for longer than the other end of a pipe would wait. And PoCL 3.1 aborts if
        // the first launches of one function with different grids overlap.
        std::ranges::for_each(pipes_, [](DevicePipe& pipe) { pipe.reset(true); });
        for (std::size_t kernel = 0; kernel < members_.size(); ++kernel) {
            if (!byWorkgroups_ || !pipesOf(scenario_, kernel).empty()) {
                launch(kernel);
            }
        }
        return division_->granted;
    }

    RunPass::Reply answer(const RunPass& request) {
        partition::Scenario scenario = scenario_;
        for (std::size_t kernel = 0; kernel < members_.size() && request.verifies; ++kernel) {
            scenario.kernels[kernel].repeats = 1;
            members_[kernel].verifier->reset();
        }
        std::ranges::for_each(pipes_, [](DevicePipe& pipe) { pipe.reset(); });
        device_->usable();
        RunPass::Reply reply{byWorkgroups_ ? onCores(scenario) : PassRecord{onQueues(scenario)}};
        DevicePipe::check(pipes_);
        for (std::size_t kernel = 0; kernel < members_.size() && request.verifies; ++kernel) {
            if (const Verdict verdict = members_[kernel].verifier->check(); verdict.status != Status::Ok) {
                reply.complaint = fmt::format("kernel '{}' is wrong: {}", scenario.kernels[kernel].name, verdict.text);
                break;
            }
            if (const std::string& flaw = members_[kernel].flaw; !flaw.empty()) {
                reply.flaw = fmt::format("in kernel '{}', {}", scenario.kernels[kernel].name, flaw);
            }
        }
        return reply;
    }

private:
    struct Member {
        Path folder;
        Variant variant;
        std::unique_ptr<Verifier> verifier;
        std::string flaw; ///< Of its check.
        std::int64_t workgroups = 0;
        Device* part = nullptr;
    };

    template <typename Action>
    std::invoke_result_t<Action> naming(std::size_t kernel, const Action& action) const {
        try {
            return action();
        } catch (const Error& error) {
            throw Error(error.kind(), {},
                        fmt::format("kernel '{}': {}", scenario_.kernels[kernel].name, error.cause()));
        }
    }

    void add(const LoadScenario::Kernel& kernel) {
        std::filesystem::current_path(kernel.folder); // OpenCL may build from source.
        Member member{kernel.folder, kernel.variant,
                      std::make_unique<Verifier>(*device_, info_, kernel.arguments, journal_)};
        ReferenceRunner references(*member.verifier, info_.memoryBytes);
        if (kernel.reference) {
            references.run(*kernel.reference);
        }
        member.flaw = references.report().flaw;
        if (capabilitiesOf(info_).callsHostFunctions) {
            const std::vector noPipes(pipesOf(scenario_, members_.size()).size(), scalarArgument<void*>(nullptr));
            member.verifier->load(member.variant, Inputs::First, *device_, noPipes);
            int loops = 0;
            member.verifier->runWorkgroups([&](std::int64_t count) {
                ++loops;
                member.workgroups = count;
                return -1;
            });
            if (loops > 1) {
                throw Error::badInput(
                    "it enters for_each_workgroup more than once; make each loop a kernel of its own");
            }
        }
        members_.push_back(std::move(member));
    }

    void divide(const std::vector<std::int64_t>& counts, bool roomyPipes) {
        std::ranges::for_each(members_, [](Member& member) { member.verifier->unload(); });
        parts_.clear();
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
        Device& part = *parts_.emplace_back(division_->open(number, priority));
        part.queue().waitBusily();
        return part;
    }

    void load(std::size_t kernel, Device& part) {
        const std::vector<Argument> pipes =
            listOf<Argument>(pipesOf(scenario_, kernel), [this](std::size_t pipe) { return pipes_[pipe].range(); });
        Member& member = members_[kernel];
        member.part = &part;
        std::filesystem::current_path(member.folder);
        naming(kernel, [&] { member.verifier->load(member.variant, Inputs::First, part, pipes); });
    }

    Nanoseconds launch(std::size_t kernel) {
        return naming(kernel, [&] { return members_[kernel].verifier->launch(); });
    }

    /// As in a check, where its time also holds that of asking for each workgroup.
    std::pair<Nanoseconds, Nanoseconds> aloneOnCores(std::size_t kernel) {
        const partition::Scenario alone{
            .gpu = {.units = division_->granted.at(0)},
            .subDevices = {{}},
            .kernels = {
                {.name = scenario_.kernels[kernel].name, .workgroups = members_[kernel].workgroups, .work = 1}}};
        const partition::Run run =
            runOnCores(*device_, alone, partition::Layout::of(alone), {}, [&](std::size_t, const auto& next) {
                members_[kernel].verifier->runWorkgroups(next);
            }).runs[0][0];
        return {Nanoseconds(std::max<Time>(run.end - run.start, 1)), Nanoseconds(run.end)};
    }

    PassRecord onCores(const partition::Scenario& scenario) {
        return runOnCores(
            *device_, scenario, layout_, plugin_ ? localRule(*plugin_, scenario.policy) : nullptr,
            [this](std::size_t kernel, const auto& next) { members_[kernel].verifier->runWorkgroups(next); });
    }

    std::vector<std::vector<partition::Run>> onQueues(const partition::Scenario& scenario) {
        const auto prepare = [this](std::size_t kernel) {
            members_[kernel].part->attach();
            members_[kernel].part->confine();
            members_[kernel].part->usable(); // A thread's first call of a driver is slow.
        };
        return runOnQueues(scenario, layout_,
                           {prepare, [this](std::size_t kernel) { return launch(kernel); },
                            info_.type != DeviceType::Cpu && layout_.queues < usableCores()});
    }

    /// Empties the pipes, and runs the kernels that come before this one at them.
    void refill(const std::vector<std::size_t>& order, std::size_t kernel) {
        if (pipesOf(scenario_, kernel).empty()) {
            return;
        }
        DevicePipe::check(pipes_);
        std::ranges::for_each(pipes_, [](DevicePipe& pipe) { pipe.reset(); });
        for (auto earlier = order.begin(); *earlier != kernel; ++earlier) {
            if (contains(scenario_.pipes, *earlier, &partition::Pipe::from)) {
                launch(*earlier);
            }
        }
    }

    DeviceInfo info_;
    partition::Scenario scenario_;
    partition::Layout layout_;
    std::optional<Plugin> plugin_;
    bool byWorkgroups_ = false;
    Journal journal_;
    std::unique_ptr<Device> device_;
    std::unique_ptr<Division> division_;
    std::vector<std::unique_ptr<Device>> parts_;
    std::vector<DevicePipe> pipes_;
    std::vector<Member> members_;
    std::optional<Binary> copying_;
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
    services.host<ScenarioService, LoadScenario, CountWorkgroups, TimeAlone, TimeCopy, ArrangeScenario, RunPass>();
}

} // namespace tutti
