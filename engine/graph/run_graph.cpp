#include "graph/run_graph.h"

#include "core/cache.h"
#include "core/compression.h"
#include "core/lists.h"
#include "core/sizes.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/openmp/processor.h"
#include "graph/graph_kernels.h"
#include "graph/graph_worker.h"
#include "graph/run_baseline.h"
#include "graph/story.h"
#include "kernel/passing_failure.h"
#include "project/graph/graph_spec.h"

namespace tutti {
namespace {

using namespace std::chrono_literals;

/// Tasks that launch the same kernels at the same sizes are of one kind.
Nanoseconds criticalPathOf(const GraphPlan& plan, const std::vector<Nanoseconds>& best) {
    const auto kindOf = [&](std::size_t task) {
        std::vector<std::size_t> kind;
        for (const PlannedStep& step : plan.tasks[task].steps) {
            kind.push_back(step.use ? *step.use : GraphPlan::maxKernelUses + step.arguments[0].size);
        }
        return kind;
    };
    std::map<std::vector<std::size_t>, Nanoseconds> kinds;
    for (std::size_t task = 0; task < best.size(); ++task) {
        Nanoseconds& time = kinds.try_emplace(kindOf(task), best[task]).first->second;
        time = std::min(time, best[task]);
    }
    std::vector<Nanoseconds> ends(plan.links.nodeOrder.size() + 1);
    for (const std::size_t node : plan.links.nodeOrder) {
        for (const std::size_t before : plan.links.predecessors[node]) {
            ends[node] = std::max(ends[node], ends[before]);
        }
        const Nanoseconds time = plan.links.isJoin(node) ? 0s : kinds.at(kindOf(node));
        ends[node] += time == Nanoseconds::max() ? 0s : time;
    }
    return std::ranges::max(ends);
}

void checkHostMemory(const GraphPlan& plan) {
    double needed = 0;
    for (const PlannedBuffer& buffer : plan.buffers) {
        needed += static_cast<double>(buffer.spec.bytes()) * (buffer.written ? 3 : 1);
    }
    const auto memory = hostMemoryBytes();
    if (needed > static_cast<double>(memory)) {
        throw Error::badInput(
            fmt::format(
                "the buffers, with the copies that restore and verify them, need {:.1f} GB, and this machine has {}",
                needed / 1e9, formatBytes(memory)),
            {plan.project.file});
    }
}

bool runsAhead(const DeviceInfo& device) {
    return capabilitiesOf(device).runsAhead;
}

/// One of a policy's runs. Only one of them is shown in the end, so each is packed until then.
struct KeptRun {
    GraphRun outcome; ///< If it succeeded, without its tasks and events.
    std::string packed;
    bool isCompressed = false;

    bool succeeded() const { return outcome.succeeded(); }
    Nanoseconds makespan() const { return outcome.makespan; }
    GraphRun whole() && {
        return packed.empty() ? std::move(outcome)
                              : decode<GraphRun>(isCompressed ? uncompressed(packed) : std::move(packed));
    }
};

class Runner {
public:
    Runner(const GraphPlan& plan, const RunRequest& request, const RunControl& control, const RunListener& listener)
        : plan_(plan), request_(request), control_(control), listener_(listener),
          policies_(resolvePolicies(plan, request, listener)), best_(plan.tasks.size(), Nanoseconds::max()) {}

    GraphComparison run() {
        load(std::nullopt);
        try {
            prepare();
            for (std::size_t round = 1; round <= request_.repeats; ++round) {
                for (const std::string& policy : policies_.policies) {
                    const std::string phase = request_.repeats > 1
                                                  ? fmt::format("{}, run {} of {}", policy, round, request_.repeats)
                                                  : "Running under " + policy;
                    attempt(policy, [&] { runs_[policy].push_back(once(policy, phase)); });
                    throwIfStopped(control_.stopToken());
                }
            }
        } catch (const Stopped&) {
            result_.stopped = true;
        }
        for (const std::string& policy : policies_.policies) {
            if (!runs_[policy].empty()) {
                result_.policies.push_back(summaryOf(policy, runs_[policy]));
            }
        }
        if (result_.policies.empty()) {
            throw Stopped();
        }
        result_.criticalPath = criticalPathOf(plan_, best_);
        for (PolicyRuns& runs : result_.policies) {
            describeLaunches(runs.shown, plan_, result_.choices);
        }
        return std::move(result_);
    }

