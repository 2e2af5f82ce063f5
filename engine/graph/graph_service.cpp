#include "graph/graph_service.h"

#include "core/compression.h"
#include "core/lists.h"
#include "core/spinning.h"
#include "device/backends.h"
#include "graph/comparison.h"
#include "graph/graph_data.h"
#include "graph/graph_loading.h"
#include "graph/run_board.h"
#include "runtime/policies/learning.h"

#include <future>

namespace tutti {
namespace {

using namespace std::chrono_literals;

GraphPlan planOf(const LoadGraph& request) {
    keepFreedMemory();
    return GraphPlan::of(Project::parse(request.text, request.file), request.settings);
}

class GraphService {
public:
    explicit GraphService(const LoadGraph& request)
        : plan_(planOf(request)), board_(plan_.tasks.size(), request.board),
          core_(request.devices,
                {.cpuWorkers = request.cpuWorkers,
                 .memoryLimit = request.memoryLimit,
                 .history = request.history.string()},
                {}, {.queues = request.queues, .recordsTellDetails = true}),
          kernels_(loadGraphKernels(plan_, request.code, core_, executables_)), data_(plan_, core_) {
        for (const AppliedPlan::Part& part : request.plan.value_or(AppliedPlan()).parts) {
            std::ranges::for_each(part.tasks, [&](std::size_t task) { placements_[task] = part.device; });
        }
        HostWorkspaces hosts;
        for (const auto& context : core_.machine->contexts) {
            if (context->info.isRemote()) {
                context->adopt(openRemoteForGraph(plan_, request.code, context->info, hosts));
            }
        }
        referenceKernels_ =
            request.referenceCode ? loadGraphKernels(plan_, *request.referenceCode, core_, executables_) : kernels_;
        for (const Plugin& plugin : request.plugins) {
            core_.policies.add(plugin);
        }
        core_.policies.watch = [&head = board_.head()](const char* name) {
            if (*name != '\0') {
                *fmt::format_to_n(head.policy.data(), head.policy.size() - 1, "{}", name).out = '\0';
            }
            ++head.decisions;
        };
    }

    bool answer(const AreTimesLearnt& request) {
        const runtime::Graph& graph = graphFor(request.run);
        for (const std::size_t task : oneOfEachKind_) {
            const tasks::Submission submission = core_.prepare(tasks::Inside::tasks(graph)[task]);
            if (submission.placer->plans() && !std::has_single_bit(submission.devices) &&
                !tasks::isLearnt(*submission.job)) {
                return false;
            }
        }
        return true;
    }

    RunGraph::Reply answer(const RunGraph& request) {
        const runtime::Graph& graph = graphFor(request);
        for (const std::size_t task : oneOfEachKind_) { // Loads the code, before the clock starts.
            core_.prepare(tasks::Inside::tasks(graph)[task]);
        }
        data_.reset();
        std::ranges::for_each(executables_, &tasks::VariantExecutable::poison);
        std::ranges::for_each(board_.tasks(), [](auto& status) { status = TaskStatus(); });
        GraphRun run;
        {
            std::mutex mutex;
            run.events.reserve(4 * plan_.tasks.size());
            const auto keep = [&](const profiling::Event& event) {
                const bool endsTask = post(event);
                std::unique_lock lock(mutex, std::defer_lock);
                lockSpinning(lock, 50ns, 20us);
                run.events.add(event, endsTask);
            };
            const profiling::Subscription listener = core_.machine->profiler.subscribe({}, keep);
            run.complaint = submitAndWait(graph);
        }
        collect(run);
        judge(run, request);
        const auto problem = core_.machine->history.save();
        RunGraph::Reply reply{.flaw = request.isChecked() ? data_.flaw() : "",
                              .historyProblem = problem ? problem->cause() : ""};
        reply.times = listOf(run.tasks, [](const runtime::Record& task) {
            return task.state == profiling::Completed ? task.ended - task.started : INT64_MAX;
        });
        if (request.isChecked() && !(run.succeeded() && run.makespan < request.keptFrom)) {
            reply.whole = request.compresses ? compressed(encode(run)) : encode(run);
        }
        run.events = {};
        if (run.succeeded()) {
            run.tasks = {};
        }
        reply.run = std::move(run);
        return reply;
    }

private:
    /// A write outside a buffer makes any run wrong, whether or not the graph has right answers.
    void judge(GraphRun& run, const RunGraph& request) {
        if (!run.succeeded()) {
            return;
        }
        if (std::optional<std::string> overrun = findOverrun()) {
            run.complaint = std::move(*overrun);
            run.verified = false;
        } else if (request.purpose == RunGraph::Purpose::Reference) {
            data_.adoptAsReference();
        } else if (request.isChecked() && plan_.verifies()) {
            run.complaint = data_.check().value_or("");
            if (!run.complaint.empty() || data_.flaw().empty()) {
                run.verified = run.complaint.empty();
            }
            run.against = plan_.verifiesAgainst();
        }
    }

