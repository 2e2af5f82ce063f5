#include "graph/graph_worker.h"

#include "core/text.h"

#include <fmt/format.h>

namespace tutti {

using namespace std::chrono_literals;

/// A policy's decision takes microseconds.
constexpr Nanoseconds decisionLimit = 5s;

GraphWorker::GraphWorker(const GraphPlan& plan, const std::vector<DeviceInfo>& devices,
                         std::optional<Nanoseconds> limit, const RunControl& control,
                         std::function<void(std::vector<TaskStatus>)> watch)
    : plan_(plan), devices_(devices), limit_(limit), control_(control), watch_(std::move(watch)),
      board_(plan.tasks.size()), worker_(plan.project.folder(), {}, Worker::Purpose::Graphs) {}

Message GraphWorker::exchange(const Message& request, bool runsTasks) {
    control_.checkpoint();
    running_ = runsTasks;
    wasPaused_ = false;
    executing_.clear();
    std::ranges::for_each(board_.tasks(), [](auto& status) { status = TaskStatus(); });
    board_.head().paused = false;
    try {
        return worker_.exchange(request, Nanoseconds::max(), [this](Nanoseconds passed) { tick(passed); });
    } catch (const WorkerLost& lost) {
        crashed_ = true;
        throw Error::failure(
            fmt::format("the run {} {}{}", lost.cause, culprits(), lost.output.empty() ? "" : "\n" + lost.output),
            {plan_.project.file});
    }
}

void GraphWorker::tick(Nanoseconds passed) {
    RunBoard::Head& head = board_.head();
    head.paused = control_.paused();
    wasPaused_ = wasPaused_ || head.paused;
    if (control_.stopToken().stop_requested()) { // A kernel that has begun gets a moment, so that the run has a trace.
        head.cancelled = true;
        sinceStop_ += passed;
        if (sinceStop_ > 1s || !running_) {
            throw Stopped();
        }
    }
    const std::uint64_t decisions = head.decisions;
    deciding_ = {decisions, decisions == deciding_.first && decisions % 2 == 1 ? deciding_.second + passed : 0s};
    if (const Nanoseconds limit = std::min(limit_.value_or(decisionLimit), decisionLimit); deciding_.second > limit) {
        throw Error::failure(fmt::format("policy '{:.64}' has not decided within {}, so the run was ended",
                                         head.policy.data(), formatDuration(limit)),
                             {plan_.project.file});
    }
    if (!running_) {
        return;
    }
    std::vector<TaskStatus> states(board_.tasks().begin(), board_.tasks().end());
    std::map<std::size_t, Nanoseconds> executing;
    for (std::size_t task = 0; task < states.size(); ++task) {
        if (states[task].state != profiling::Executing) {
            continue;
        }
        executing[task] = executing_.contains(task) ? executing_[task] + passed : 0s;
        if (executing[task] > limitOf(task)) {
            throw Error::failure(
                fmt::format("{} has not ended within {}, so the run was ended. If it needs longer, raise its kernel's "
                            "\"timeout\", or give --timeout",
                            nameOf(task), formatDuration(limitOf(task))),
                plan_.tasks[task].where);
        }
    }
    executing_ = std::move(executing);
    watch_(std::move(states));
}

GraphRun GraphWorker::remains(const Error& error) const {
    GraphRun run{.complaint = error.cause()};
    for (const TaskStatus status : board_.tasks()) {
        runtime::Record& task = run.tasks.emplace_back();
        const bool struck = status.state == profiling::Executing || status.state == profiling::Failed;
        task.state = struck                                 ? profiling::Failed
                     : status.state == profiling::Completed ? profiling::Completed
                                                            : profiling::Killed;
        task.error = struck ? error.cause() : "";
        if (task.state != profiling::Killed && status.device - 1U < devices_.size()) {
            task.device = status.device - 1;
        }
    }
    return run;
}

Nanoseconds GraphWorker::limitOf(std::size_t task) const {
    Nanoseconds sum{};
    for (const PlannedStep& step : plan_.tasks[task].steps) {
        sum += step.use ? plan_.kernelOf(*step.use).runLimit : 1min;
    }
    return limit_.value_or(std::max<Nanoseconds>(sum, 1s));
}

std::string GraphWorker::nameOf(std::size_t task) const {
    const std::size_t device = board_.tasks()[task].load().device;
    return fmt::format("task '{}'{}", plan_.tasks[task].name,
                       device - 1 < devices_.size() ? " on " + devices_[device - 1].id : "");
}

std::string GraphWorker::culprits() const {
    std::vector<std::string> running;
    if (board_.head().decisions % 2 == 1) {
        running.push_back(fmt::format("policy '{:.64}'", board_.head().policy.data()));
    }
    for (std::size_t task = 0; task < plan_.tasks.size(); ++task) {
        if (board_.tasks()[task].load().state == profiling::Executing) {
            running.push_back(nameOf(task));
        }
    }
    return running.empty() ? "while no task was running; a kernel may have written outside its buffers earlier"
                           : "in " + abridged(join(running, ", or in "), 600);
}

} // namespace tutti
