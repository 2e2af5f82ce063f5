#include "partition/on_device/scenario_service.h"

#include "device/backends.h"
#include "device/built_in.h"
#include "device/division.h"
#include "device/pipes.h"
#include "kernel/verify/verifier.h"
#include "partition/file/scenario_file.h"
#include "partition/on_device/core_pool.h"
#include "partition/on_device/queue_threads.h"
#include "partition/on_device/real_kernels.h"
#include "partition/simulation/assessment.h"
#include "partition/simulation/partition_plugins.h"

#include <deque>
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

/// The medians of a few launches after an untimed one: by the device's clock, and what the host's adds to that.
template <typename Launch>
Json timed(const Launch& launch) {
    std::vector<partition::Time> times;
    std::vector<partition::Time> overheads;
    launch();
    for (const Stopwatch all; times.size() < 5 ? times.empty() || all.elapsed() < 2s : all.elapsed() < 30ms;) {
        const auto [device, host] = launch();
        times.push_back(device.count());
        overheads.push_back(std::max<partition::Time>((host - device).count(), 0));
    }
    return {partition::percentile(times, 50), partition::percentile(overheads, 50)};
}

class ScenarioService {
public:
    explicit ScenarioService(const Json& request)
        : info_(deviceInfoFromJson(request.at("device"))),
          scenario_(parseScenario(request.at("scenario"), "/scenario")), device_(openDevice(info_)) {
        for (const Json& entry : request.at("kernels")) {
            naming(members_.size(), [&] { add(entry); });
        }
    }

    /// Of each host function: how many workgroups it has, or 0 if it is not made of any.
    Json workgroups() const {
        Json counts = Json::array();
        std::ranges::transform(members_, std::back_inserter(counts), &Member::workgroups);
        return counts;
    }