    std::optional<std::string> faultWith(const KernelTrial& trial) {
        try {
            load(trial);
        } catch (const UnfitForGraph& unfit) {
            return unfit.reason;
        }
        startWorker();
        runReference();
        RunGraph request = requestFor(RunGraph::Purpose::Trial);
        request.triedDevice = trial.device;
        for (std::size_t use = 0; use < plan_.uses.size(); ++use) {
            if (trial.covers(plan_, use)) {
                request.triedUses.insert(use);
            }
        }
        for (int runs = 0; runs < 2; ++runs) { // A kernel may work only on its first call.
            GraphRun run;
            try {
                run = ask(request, "Checking").outcome;
            } catch (const Error& error) { // It crashed, or did not end.
                if (error.kind() == Error::Kind::BadInput) {
                    throw;
                }
                run.complaint = error.cause();
            }
            throwIfStopped(control_.stopToken());
            if (tellsOfPassingFailure(run.complaint)) {
                throw Error::failure(run.complaint, {plan_.project.file});
            }
            if (!run.complaint.empty()) {
                return run.complaint;
            }
        }
        if (!flaw_.empty()) {
            throw Error::badInput("the graph's right answers cannot judge its kernels: " + flaw_, {plan_.project.file});
        }
        return std::nullopt;
    }

private:
    void tell(const std::string& phase, std::size_t done = 0, std::size_t total = 0,
              std::vector<TaskStatus> tasks = {}) const {
        RunProgress progress{phase, done, total, {}, std::move(tasks)};
        std::ranges::transform(result_.devices, std::back_inserter(progress.devices), &DeviceInfo::id);
        listener_.progress(progress);
    }

    void load(const std::optional<KernelTrial>& trial) {
        tell("Finding devices");
        HostWorkspaces hosts;
        result_.devices = devicesForGraph(plan_, request_.devices, policies_.policies, hosts, listener_.warning,
                                          control_.stopToken());
        checkHostMemory(plan_);
        result_.options = fmt::format("{} {} {}", policies_.variants, request_.cpuWorkers, request_.memoryLimit);
        if (request_.plan) {
            result_.plan =
                AppliedPlan::of(plan_, *request_.plan, result_.devices, listener_.warning, control_.stopToken());
        }
        const auto compile = [&](bool tuned, const std::optional<KernelTrial>& tried,
                                 const std::function<void(const Warning&)>& warn) {
            return compileGraphKernels(
                plan_, result_.devices, hosts, tuned, tried, request_.onlyVariants, control_,
                [this](std::size_t done, std::size_t total) { tell("Compiling", done, total); }, warn);
        };
        kernels_ = compile(!request_.untuned, trial, listener_.warning);
        result_.choices = std::move(kernels_.choices);
        // The reference runs untuned, or a wrong winner would agree with itself.
        if (plan_.project.graph->serialReference && (trial || result_.tunedKernels() > 0)) {
            referenceKernels_ = compile(false, std::nullopt, [](const Warning&) {});
        }
    }

    void startWorker(std::optional<std::size_t> queues = std::nullopt) {
        hasReference_ = false;
        tell("Filling the buffers");
        worker_.emplace(plan_, result_.devices, request_.timeout, control_, [this](std::vector<TaskStatus> tasks) {
            const auto ended = std::ranges::count_if(tasks, [](TaskStatus task) {
                return (task.state & (profiling::Completed | profiling::Failed | profiling::Killed)) != 0;
            });
            tell(phase_, ended, plan_.tasks.size(), std::move(tasks));
        });
        worker_->ask(
            LoadGraph{.file = absolute(plan_.project.file),
                      .text = plan_.project.text,
                      .settings = request_.settings,
                      .board = worker_->board(),
                      .devices = result_.devices,
                      .code = kernels_.code,
                      .referenceCode = referenceKernels_ ? std::optional(referenceKernels_->code) : std::nullopt,
                      .plan = result_.plan,
                      .plugins = policies_.plugins,
                      .cpuWorkers = request_.cpuWorkers,
                      .memoryLimit = request_.memoryLimit,
                      .history = historyFile(),
                      .queues = queues});
    }