    std::optional<std::string> findOverrun() {
        std::optional<std::string> found = data_.findOverrun();
        for (tasks::VariantExecutable* executable : executables_) {
            if (const std::optional<Overrun> overrun = executable->findOverrun()) {
                found = fmt::format("Kernel '{}' {}.", executable->name(), overrun->text);
            }
        }
        return found;
    }

    runtime::Argument argumentOf(const PlannedArgument& argument) const {
        using Kind = runtime::Argument::Kind;
        if (argument.size == 0) {
            return {argument.access == Access::Local ? Kind::Local : Kind::Struct,
                    argument.value.size(),
                    {reinterpret_cast<const char*>(argument.value.data()), argument.value.size()}};
        }
        return {argument.access == Access::Read    ? Kind::Read
                : argument.access == Access::Write ? Kind::Write
                                                   : Kind::ReadWrite,
                data_.memory(argument.buffer).part(argument.offset, argument.size)};
    }

    /// A serial run takes the tasks one by one, each on the first device that can run it, the host before the others.
    const runtime::Graph& graphFor(const RunGraph& request) {
        const bool serial = request.isSerial();
        core_.policies.reset();
        core_.policy = request.policy;
        core_.variantPolicy = request.variants;
        if (!serial && !std::exchange(graphIsSerial_, false) && graph_.size() == plan_.tasks.size()) {
            return graph_;
        }
        graphIsSerial_ = serial;
        runtime::Graph& graph = graph_ = {};
        records_.clear();
        oneOfEachKind_.clear();
        std::set<std::tuple<std::vector<std::size_t>, std::string, std::string, std::string>> kinds;
        for (const PlannedTask& planned : plan_.tasks) {
            runtime::Task task(planned.name);
            const bool onTrial = std::ranges::any_of(planned.steps, [&](const PlannedStep& step) {
                return step.use && request.triedUses.contains(*step.use);
            });
            for (const PlannedStep& step : planned.steps) {
                std::vector<runtime::Argument> arguments =
                    listOf(step.arguments, [&](const auto& one) { return argumentOf(one); });
                if (step.use) {
                    const auto& global = plan_.uses[*step.use].global;
                    task.kernel((serial && !onTrial ? referenceKernels_ : kernels_)[*step.use],
                                {global[0], global[1], global[2]}, std::move(arguments));
                } else if (step.isFetch()) {
                    task.host({}, std::move(arguments));
                } else {
                    task.copy(arguments[0].memory, arguments[1].memory);
                }
            }
            const auto placed = serial ? placements_.end() : placements_.find(graph.size());
            task.on(placed != placements_.end() ? placed->second : planned.devices)
                .user(graph.size() + 1)
                .record(records_.emplace_back(std::make_shared<runtime::Record>()));
            task.policy(onTrial  ? "on_trial"
                        : serial ? "reference"
                                 : planned.policy)
                .variantPolicy(serial ? "first" : planned.variants);
            const std::string& devices = placed != placements_.end() ? placed->second : planned.devices;
            if (kinds
                    .emplace(listOf(planned.steps, [](const PlannedStep& step) { return step.use.value_or(SIZE_MAX); }),
                             devices, planned.policy, planned.variants)
                    .second) {
                oneOfEachKind_.push_back(graph.size());
            }
            graph.add(std::move(task));
        }
        for (std::size_t place = 0; place < plan_.links.order.size(); ++place) {
            const std::size_t task = plan_.links.order[place];
            std::ranges::for_each(plan_.tasks[task].after, [&](std::size_t before) { graph.order(before, task); });
            if (serial && place > 0) {
                graph.order(plan_.links.order[place - 1], task);
            }
        }
        if (serial) {
            core_.policies.add("reference", std::make_shared<Preferring>(hostDeviceId), PolicyKind::Device);
            core_.policies.add("on_trial", std::make_shared<Preferring>(request.triedDevice), PolicyKind::Device);
        }
        return graph;
    }