    /// Each kernel by itself, on a part of so many units. They come in an order in which pipes are filled before they
    /// are read, and the pipes hold all their packets.
    Json alone(const Json& request) {
        divide({request.at("units").get<std::int64_t>()}, true);
        Device& queue = openQueue(0, 0);
        Json times = Json::object();
        for (std::size_t kernel = 0; kernel < members_.size(); ++kernel) {
            load(kernel, queue);
        }
        const std::vector<std::size_t> order = request.at("order");
        // A new thread, since OpenMP's threads keep the cores that their master had when it began them.
        std::async(std::launch::async, [&] {
            queue.attach();
            queue.confine();
            for (const std::size_t kernel : order) {
                times[std::to_string(kernel)] = timed([&] {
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
        return {{"units", division_->granted.at(0)}, {"times", times}};
    }

    /// On the part that alone() made: the bytes that a plain copy moves, its time, and that of just one workgroup.
    Json copy() {
        const std::size_t bytes = std::min<std::uint64_t>(std::bit_floor(info_.memoryBytes / 32), 512 * mebibyte);
        if (!copying_) {
            const CompileResult compiled =
                compileBuiltIn(*makeCompiler(info_),
                               {.language = findBackend(info_.backend).languages.front(), .name = "copy"}, copySource);
            copying_ =
                compiled.binary ? *compiled.binary : throw Error::failure("cannot compile a copy:\n" + compiled.log);
        }
        const std::array buffers{device_->allocate(bytes), device_->allocate(bytes)};
        const std::vector<Argument> arguments{BufferRange{buffers[0].get(), 0, bytes},
                                              BufferRange{buffers[1].get(), 0, bytes}};
        const std::unique_ptr<Kernel> kernel = queues_.at(0)->load(*copying_);
        const auto timeOf = [&](std::size_t workgroups) -> Json {
            const Launch launch{.grid = {workgroups, 1, 1}, .block = {256, 1, 1}};
            return timed([&] { return std::pair(kernel->run(launch, arguments), Nanoseconds()); }).at(0);
        };
        return {2 * bytes, timeOf(bytes / 64 / 256), timeOf(1)};
    }

    Json arrange(const Json& request) {
        scenario_ = parseScenario(request.at("scenario"), "/scenario");
        layout_ = partition::Layout::of(scenario_);
        plugin_ = request.contains("plugin") ? std::optional(pluginFromJson(request.at("plugin"))) : std::nullopt;
        byWorkgroups_ = request.at("by_workgroups");
        divide(request.at("counts"), false);
        std::set<int> ranks;
        std::ranges::transform(layout_.kernels, std::inserter(ranks, ranks.end()), &partition::Layout::Place::rank);
        std::map<std::pair<std::size_t, int>, Device*> queues;
        for (std::size_t kernel = 0; kernel < members_.size(); ++kernel) {
            const auto [domain, number, previous, rank] = layout_.kernels[kernel];
            Device*& queue = queues[{number, rank}];
            if (queue == nullptr) {
                queue = &openQueue(domain, static_cast<int>(std::distance(ranks.begin(), ranks.find(rank))));
            }
            load(kernel, *queue);
        }
        // A first launch can compile code, for longer than the other end of a pipe would wait.
        std::ranges::for_each(pipes_, [](DevicePipe& pipe) { pipe.reset(true); });
        for (std::size_t kernel = 0; kernel < members_.size(); ++kernel) {
            if (!pipesOf(scenario_, kernel).empty()) {
                launch(kernel);
            }
        }
        return division_->granted;
    }

    /// When it verifies, each kernel runs once, from its first contents.
    Json pass(bool verifying) {
        partition::Scenario scenario = scenario_;
        for (std::size_t kernel = 0; kernel < members_.size() && verifying; ++kernel) {
            scenario.kernels[kernel].repeats = 1;
            members_[kernel].verifier->reset();
        }
        std::ranges::for_each(pipes_, [](DevicePipe& pipe) { pipe.reset(); });
        device_->usable();
        const CoreRun done = byWorkgroups_ ? onCores(scenario) : CoreRun{onQueues(scenario)};
        Json answer{{"wrong", ""}, {"flaw", ""}, {"hand_overs", done.handOvers}, {"cores", done.workgroupsByCore}};
        for (const std::vector<partition::Run>& runs : done.runs) {
            Json& own = answer["runs"].emplace_back();
            std::ranges::for_each(runs, [&](const partition::Run& one) {
                own.push_back({one.ready, one.start, one.end});
            });
        }
        DevicePipe::check(pipes_);
        for (std::size_t kernel = 0; kernel < members_.size() && verifying; ++kernel) {
            if (const Verdict verdict = members_[kernel].verifier->check(); verdict.status != Status::Ok) {
                answer["wrong"] = fmt::format("kernel '{}' is wrong: {}", scenario.kernels[kernel].name, verdict.text);
                break;
            }
            if (const std::string flaw = members_[kernel].verifier->report().flaw; !flaw.empty()) {
                answer["flaw"] = fmt::format("in kernel '{}', {}", scenario.kernels[kernel].name, flaw);
            }
        }
        return answer;
    }

private:
    struct Member {
        Binary binary;
        Launch launch;
        std::unique_ptr<Verifier> verifier;
        std::int64_t workgroups = 0;
        Device* queue = nullptr;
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

    void add(const Json& entry) {
        std::filesystem::current_path(entry.at("folder").get<std::string>()); // OpenCL may build from source.
        std::vector<ArgumentSpec> arguments = argumentsFromJson(entry.at("arguments"));
        const Json reference = entry.value("reference", Json());
        const auto consult = [&](Verifier& verifier) {
            verifier.load(binaryFromJson(reference.at("binary")), launchFromJson(reference.at("launch")));
            verifier.adoptAsReference();
        };
        std::deque<MemoryFile> answers;
        if (!reference.is_null() && reference.at("on_host")) {
            const std::vector<std::size_t> takes = reference.at("takes");
            std::vector<ArgumentSpec> taken;
            std::ranges::transform(takes, std::back_inserter(taken),
                                   [&](std::size_t place) { return arguments[place]; });
            Verifier host(hostDevice(), taken, journal_);
            consult(host);
            for (std::size_t place = 0; place < taken.size(); ++place) {
                if (taken[place].isVerified()) {
                    host.saveExpected(place, Inputs::First, answers.emplace_back().path());
                    arguments[takes[place]].expected = {.file = answers.back().path()};
                }
            }
        }
        Member member{binaryFromJson(entry.at("binary")), launchFromJson(entry.at("launch")),
                      std::make_unique<Verifier>(info_, arguments, journal_, device_)};
        folders_.push_back(entry.at("folder").get<std::string>());
        if (!reference.is_null() && !reference.at("on_host")) {
            consult(*member.verifier);
        }
        member.verifier->reset();
        if (info_.backend == "openmp") {
            member.verifier->load(
                member.binary, member.launch, *device_,
                std::vector(pipesOf(scenario_, members_.size()).size(), scalarArgument<void*>(nullptr)));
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
        queues_.clear();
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

    Device& openQueue(std::size_t part, int priority) {
        Device& queue = *queues_.emplace_back(division_->open(part, priority));
        queue.waitBusily();
        return queue;
    }

    void load(std::size_t kernel, Device& queue) {
        std::vector<Argument> pipes;
        std::ranges::transform(pipesOf(scenario_, kernel), std::back_inserter(pipes),
                               [this](std::size_t pipe) { return pipes_[pipe].range(); });
        Member& member = members_[kernel];
        member.queue = &queue;
        std::filesystem::current_path(folders_[kernel]);
        naming(kernel, [&] { member.verifier->load(member.binary, member.launch, queue, pipes); });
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
        return {Nanoseconds(std::max<partition::Time>(run.end - run.start, 1)), Nanoseconds(run.end)};
    }

    CoreRun onCores(const partition::Scenario& scenario) {
        return runOnCores(
            *device_, scenario, layout_, plugin_ ? localRule(*plugin_, scenario.policy) : nullptr,
            [this](std::size_t kernel, const auto& next) { members_[kernel].verifier->runWorkgroups(next); });
    }

    std::vector<std::vector<partition::Run>> onQueues(const partition::Scenario& scenario) {
        const auto prepare = [this](std::size_t kernel) {
            members_[kernel].queue->attach();
            members_[kernel].queue->confine();
            members_[kernel].queue->usable(); // A thread's first call of a driver is slow.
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
            if (std::ranges::count(scenario_.pipes, *earlier, &partition::Pipe::from) > 0) {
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
    std::shared_ptr<Device> device_;
    std::unique_ptr<Division> division_;
    std::vector<std::unique_ptr<Device>> queues_;
    std::vector<DevicePipe> pipes_;
    std::vector<Member> members_;
    std::vector<Path> folders_;
    std::optional<Binary> copying_;
};

} // namespace

Json answerScenarioRequest(const Json& request) {
    static ScenarioService* runtime_ = nullptr; // A worker ends without destroying anything.
    const std::string step = request.at("step");
    if (step == "load") {
        setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0); // Streams beyond these share queues, and wait for each other.
        runtime_ = new ScenarioService(request);
        return runtime_->workgroups();
    }
    return step == "alone"     ? runtime_->alone(request)
           : step == "copy"    ? runtime_->copy()
           : step == "arrange" ? runtime_->arrange(request)
                               : runtime_->pass(step == "verify");
}

} // namespace tutti
