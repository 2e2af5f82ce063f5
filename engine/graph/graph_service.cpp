#include "graph/graph_service.h"

#include "core/packed_json.h"
#include "device/backends.h"
#include "graph/comparison.h"
#include "graph/graph_data.h"
#include "graph/graph_loading.h"
#include "graph/graph_worker.h"
#include "graph/run_board.h"
#include "runtime/policies/learning.h"

#include <future>
#include <set>

namespace tutti {
namespace {

using namespace std::chrono_literals;

GraphPlan planFrom(const Json& request) {
    std::vector<Setting> settings;
    for (const Json& setting : request.at("settings")) {
        settings.push_back({setting.at(0), setting.at(1)});
    }
    return GraphPlan::of(
        Project::parse(std::string(bytesIn(request.at("text"))), request.at("file").get<std::string>()), settings);
}

std::vector<DeviceInfo> devicesFrom(const Json& request) {
    std::vector<DeviceInfo> devices;
    std::ranges::transform(request.at("devices"), std::back_inserter(devices), deviceInfoFromJson);
    return devices;
}

class GraphService {
public:
    explicit GraphService(const Json& request)
        : plan_(planFrom(request)), board_(plan_.tasks.size(), request.at("board")),
          core_(devicesFrom(request), {.cpuWorkers = request.at("cpu_workers"),
                                       .memoryLimit = request.at("memory_limit"),
                                       .history = request.at("history").get<std::string>()}),
          kernels_(loadGraphKernels(plan_, request.at("kernels"), core_)), data_(plan_, core_) {
        for (const AppliedPlan::Part& part : request.at("plan").is_null()
                                                 ? std::vector<AppliedPlan::Part>()
                                                 : appliedPlanFromJson(request["plan"]).parts) {
            std::ranges::for_each(part.tasks, [&](std::size_t task) { placements_[task] = part.device; });
        }
        Connections connections;
        for (const auto& context : core_.machine->contexts) {
            if (context->info.isRemote()) {
                context->adopt(openRemoteForGraph(plan_, request.at("kernels"), context->info, connections));
            }
        }
        const Json& defaults = request.at("reference_kernels");
        referenceKernels_ = defaults.is_null() ? kernels_ : loadGraphKernels(plan_, defaults, core_);
        for (const Json& plugin : request.at("plugins")) {
            core_.policies.add(pluginFromJson(plugin));
        }
        core_.policies.watch = [&head = board_.head()](const char* name) {
            if (*name != '\0') {
                *fmt::format_to_n(head.policy.data(), head.policy.size() - 1, "{}", name).out = '\0';
            }
            ++head.decisions;
        };
    }

    /// Whether every kernel that `heft` may place has been timed on each device that it could choose.
    Json learnt(const Json& request) {
        const runtime::Graph graph = graphFor(request);
        for (const runtime::Task& task : tasks::Inside::tasks(graph)) {
            const tasks::Submission submission = core_.prepare(task);
            if (submission.placer->plans() && !std::has_single_bit(submission.devices) &&
                !tasks::isLearnt(*submission.job)) {
                return {{"learnt", false}};
            }
        }
        return {{"learnt", true}};
    }

    Json run(const Json& request) {
        const runtime::Graph graph = graphFor(request);
        for (const runtime::Task& task : tasks::Inside::tasks(graph)) { // Loads the code, before the clock starts.
            core_.prepare(task);
        }
        data_.reset();
        std::ranges::for_each(board_.tasks(), [](auto& status) { status = TaskStatus(); });
        GraphRun run;
        {
            std::mutex mutex;
            const profiling::Subscription listener = core_.machine->profiler.subscribe({}, [&](const profiling::Event&
                                                                                                   event) {
                post(event);
                RunEvent kept{event, event.name, std::string(event.details), {event.after.begin(), event.after.end()}};
                const std::scoped_lock lock(mutex);
                run.events.push_back(std::move(kept));
            });
            run.complaint = submitAndWait(graph);
        }
        collect(run, run.events.front().event.time);
        if (run.succeeded() && request.at("serial") && !request.at("check")) {
            data_.adoptAsReference();
        } else if (run.succeeded() && plan_.verifies() && request.at("check")) {
            run.complaint = data_.check().value_or("");
            if (!run.complaint.empty() || data_.flaw().empty()) {
                run.verified = run.complaint.empty();
            }
            run.against = plan_.verifiesAgainst();
        }
        const auto problem = core_.machine->history.save();
        const std::string whole = request.at("check") ? packJson(toJson(run)) : ""; // Nobody looks at an untimed run.
        run.events.clear();
        return {{"history", problem ? problem->cause() : ""},
                {"run", toJson(run)},
                {"whole_run", binaryJson(whole)},
                {"flaw", request.at("check") ? data_.flaw() : ""}};
    }

private:
    runtime::Argument argumentOf(const PlannedArgument& argument, bool onTrial) const {
        using Kind = runtime::Argument::Kind;
        if (argument.size == 0) {
            return {argument.access == Access::Local ? Kind::Local : Kind::Struct,
                    argument.value.size(),
                    {reinterpret_cast<const char*>(argument.value.data()), argument.value.size()}};
        }
        // A device may still hold an earlier run's right answer, so a kernel on trial has its outputs uploaded.
        return {argument.access == Access::Read                ? Kind::Read
                : argument.access == Access::Write && !onTrial ? Kind::Write
                                                               : Kind::ReadWrite,
                data_.memory(argument.buffer).part(argument.offset, argument.size)};
    }

