// The threads that run tasks, and how they are woken.
//
// A task that is ready has an executor searching for it, unless all that could run it are busy. Each executor that
// takes a task restores that for the rest, so a burst wakes executors one after another, and a chain wakes none.
#include "core/spinning.h"
#include "runtime/scheduling/scheduler.h"

namespace tutti::tasks {

using namespace std::chrono_literals;
using namespace profiling;

void Scheduler::Guard::lock() {
    lockSpinning(lock_, streaming ? 10us : 1us, 100us);
}

void Scheduler::Guard::unlock() {
    if (scheduler_.spent_.empty()) {
        lock_.unlock();
        return;
    }
    const auto spent = std::exchange(scheduler_.spent_, {});
    lock_.unlock();
}

bool Scheduler::onExecutor() const {
    return std::ranges::any_of(executorsByDevice_, [](const DeviceExecutors& own) {
        return std::ranges::any_of(own.executors, [](const Executor& executor) {
            return executor.thread.get_id() == std::this_thread::get_id();
        });
    });
}

void Scheduler::refuseOnExecutor() const {
    const std::scoped_lock lock(mutex_);
    if (onExecutor()) {
        throw Error::badInput("a task cannot wait or fetch; make another task depend on it instead");
    }
}

void Scheduler::setMode(Executor& executor, Executor::Mode mode) {
    DeviceExecutors& own = executorsByDevice_[executor.context.index];
    const auto counterOf = [&](Executor::Mode one) -> std::size_t& {
        return one == Executor::Mode::Searching ? own.searching
               : one == Executor::Mode::Running ? own.running
                                                : sleepers_;
    };
    --counterOf(executor.mode);
    ++counterOf(executor.mode = mode);
}

void Scheduler::hurry() {
    if (spinners_ > 0 && !std::exchange(offered_, true)) {
        offers_.fetch_add(1, std::memory_order_relaxed);
    }
}

void Scheduler::wakeFor(const ReadyQueues::Queue& queue) {
    if (paused_.load(std::memory_order_relaxed)) {
        return;
    }
    for (DeviceMask rest = queue.devices; rest != 0; rest &= rest - 1) {
        DeviceExecutors& own = executorsByDevice_[firstOf(rest)];
        if (own.searching > 0 && (own.isFree() || !queue.isShared()) &&
            (queue.serves(firstOf(rest), 1) || own.executors[0].mode == Executor::Mode::Searching)) {
            if (nappers_ > 0 && &queue != &ready_.queues()[streamQueue_]) {
                std::ranges::for_each(own.executors, [](Executor& executor) { executor.woken.notify_one(); });
            }
            return;
        }
    }
    for (DeviceMask rest = sleepers_ > 0 ? queue.devices : 0; rest != 0; rest &= rest - 1) {
        DeviceExecutors& own = executorsByDevice_[firstOf(rest)];
        for (Executor& executor : own.executors) {
            if (executor.mode == Executor::Mode::Asleep && (own.isFree() || !queue.isShared()) &&
                queue.serves(firstOf(rest), executor.number)) {
                setMode(executor, Executor::Mode::Searching);
                if (!executor.thread.joinable()) {
                    executor.thread = std::thread(&Scheduler::serve, this, std::ref(executor));
                }
                executor.woken.notify_one();
                return;
            }
        }
    }
}

void Scheduler::wakeForAll() {
    for (const ReadyQueues::Queue& queue : ready_.queues()) {
        if (queue.waiting > 0) {
            wakeFor(queue);
        }
    }
}

void Scheduler::serve(Executor& executor) {
    const auto stillWaits = [this](TaskId id) {
        const Node* node = nodes_.find(id);
        return node != nullptr && node->state == Schedulable;
    };
    if (executor.context.isHost() && executor.context.parent) {
        executor.context.device().confine();
    }
    Guard guard(*this);
    for (int spins = 0; !closing_;) {
        if (isOutpaced(executor)) {
            ++nappers_;
            executor.woken.wait_for(guard.held(), 500us);
            --nappers_;
            continue;
        }
        const TaskId id = paused_.load(std::memory_order_relaxed)
                              ? TaskId()
                              : ready_.take(executor.context.index, executor.number,
                                            executorsByDevice_[executor.context.index].isFree(), stillWaits);
        if (id != TaskId()) {
            run(executor, *nodes_.find(id), guard);
            spins = 0;
        } else if (spins++ < 5) {
            spin(guard);
        } else {
            setMode(executor, Executor::Mode::Asleep);
            executor.woken.wait(guard.held(), [&] { return executor.mode != Executor::Mode::Asleep || closing_; });
            spins = 0;
        }
    }
}

// A second executor would only fight the first for the lock. It still counts as searching, and joins in after a nap in
// which the first has slowed down.
bool Scheduler::isOutpaced(Executor& executor) {
    const std::uint64_t others = bareRuns_ - executor.bareRunsSeen;
    if (others < 64) {
        return false;
    }
    const bool fast = executor.sinceSeen.elapsed() < others * 2us;
    executor.bareRunsSeen = bareRuns_;
    executor.sinceSeen.restart();
    const auto needsIt = [&](const ReadyQueues::Queue& queue) {
        return queue.waiting > 0 && queue.serves(executor.context.index, executor.number) &&
               &queue != &ready_.queues()[streamQueue_];
    };
    return fast && sleepers_ + nappers_ + 1 < executors_ && std::ranges::none_of(ready_.queues(), needsIt);
}

// Bare functions do not hurry an executor unless someone waits. That lets a stream of them gather, to be run together.
void Scheduler::spin(Guard& guard) {
    const std::uint64_t seen = offers_.load(std::memory_order_relaxed);
    offered_ = false;
    ++spinners_;
    guard.unlock();
    spinUntil([&] { return offers_.load(std::memory_order_relaxed) != seen; }, 500ns, 25us);
    guard.lock();
    --spinners_;
}

void Scheduler::run(Executor& executor, Node& node, Guard& guard) {
    const DeviceMask offered = std::exchange(node.devices, maskOf(executor.context.index));
    node.state = Executing;
    setMode(executor, Executor::Mode::Running);
    wakeForAll();
    guard.streaming = !node.job;
    if (node.job) {
        runJob(executor, node, offered, guard);
    } else {
        const int device = static_cast<int>(executor.context.index);
        ++bareRuns_;
        ++executor.bareRunsSeen;
        streamQueue_ = node.queue;
        nodes_.prefetchAfter(node, ready_.next(node.queue));
        guard.unlock();
        if (node.function != nullptr) {
            node.function(node.argument, &device);
        }
        guard.lock();
        conclude(node, {node.cancelled.load(std::memory_order_relaxed) ? Killed : Completed});
    }
    setMode(executor, Executor::Mode::Searching);
    settle();
}

void Scheduler::runJob(Executor& executor, Node& node, DeviceMask offered, Guard& guard) {
    const std::size_t device = executor.context.index;
    const auto [charged, charge] = node.job->charge;
    try {
        if (const std::span<const Option> options = node.job->optionsOn(device); !options.empty()) {
            const TaskSituation situation(machine_, *this, node.job.get(), offered, node.predecessorDevices);
            node.job->chosen = options.size() == 1 ? options.data() : &node.job->selector->select(situation, device);
        }
    } catch (const Error& error) {
        executorsByDevice_[charged].backlog -= charge;
        fail(node, fmt::format("'{}'", node.job->task->title()), error.cause());
        return;
    }
    std::unique_ptr<Job> job = std::move(node.job);
    const bool isPrefetch = job->isPrefetch();
    prefetching_ += isPrefetch ? 1 : 0;
    Placement placement{.id = node.id, .context = executor.context, .executor = executor.number};
    if ((job->enqueuesOn & maskOf(device)) != 0) {
        placement.moreFollows = hasMoreFor(node, device);
        if (node.hasLead && leadOf(node).devices == maskOf(device)) {
            placement.after = leadOf(node).order;
        }
    }
    guard.unlock();
    const std::variant<Ending, StreamOrder> outcome =
        execute(job, placement, [&](const std::function<void()>& suspended) { return pass(node, suspended); });
    if (const auto* order = std::get_if<StreamOrder>(&outcome)) {
        guard.lock();
        ++executorsByDevice_[device].enqueued;
        setMode(executor, Executor::Mode::Searching); // It can take the successors itself.
        if (Node* const enqueued = nodes_.find(placement.id);
            enqueued != nullptr && !enqueued->ended() && !enqueued->cancelled) {
            Lead& lead = leadOf(*enqueued);
            lead.order = *order;
            lead.devices = maskOf(device);
            noteEnqueued(*enqueued);
        }
        return;
    }
    const auto& ending = std::get<Ending>(outcome);
    const std::string title =
        ending.state == Failed ? fmt::format("'{}' on {}", job->task->title(), executor.context.info.id) : "";
    job.reset();
    guard.lock();
    executorsByDevice_[charged].backlog -= charge;
    if (isPrefetch && --prefetching_ == 0) {
        awake_ = true;
    }
    if (ending.state == Failed) {
        fail(node, title, ending.error);
    } else {
        conclude(node, {ending.state, ending.state == Killed && node.hasLead ? leadOf(node).cause : nullptr});
    }
}

bool Scheduler::pass(Node& node, const std::function<void()>& suspended) {
    if (suspended && paused_ && !node.cancelled) {
        suspended();
        Guard guard(*this);
        node.state = Suspended;
        changed_.wait(guard.held(), [&] { return !paused_ || node.cancelled; });
        node.state = Executing;
    }
    return !node.cancelled;
}

} // namespace tutti::tasks
