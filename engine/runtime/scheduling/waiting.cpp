// How the program asks about its tasks, and waits for them.
#include "core/spinning.h"
#include "runtime/scheduling/scheduler.h"

namespace tutti::tasks {

using namespace std::chrono_literals;
using namespace profiling;

// A running task may be waiting for something that the submitter does later. So when nothing ends for a while, the
// window grows instead.
void Scheduler::pace(Guard& guard) {
    if (onExecutor()) {
        return;
    }
    ++watchers_;
    ++pacers_;
    for (std::size_t before = 0; unfinished_ > window_ / 2;) {
        if (active_ == 0 || paused_ || std::exchange(before, unfinished_) == unfinished_) {
            window_ = std::max(window_, unfinished_) * 3 / 2;
            break;
        }
        changed_.wait_for(guard.held(), 100ms);
    }
    --watchers_;
    --pacers_;
}

State Scheduler::state(TaskId id) const {
    const std::scoped_lock lock(mutex_);
    const Node* node = nodes_.find(id);
    if (node == nullptr) {
        return endingOf(id).state;
    }
    if (node->waitingFor > 0 && (node->state & (Schedulable | Executing | Suspended)) != 0) { // It has run ahead.
        return PendingInputs;
    }
    return node->state == Node::unsubmitted ? OnHold : static_cast<State>(node->state);
}

Scheduler::Outlook Scheduler::outlook() const {
    const std::scoped_lock lock(mutex_);
    return {faults_.size(), brief_ == unfinished_ && !paused_};
}

Ending Scheduler::endingOf(TaskId id) const {
    const auto found = faults_.find(id);
    return found == faults_.end() ? Ending()
                                  : Ending{found->second.state, found->second.cause ? *found->second.cause : ""};
}

template <typename Done>
void Scheduler::await(Guard& guard, Done done) {
    ++watchers_;
    if (!done()) {
        const std::uint64_t seen = signals_;
        hurry();
        guard.unlock();
        spinUntil([&] { return signals_.load(std::memory_order_relaxed) != seen; }, 200ns, 20us);
        guard.lock();
        changed_.wait(guard.held(), done);
    }
    --watchers_;
}

Ending Scheduler::wait(TaskId id) {
    Guard guard(*this);
    await(guard, [&] {
        Node* const node = nodes_.find(id);
        if (node == nullptr || node->ended() || node->state == Node::unsubmitted) {
            return prefetching_ == 0 || !faults_.contains(id); // The program may now free what its prefetch reads.
        }
        node->watched = true;
        return false;
    });
    Ending ending = endingOf(id);
    unheard_ = unheard_ && ending.error.empty();
    return ending;
}

std::string Scheduler::waitForAll() {
    refuseOnExecutor();
    Guard guard(*this);
    await(guard, [this] { return unfinished_ == 0; });
    window_ = usualWindow;
    return std::exchange(firstFailure_, {});
}

void Scheduler::waitUntilQuiet() {
    refuseOnExecutor();
    Guard guard(*this);
    await(guard, [this] { return active_ == 0; });
    window_ = usualWindow;
}

} // namespace tutti::tasks