    /// A serial run takes the tasks one by one, each on the first device that can run it, the host before the others.
    /// A trial is a serial run in which the tasks of one kernel go to its device.
    runtime::Graph graphFor(const Json& request) {
        const bool serial = request.at("serial");
        const std::set<std::size_t> triedUses = request.value("tried_uses", std::set<std::size_t>());
        core_.policies.reset();
        core_.policy = request.at("policy");
        core_.variantPolicy = request.at("variants");
        runtime::Graph graph;
        records_.clear();
        for (const PlannedTask& planned : plan_.tasks) {
            runtime::Task task(planned.name);
            const bool onTrial = std::ranges::any_of(
                planned.steps, [&](const PlannedStep& step) { return step.use && triedUses.contains(*step.use); });
            for (const PlannedStep& step : planned.steps) {
                std::vector<runtime::Argument> arguments;
                std::ranges::transform(step.arguments, std::back_inserter(arguments),
                                       [&](const auto& one) { return argumentOf(one, onTrial); });
                if (step.use) {
                    const auto& global = plan_.uses[*step.use].global;
                    task.kernel((serial && !onTrial ? referenceKernels_ : kernels_)[*step.use],
                                {global[0], global[1], global[2]}, std::move(arguments));
                } else {
                    task.copy(arguments[0].memory, arguments[1].memory);
                }
            }
            const auto placed = serial ? placements_.end() : placements_.find(graph.size());
            task.on(placed != placements_.end() ? placed->second : planned.devices)
                .user(graph.size() + 1)
                .record(records_.emplace_back(std::make_shared<runtime::Record>()));
            graph.add(task.policy(onTrial  ? "on_trial"
                                  : serial ? "reference"
                                           : planned.policy)
                          .variantPolicy(serial ? "first" : planned.variants));
        }
        for (std::size_t place = 0; place < plan_.links.order.size(); ++place) {
            const std::size_t task = plan_.links.order[place];
            std::ranges::for_each(plan_.tasks[task].after, [&](std::size_t before) { graph.order(before, task); });
            if (serial && place > 0) {
                graph.order(plan_.links.order[place - 1], task);
            }
        }
        if (serial) {
            core_.policies.add("reference", std::make_shared<Preferring>("openmp:0"), PolicyKind::Device);
            core_.policies.add("on_trial", std::make_shared<Preferring>(request.value("tried_device", "")),
                               PolicyKind::Device);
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

    /// A task's own action is the first with its number. Its steps and copies come later.
    void post(const profiling::Event& event) {
        if (event.user == 0) {
            return;
        }
        std::atomic<TaskStatus>& status = board_.tasks()[event.user - 1];
        std::uint64_t& action = actions_[event.user - 1];
        action = status.load().state == 0 ? event.action : action;
        if (action == event.action) {
            status = {static_cast<std::uint8_t>(event.state), static_cast<std::uint8_t>(event.device)};
        }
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

    void collect(GraphRun& run, std::int64_t start) const {
        for (const auto& record : records_) {
            runtime::Record& task = run.tasks.emplace_back(*record);
            for (std::int64_t* time : {&task.ready, &task.taken, &task.started, &task.ended}) {
                *time = std::max<std::int64_t>(*time - start, 0);
            }
            run.makespan = std::max(run.makespan, Nanoseconds(task.ended));
            run.bytesMoved += task.bytesMoved;
        }
        std::ranges::for_each(run.events, [start](RunEvent& kept) { kept.event.time -= start; });
    }

    GraphPlan plan_;
    RunBoard board_;
    tasks::Core core_;
    std::vector<runtime::Kernel> kernels_;
    std::vector<runtime::Kernel> referenceKernels_;
    GraphData data_;
    std::map<std::size_t, std::string> placements_; ///< By task, the part that a plan gives it.
    std::vector<std::shared_ptr<runtime::Record>> records_;
    std::vector<std::uint64_t> actions_ = std::vector<std::uint64_t>(plan_.tasks.size());
};

} // namespace

Json answerGraphRequest(const Json& request) {
    static GraphService* server = nullptr; // A worker ends without destroying anything.
    try {
        if (request.at("do") == "try_plugin") {
            const Plugin plugin = pluginFromJson(request.at("plugin"));
            loadPolicy(plugin, parametersIn(plugin.name, plugin), {});
            return Json::object();
        }
        if (request.at("do") == "load_graph") {
            server = new GraphService(request);
            return Json::object();
        }
        return request.at("do") == "learnt" ? server->learnt(request) : server->run(request);
    } catch (const Error& error) {
        return {{"refusal", error.cause()},
                {"bad_input", error.kind() == Error::Kind::BadInput},
                {"where", {error.where().file, error.where().line, error.where().column}}};
    }
}

} // namespace tutti
