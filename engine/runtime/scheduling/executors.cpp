// The threads that run tasks, and how they are woken.
//
// A task that is ready has a lane searching for it, unless all that could run it are busy. Each lane that takes a task
// restores that for the rest, so a burst wakes lanes one after another, and a chain wakes none.
#include "runtime/scheduling/scheduler.h"
#include "runtime/scheduling/spinning.h"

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

bool Scheduler::onLane() const {
    return std::ranges::any_of(crews_, [](const Crew& crew) {
        return std::ranges::any_of(crew.lanes,
                                   [](const Lane& lane) { return lane.thread.get_id() == std::this_thread::get_id(); });
    });
}

void Scheduler::refuseOnLane() const {
    const std::scoped_lock lock(mutex_);
    if (onLane()) {
        throw Error::badInput("a task cannot wait or fetch; make another task depend on it instead");
    }
}

void Scheduler::setMode(Lane& lane, Lane::Mode mode) {
    Crew& crew = crews_[lane.station.index];
    const auto counterOf = [&](Lane::Mode one) -> std::size_t& {
        return one == Lane::Mode::Searching ? crew.searching : one == Lane::Mode::Running ? crew.running : sleepers_;
    };
    --counterOf(lane.mode);
    ++counterOf(lane.mode = mode);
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
        Crew& crew = crews_[firstOf(rest)];
        if (crew.searching > 0 && (queue.serves(firstOf(rest), 1) || crew.lanes[0].mode == Lane::Mode::Searching)) {
            if (nappers_ > 0 && &queue != &ready_.queues()[streamQueue_]) {
                std::ranges::for_each(crew.lanes, [](Lane& lane) { lane.woken.notify_one(); });
            }
            return;
        }
    }
    for (DeviceMask rest = sleepers_ > 0 ? queue.devices : 0; rest != 0; rest &= rest - 1) {
        for (Lane& lane : crews_[firstOf(rest)].lanes) {
            if (lane.mode == Lane::Mode::Asleep && queue.serves(firstOf(rest), lane.number)) {
                setMode(lane, Lane::Mode::Searching);
                if (!lane.thread.joinable()) {
                    lane.thread = std::thread(&Scheduler::serve, this, std::ref(lane));
                }
                lane.woken.notify_one();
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

void Scheduler::serve(Lane& lane) {
    const auto stillWaits = [this](TaskId id) {
        const Node* node = nodes_.find(id);
        return node != nullptr && node->state == Schedulable;
    };
    if (lane.station.isHost() && lane.station.parent) {
        lane.station.device().confine();
    }
    Guard guard(*this);
    for (int spins = 0; !closing_;) {
        if (isOutpaced(lane)) {
            ++nappers_;
            lane.woken.wait_for(guard.held(), 500us);
            --nappers_;
            continue;
        }
        const TaskId id = paused_.load(std::memory_order_relaxed)
                              ? TaskId()
                              : ready_.take(lane.station.index, lane.number, stillWaits);
        if (id != TaskId()) {
            run(lane, *nodes_.find(id), guard);
            spins = 0;
        } else if (spins++ < 5) {
            spin(guard);
        } else {
            setMode(lane, Lane::Mode::Asleep);
            lane.woken.wait(guard.held(), [&] { return lane.mode != Lane::Mode::Asleep || closing_; });
            spins = 0;
        }
    }
}

// A second lane would only fight the first for the lock. It still counts as searching, and joins in after a nap in
// which the first has slowed down.
bool Scheduler::isOutpaced(Lane& lane) {
    const std::uint64_t others = bareRuns_ - lane.bareRunsSeen;
    if (others < 64) {
        return false;
    }
    const bool fast = lane.sinceSeen.elapsed() < others * 2us;
    lane.bareRunsSeen = bareRuns_;
    lane.sinceSeen.restart();
    const auto needsIt = [&](const ReadyQueues::Queue& queue) {
        return queue.waiting > 0 && queue.serves(lane.station.index, lane.number) &&
               &queue != &ready_.queues()[streamQueue_];
    };
    return fast && sleepers_ + nappers_ + 1 < lanes_ && std::ranges::none_of(ready_.queues(), needsIt);
}

// Bare functions do not hurry a lane unless someone waits. That lets a stream of them gather, to be run together.
void Scheduler::spin(Guard& guard) {
    const std::uint64_t seen = offers_.load(std::memory_order_relaxed);
    offered_ = false;
    ++spinners_;
    guard.unlock();
    spinUntil([&] { return offers_.load(std::memory_order_relaxed) != seen; }, 500ns, 25us);
    guard.lock();
    --spinners_;
}

void Scheduler::run(Lane& lane, Node& node, Guard& guard) {
    const DeviceMask offered = std::exchange(node.devices, maskOf(lane.station.index));
    node.state = Executing;
    setMode(lane, Lane::Mode::Running);
    wakeForAll();
    guard.streaming = !node.job;
    if (node.job) {
        runJob(lane, node, offered, guard);
    } else {
        const int device = static_cast<int>(lane.station.index);
        ++bareRuns_;
        ++lane.bareRunsSeen;
        streamQueue_ = node.queue;
        nodes_.prefetchAfter(node, ready_.next(node.queue));
        guard.unlock();
        if (node.function != nullptr) {
            node.function(node.argument, &device);
        }
        guard.lock();
        conclude(node, {node.cancelled.load(std::memory_order_relaxed) ? Killed : Completed});
    }
    setMode(lane, Lane::Mode::Searching);
    settle();
}

void Scheduler::runJob(Lane& lane, Node& node, DeviceMask offered, Guard& guard) {
    const std::size_t device = lane.station.index;
    const auto [charged, charge] = node.job->charge;
    try {
        if (const std::span<const Option> options = node.job->optionsOn(device); !options.empty()) {
            const Standing standing(machine_, *this, node.job.get(), offered, node.predecessorDevices);
            node.job->chosen = options.size() == 1 ? options.data() : &node.job->selector->select(standing, device);
        }
    } catch (const Error& error) {
        crews_[charged].backlog -= charge;
        fail(node, fmt::format("'{}'", node.job->task->title()), error.cause());
        return;
    }
    std::unique_ptr<Job> job = std::move(node.job);
    guard.unlock();
    const Ending ending = execute(*job, lane.station, lane.number,
                                  [&](const std::function<void()>& suspended) { return pass(node, suspended); });
    const std::string title =
        ending.state == Failed ? fmt::format("'{}' on {}", job->task->title(), lane.station.info.id) : "";
    job.reset();
    guard.lock();
    crews_[charged].backlog -= charge;
    if (ending.state == Failed) {
        fail(node, title, ending.error);
    } else {
        conclude(node, {ending.state});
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