    Path historyFile() const { return absolute(request_.history.value_or(cacheFolder() / "history.sqlite")); }

    RunGraph requestFor(RunGraph::Purpose purpose, const std::string& policy = "ftf") const {
        return {purpose, policy, policies_.variants};
    }

    /// Does the work unless a run of the policy has gone wrong. If the worker is lost, that is the policy's last run.
    void attempt(const std::string& policy, const std::function<void()>& work) {
        if (!runs_[policy].empty() && !runs_[policy].back().succeeded()) {
            return;
        }
        if (!worker_) {
            startWorker();
        }
        try {
            work();
        } catch (const Error& error) {
            if (error.kind() == Error::Kind::BadInput) {
                throw Error::badInput((policies_.policies.size() > 1 ? "under " + policy + ", " : "") + error.cause(),
                                      error.where());
            }
            runs_[policy].push_back({worker_->remains(error)});
            const bool crashed = worker_->hasCrashed();
            worker_.reset();
            // A task may crash on a stream before it is seen to begin.
            if (crashed && std::ranges::any_of(result_.devices, runsAhead)) {
                findCulprit(policy);
            }
            return;
        }
        if (!runs_[policy].empty() && failedOnStreams(runs_[policy].back().outcome)) {
            worker_.reset(); // A fault spoils a GPU for the whole process.
            if (runs_[policy].back().outcome.complaint.find(tasks::sharedFaultPhrase) != std::string::npos) {
                findCulprit(policy);
            }
        }
    }

    bool failedOnStreams(const GraphRun& run) const {
        return std::ranges::any_of(run.tasks, [this](const runtime::Record& task) {
            return task.state == profiling::Failed && task.device && runsAhead(result_.devices[*task.device]);
        });
    }

    /// Several tasks were on a device when it faulted. If a run in which each is alone fails too, that one is shown.
    void findCulprit(const std::string& policy) {
        startWorker(0);
        try {
            KeptRun run = ask(requestFor(RunGraph::Purpose::Checked, policy), "Finding the task that faulted");
            if (run.outcome.countIn(profiling::Failed) > 0) {
                runs_[policy].back() = std::move(run);
            }
        } catch (const Error& error) {
            runs_[policy].back() = {worker_->remains(error)};
        }
        worker_.reset();
    }

    bool isLearnt(const std::string& policy) {
        return worker_->ask(AreTimesLearnt{requestFor(RunGraph::Purpose::Checked, policy)});
    }

    /// The untimed runs.
    void prepare() {
        for (const std::string& policy : policies_.policies) { // This refuses what cannot run, before anything has.
            attempt(policy, [&] { isLearnt(policy); });
        }
        const Stopwatch learning;
        warm_ = request_.repeats > 1 || policies_.policies.size() > 1;
        for (const std::string& policy : policies_.policies) {
            attempt(policy, [&] {
                // A kernel that the graph launches once needs a run for each try on each device.
                std::size_t left = (tasks::Samples::enough + 1) * result_.devices.size();
                for (; left > 0 && learning.elapsed() < 30s && !isLearnt(policy); --left) {
                    ++result_.learningRuns;
                    if (!untimed(requestFor(RunGraph::Purpose::Untimed, policy), "Learning the kernels' times")
                             .succeeded()) {
                        break;
                    }
                }
                if (warm_) {
                    untimed(requestFor(RunGraph::Purpose::Untimed, policy), "Warming up");
                }
            });
        }
    }

    void runReference() {
        if (plan_.project.graph->serialReference && !std::exchange(hasReference_, true)) {
            if (const GraphRun run = untimed(requestFor(RunGraph::Purpose::Reference), "Running the reference");
                !run.succeeded()) {
                throw Error::failure(fmt::format("the serial reference {}: {}",
                                                 run.finished() ? "is wrong" : "did not finish", run.complaint),
                                     {plan_.project.file});
            }
        }
    }

    GraphRun untimed(const RunGraph& request, const std::string& phase) {
        GraphRun run = ask(request, phase).outcome;
        worker_->takeOutput();
        throwIfStopped(control_.stopToken());
        return run;
    }