    /// It takes the device, or one of its parts, wherever that can run the task.
    class Preferring : public policy::DevicePolicy {
    public:
        explicit Preferring(std::string device) : device_(std::move(device)) {}

    private:
        policy::DeviceChoice choose(const policy::Situation& situation) override {
            std::vector<std::size_t> devices = situation.candidates();
            std::erase_if(devices, [&](std::size_t device) {
                return DeviceId::parse(situation.device(device).id).whole() != device_;
            });
            return {devices, device_ + " goes first"};
        }

        std::string device_;
    };

    /// A task's own action is the first with its number. Its steps and copies come later. True if the event ends
    /// a task.
    bool post(const profiling::Event& event) {
        if (event.user == 0) {
            return false;
        }
        std::atomic<TaskStatus>& status = board_.tasks()[event.user - 1];
        std::uint64_t& action = actions_[event.user - 1];
        if (status.load().state == 0) {
            action = event.action;
        }
        if (action == event.action) {
            status = {static_cast<std::uint8_t>(event.state), static_cast<std::uint8_t>(event.device)};
        }
        return action == event.action &&
               (event.state & (profiling::Completed | profiling::Failed | profiling::Killed)) != 0;
    }

    std::string submitAndWait(const runtime::Graph& graph) {
        tasks::Scheduler& scheduler = core_.scheduler();
        const RunBoard::Head& head = board_.head();
        bool paused = head.paused;
        scheduler.setPaused(paused);
        profiling::Action submitting(&core_.machine->profiler,
                                     {.operation = profiling::Operation::Annotation, .name = "plan and submit"});
        submitting.enter(profiling::Executing);
        core_.submit(graph);
        submitting.enter(profiling::Completed);
        auto waiting = std::async(std::launch::async, [&] { return scheduler.waitForAll(); });
        while (waiting.wait_for(20ms) != std::future_status::ready) {
            if (head.cancelled) {
                scheduler.cancelAll();
            } else if (head.paused != paused) {
                scheduler.setPaused(paused = !paused);
            }
        }
        scheduler.setPaused(false);
        return waiting.get();
    }

    void collect(GraphRun& run) const {
        const std::int64_t start = run.events.startAtZero();
        run.tasks.reserve(records_.size());
        for (const auto& record : records_) {
            runtime::Record& task = run.tasks.emplace_back(std::move(*record));
            for (std::int64_t* time : {&task.ready, &task.taken, &task.started, &task.ended}) {
                *time = std::max<std::int64_t>(*time - start, 0);
            }
            run.makespan = std::max(run.makespan, Nanoseconds(task.ended));
            run.bytesMoved += task.bytesMoved;
        }
    }

    GraphPlan plan_;
    RunBoard board_;
    tasks::Core core_;
    std::vector<tasks::VariantExecutable*> executables_; ///< The kernels own them.
    std::vector<runtime::Kernel> kernels_;
    std::vector<runtime::Kernel> referenceKernels_;
    GraphData data_;
    std::map<std::size_t, std::string> placements_; ///< By task, the part that a plan gives it.
    runtime::Graph graph_; ///< That of the latest request. Those that are not serial all have the same.
    bool graphIsSerial_ = false;
    /// Tasks of one kind have the same kernels, devices and policies.
    std::vector<std::size_t> oneOfEachKind_;
    std::vector<std::shared_ptr<runtime::Record>> records_;
    std::vector<std::uint64_t> actions_ = std::vector<std::uint64_t>(plan_.tasks.size());
};

} // namespace

void addGraphService(Services& services) {
    services.host<GraphService, LoadGraph, AreTimesLearnt, RunGraph>();
    services.on<TryPlugin>([](const TryPlugin& request) {
        loadPolicy(request.plugin, parametersIn(request.plugin.name, request.plugin), {});
    });
}

} // namespace tutti
