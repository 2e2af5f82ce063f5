// The states of tasks until an executor takes them and after it has run them.
#include "runtime/scheduling/scheduler.h"

#include "core/lists.h"
#include "runtime/streams/device_streams.h"

namespace tutti::tasks {

using namespace profiling;

std::string Scheduler::titleOf(const Node& node) {
    return node.job ? fmt::format("'{}'", node.job->task->title())
                    : fmt::format("number {}", NodeTable::serialOf(node.id));
}

Scheduler::Scheduler(Machine& machine, std::function<void(const std::string&)> failed)
    : machine_(machine), failed_(std::move(failed)), mementos_(mementos) {
    for (const auto& context : machine.contexts) {
        DeviceExecutors& own = executorsByDevice_.emplace_back();
        ordered_ |= context->isHost() ? 0 : maskOf(context->index);
        for (std::uint32_t number = 0; number < context->executors; ++number, ++executors_, ++sleepers_) {
            own.executors.emplace_back(*context, number);
        }
        if (context->streams) {
            context->streams->collector().listen(
                [this, device = context->index](std::span<EnqueuedTask> tasks) { collect(device, tasks); });
        }
    }
}

Scheduler::~Scheduler() {
    setPaused(false);
    waitUntilQuiet();
    cancelAll();
    {
        const Guard guard(*this);
        closing_ = true;
        if (unheard_ && !firstFailure_.empty()) {
            std::fprintf(stderr, "tutti: error: %s\n", firstFailure_.c_str());
        }
    }
    for (DeviceExecutors& own : executorsByDevice_) {
        for (Executor& executor : own.executors) {
            executor.woken.notify_one();
            if (executor.thread.joinable()) {
                executor.thread.join();
            }
        }
    }
    for (const auto& context : machine_.contexts) {
        if (context->streams) {
            context->streams->collector().stop();
        }
    }
}

void Scheduler::reserve(std::span<TaskId> ids) {
    const Guard guard(*this, true);
    std::ranges::generate(ids, [this] { return nodes_.add().id; });
}

void Scheduler::discard(TaskId id, const std::string& cause) {
    const Guard guard(*this);
    Node* const node = nodes_.find(id);
    if (node == nullptr || node->state != Node::unsubmitted) {
        return;
    }
    if (node->successors.all().empty() && cause.empty()) {
        nodes_.remove(*node);
        return;
    }
    conclude(*node, cause.empty() ? Fault{Killed} : Fault{Failed, std::make_shared<std::string>(cause)});
    settle();
}

TaskId Scheduler::submit(Submission& submission) {
    const bool isBrief = submission.job && submission.hold == Hold::No && submission.job->isBrief();
    Guard guard(*this, !submission.job);
    if (unfinished_ >= window_ && submission.paced) {
        pace(guard);
    }
    Node* const found = submission.id != TaskId() ? nodes_.find(submission.id) : &nodes_.add(submission.earlierIds);
    if (found == nullptr || found->state != Node::unsubmitted) {
        throw Error::badInput("the task has been submitted already");
    }
    Node& node = *found;
    const TaskId id = node.id;
    const bool needed = !node.successors.all().empty();
    node.job = std::move(submission.job);
    if (needed || contains(submission.after, id)) {
        refuseCycle(node, submission.after);
    }
    node.function = submission.function;
    node.argument = submission.argument;
    node.placer = submission.placer;
    node.devices = submission.devices;
    node.priority = submission.priority;
    node.hold = needed && submission.hold == Hold::UntilNeeded ? Hold::No : submission.hold;
    node.state = node.hold != Hold::No ? OnHold : PendingInputs;
    ++unfinished_;
    node.isBrief = isBrief;
    brief_ += isBrief ? 1 : 0;

    Job* const job = node.job.get();
    if (job != nullptr && job->event.action != 0) {
        if (node.action == 0) {
            node.action = job->event.action;
        }
        job->event.action = node.action;
    }
    awaitedActions_.clear();
    ++node.waitingFor; // Releasing a predecessor must not start it before it has all its edges.
    for (const TaskId earlier : submission.after) {
        follow(node, earlier, true);
    }
    if (job != nullptr && job->prefetch != TaskId()) {
        follow(node, job->prefetch, false);
    }
    if (job != nullptr && !job->ordersWhenReady) {
        followUsers(node, true);
    }
    if (job != nullptr) {
        if (job->task->record) {
            *job->task->record = {};
        }
        std::ranges::sort(awaitedActions_);
        awaitedActions_.erase(std::unique(awaitedActions_.begin(), awaitedActions_.end()), awaitedActions_.end());
        job->announce(static_cast<State>(node.state), awaitedActions_);
    }
    for (const TaskId earlier : submission.after) {
        if (Node* before = nodes_.find(earlier); before != nullptr && before->hold == Hold::UntilNeeded) {
            if ((before->devices & node.devices) != 0) {
                before->devices &= node.devices;
            }
            unhold(*before);
        }
    }
    --node.waitingFor;
    if (inherited_) {
        conclude(node, {Killed, std::exchange(inherited_, {})->cause});
    } else if (node.waitingFor == 0 && node.hold == Hold::No) {
        advance(node);
    } else {
        considerAhead(node);
    }
    if (!ended_.empty()) {
        settle();
    }
    return id;
}

void Scheduler::advance(Node& node) {
    if (node.isJoin) {
        conclude(node, {Completed});
        return;
    }
    if (node.job && node.job->ordersWhenReady) {
        orderByMemory(node);
        if (node.waitingFor > 0) {
            considerAhead(node);
            return;
        }
    }
    if ((node.hasLead && leadOf(node).placed) || place(node)) {
        offer(node);
    }
}

bool Scheduler::place(Node& node) {
    try {
        node.devices =
            node.placer->place(TaskSituation(machine_, *this, node.job.get(), node.devices, node.predecessorDevices));
        return true;
    } catch (const Error& error) {
        fail(node, titleOf(node), error.cause());
        return false;
    }
}

void Scheduler::offer(Node& node) {
    Job* const job = node.job.get();
    node.state = Schedulable;
    ++active_;
    DeviceMask firstExecutorOnly = 0;
    if (job != nullptr) {
        executorsByDevice_[job->charge.first].backlog += job->charge.second;
        firstExecutorOnly = job->firstExecutorOnly & node.devices;
        job->event.device =
            std::has_single_bit(node.devices) ? machine_.contexts[firstOf(node.devices)]->profiled : host;
        if (!job->placedAhead) {
            job->announce(Schedulable);
        }
    } else {
        firstExecutorOnly = node.devices & ordered_;
    }
    node.queue = ready_.push(node.id, node.devices, firstExecutorOnly, node.priority);
    wakeFor(ready_.queues()[node.queue]);
    if (job != nullptr || watchers_ > 0) {
        hurry();
    }
}

void Scheduler::fail(Node& node, const std::string& title, const std::string& error) {
    conclude(node, {Failed, std::make_shared<std::string>(fmt::format("task {} failed: {}", title, error))});
}

void Scheduler::conclude(Node& node, const Fault& fault) {
    if (node.state == Schedulable) {
        ready_.withdraw(node.queue);
        if (node.job) {
            executorsByDevice_[node.job->charge.first].backlog -= node.job->charge.second;
        }
    }
    active_ -= (node.state & (Schedulable | Executing | Suspended)) != 0 ? 1 : 0;
    unfinished_ -= node.state != Node::unsubmitted && !node.isJoin ? 1 : 0;
    brief_ -= std::exchange(node.isBrief, false) ? 1 : 0;
    if ((node.state & (Executing | Suspended)) == 0) {
        node.devices = node.isJoin ? node.predecessorDevices : 0;
    }
    node.state = fault.state;
    node.hold = Hold::No;
    for (std::size_t earlier = 0; fault.state != Completed && earlier <= node.earlierIds; ++earlier) {
        faults_[NodeTable::idBefore(node.id, earlier)] = fault;
    }
    if (fault.state == Failed) {
        if (firstFailure_.empty()) {
            firstFailure_ = *fault.cause;
        }
        unheard_ = !failed_;
        if (failed_) {
            failed_(*fault.cause);
        }
    }
    if (node.job) {
        if (Node* const prefetch = nodes_.find(node.job->prefetch); prefetch != nullptr && !prefetch->ended()) {
            stop(*prefetch);
        }
        node.job->announce(fault.state, {},
                           fault.cause && node.job->ownError.empty() ? *fault.cause : node.job->ownError);
        spent_.push_back(std::move(node.job));
    }
    node.unsettled = true;
    ended_.push_back(&node);
    awake_ = awake_ || node.watched;
}

// A task that is killed while it waits keeps its node until its own predecessors have ended. Until then, those that
// only must not overtake it could still overtake them.
void Scheduler::settle() {
    for (std::size_t next = 0; next < ended_.size(); ++next) { // NOLINT(modernize-loop-convert): the list grows.
        Node& node = *ended_[next];
        node.unsettled = false;
        for (const Edges::Edge edge : node.state != Completed ? node.successors.all() : std::span<Edges::Edge>()) {
            Node& successor = nodes_.at(edge.slot);
            if (!edge.needsResult || successor.ended()) {
                continue;
            }
            if ((successor.state & (Executing | Suspended)) != 0) { // It has run ahead.
                stop(successor, faults_.at(node.id).cause);
            } else {
                conclude(successor, {Killed, faults_.at(node.id).cause});
            }
        }
        if (node.waitingFor > 0) {
            continue;
        }
        const bool wasEnqueued = isEnqueued(node);
        for (const Edges::Edge edge : node.successors.all()) {
            Node& successor = nodes_.at(edge.slot);
            if (wasEnqueued) {
                --leadOf(successor).enqueuedPredecessors;
            }
            successor.predecessorDevices |= node.devices;
            if (node.isJoin || successor.isJoin) {
                passActionOn(node, successor);
            }
            if (--successor.waitingFor > 0 || successor.hold != Hold::No) {
                considerAhead(successor);
                continue;
            }
            if (!successor.ended()) {
                if (successor.state == PendingInputs) { // Otherwise it has run ahead.
                    advance(successor);
                }
            } else if (!std::exchange(successor.unsettled, true)) {
                ended_.push_back(&successor);
            }
        }
        mementos_[NodeTable::serialOf(node.id) % mementos] = {node.id, node.action, node.devices};
        nodes_.remove(node);
    }
    ended_.clear();
    if (watchers_ > 0 &&
        (std::exchange(awake_, false) || active_ == 0 || (pacers_ > 0 && unfinished_ == window_ / 2))) {
        notify();
    }
}

void Scheduler::notify() {
    signals_.fetch_add(1, std::memory_order_relaxed);
    changed_.notify_all();
}

void Scheduler::unhold(Node& node) {
    node.hold = Hold::No;
    node.state = PendingInputs;
    if (node.job) {
        node.job->announce(PendingInputs);
    }
    if (node.waitingFor == 0) {
        advance(node);
    } else {
        considerAhead(node);
    }
}

void Scheduler::release(TaskId id) {
    const Guard guard(*this);
    if (Node* node = nodes_.find(id); node != nullptr && node->hold != Hold::No) {
        unhold(*node);
        settle();
    }
}

void Scheduler::stop(Node& node, const std::shared_ptr<const std::string>& cause) {
    if ((node.state & (Executing | Suspended)) != 0) {
        if (cause) {
            leadOf(node).cause = cause;
        }
        node.cancelled = true;
        notify();
    } else if (node.state != Node::unsubmitted && !node.ended() && !node.isJoin) {
        conclude(node, {Killed});
    }
}

void Scheduler::cancel(TaskId id) {
    const Guard guard(*this);
    if (Node* node = nodes_.find(id)) {
        stop(*node);
        settle();
    }
}

void Scheduler::cancelAll() {
    const Guard guard(*this);
    for (std::uint32_t slot = 0; slot < nodes_.slotCount(); ++slot) {
        stop(nodes_.at(slot));
    }
    settle();
}

void Scheduler::setPaused(bool paused) {
    const Guard guard(*this);
    paused_ = paused;
    wakeForAll();
    notify();
}

std::size_t Scheduler::queueLength(std::size_t device) const {
    return ready_.waitingFor(device) + executorsByDevice_[device].busy();
}

} // namespace tutti::tasks