    KeptRun once(const std::string& policy, const std::string& phase) {
        runReference();
        RunGraph request = requestFor(RunGraph::Purpose::Checked, policy);
        request.compresses = request_.repeats * policies_.policies.size() > 1;
        // Starting threads, and far more so allocating on the devices, would be a large part of a shorter time.
        const bool onlyHost = std::ranges::all_of(result_.devices, tasks::computesOnHost);
        request.keptFrom = std::exchange(warm_, true) ? 0ms : onlyHost ? 50ms : 1000ms;
        KeptRun run = ask(request, phase);
        while (worker_->wasPaused() && run.succeeded() && request_.repeats * policies_.policies.size() > 1) {
            run = ask(request, phase);
        }
        if (run.succeeded() && run.makespan() < std::exchange(request.keptFrom, 0ms)) {
            worker_->takeOutput();
            run = ask(request, phase);
        }
        if (worker_->wasPaused() && run.outcome.finished()) {
            listener_.warning({{plan_.project.file}, "the run was paused, and its makespan includes the pause"});
        }
        if (const std::string printed = worker_->takeOutput(); !printed.empty()) {
            listener_.printed(printed);
        }
        return run;
    }

    KeptRun ask(const RunGraph& request, const std::string& phase) {
        tell(phase_ = phase, 0, plan_.tasks.size());
        auto [run, packed, times, flaw, problem] = worker_->ask(request);
        if (!problem.empty() && !std::exchange(historyWarned_, true)) {
            listener_.warning({{historyFile()}, "the kernels' times are not kept: " + problem});
        }
        if (!flaw.empty() && std::exchange(flaw_, flaw) != flaw) {
            listener_.warning({Location{plan_.project.file}, unverifiedBecause(flaw)});
        }
        for (std::size_t task = 0; task < best_.size(); ++task) {
            best_[task] = std::min(best_[task], Nanoseconds(times.at(task)));
        }
        return {std::move(run), std::move(packed), request.compresses};
    }

    /// A run that was cut short by a stop counts only if it is all there is.
    static PolicyRuns summaryOf(const std::string& policy, std::vector<KeptRun>& runs) {
        if (runs.size() > 1 && !runs.back().succeeded() && runs.back().outcome.complaint.empty()) {
            runs.pop_back();
        }
        PolicyRuns summary{policy};
        std::ranges::transform(runs, std::back_inserter(summary.makespans), &KeptRun::makespan);
        if (runs.back().succeeded()) {
            std::ranges::sort(runs, {}, &KeptRun::makespan);
            runs.resize((runs.size() + 1) / 2);
        }
        summary.shown = std::move(runs.back()).whole();
        runs.clear();
        return summary;
    }

    const GraphPlan& plan_;
    const RunRequest& request_;
    const RunControl& control_;
    const RunListener& listener_;
    RunPolicies policies_;
    GraphComparison result_;
    GraphKernels kernels_;
    std::optional<GraphKernels> referenceKernels_; ///< Unless they are the same.
    std::map<std::string, std::vector<KeptRun>> runs_;
    std::optional<GraphWorker> worker_;
    bool hasReference_ = false;
    std::string phase_;
    std::vector<Nanoseconds> best_; ///< Each task's shortest time.
    bool warm_ = false;
    bool historyWarned_ = false;
    std::string flaw_; ///< Of the right answers.
};

} // namespace

GraphComparison runGraph(const GraphPlan& plan, const RunRequest& request, const RunControl& control,
                         const RunListener& listener) {
    GraphComparison comparison = Runner(plan, request, control, listener).run();
    if (!request.onlyVariants.empty()) { // It is itself a baseline.
        return comparison;
    }
    if (plan.project.graph->baseline && comparison.succeeded()) {
        comparison.baseline = runBaseline(plan, request, comparison, control, listener);
    }
    if (request.settings.empty()) {
        keepComparison(plan.project, comparison, !request.untuned || !request.plan);
    }
    return comparison;
}

std::optional<std::string> faultInGraph(const GraphPlan& plan, const std::string& devices, const KernelTrial& trial,
                                        const RunControl& control) {
    const TemporaryFolder scratch; // Its times teach the policies nothing.
    const RunRequest request{.settings = plan.settings,
                             .devices = devices,
                             .policies = {"ftf"},
                             .variants = "first",
                             .history = scratch.path() / "history.sqlite"};
    const RunListener silent;
    return Runner(plan, request, control, silent).faultWith(trial);
}

} // namespace tutti
