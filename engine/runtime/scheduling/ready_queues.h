// The tasks that wait for a device. There is a queue for each set of devices that some task may take.
#pragma once

#include "runtime/machine.h"

#include <algorithm>
#include <deque>

namespace tutti::tasks {

class ReadyQueues {
public:
    struct Entry {
        int priority;
        std::uint64_t arrival;
        runtime::TaskId task;

        /// Whether the other goes first.
        bool operator<(const Entry& other) const {
            return priority != other.priority ? priority < other.priority : arrival > other.arrival;
        }
    };

    struct Queue {
        DeviceMask devices = 0;
        DeviceMask firstExecutorOnly = 0;
        std::size_t waiting = 0;   ///< Without the cancelled, whose entries stay until they come up.
        std::deque<Entry> plain;   ///< Those of priority 0, which are most.
        std::vector<Entry> ranked; ///< A heap.

        bool serves(std::size_t device, std::size_t executor) const {
            return ((executor == 0 ? devices : devices & ~firstExecutorOnly) & maskOf(device)) != 0;
        }
        bool isShared() const { return !std::has_single_bit(devices); }
        bool rankedLeads() const { return plain.empty() || (!ranked.empty() && plain.front() < ranked.front()); }
        const Entry& front() const { return rankedLeads() ? ranked.front() : plain.front(); }
        void pop() {
            if (rankedLeads()) {
                std::pop_heap(ranked.begin(), ranked.end());
                ranked.pop_back();
            } else {
                plain.pop_front();
            }
        }
    };

    /// Returns the queue's number.
    std::uint32_t push(runtime::TaskId task, DeviceMask devices, DeviceMask firstExecutorOnly, int priority) {
        auto queue = std::ranges::find_if(queues_, [&](const Queue& one) {
            return one.devices == devices && one.firstExecutorOnly == firstExecutorOnly;
        });
        if (queue == queues_.end()) {
            queue = std::ranges::find(queues_, 0U, &Queue::waiting);
            if (queue == queues_.end()) {
                queue = queues_.emplace(queue);
            }
            queue->devices = devices;
            queue->firstExecutorOnly = firstExecutorOnly;
        }
        if (priority == 0) {
            queue->plain.push_back({0, ++arrivals_, task});
        } else {
            queue->ranked.push_back({priority, ++arrivals_, task});
            std::push_heap(queue->ranked.begin(), queue->ranked.end());
        }
        ++queue->waiting;
        return static_cast<std::uint32_t>(queue - queues_.begin());
    }

    /// A task a little way down the queue, or 0.
    runtime::TaskId next(std::uint32_t queue) const {
        const std::deque<Entry>& plain = queues_[queue].plain;
        return plain.size() > 2 ? plain[2].task : runtime::TaskId();
    }

    void withdraw(std::uint32_t queue) { --queues_[queue].waiting; }

    /// The first task that the executor may run and that `stillWaits`, or 0. A device that is not `free` leaves
    /// alone those that others could take.
    template <typename StillWaits>
    runtime::TaskId take(std::size_t device, std::size_t executor, bool free, StillWaits stillWaits) {
        while (true) {
            Queue* best = nullptr;
            for (Queue& queue : queues_) {
                if (queue.waiting > 0 && queue.serves(device, executor) && (free || !queue.isShared()) &&
                    (best == nullptr || best->front() < queue.front())) {
                    best = &queue;
                }
            }
            if (best == nullptr) {
                return {};
            }
            const runtime::TaskId task = best->front().task;
            best->pop();
            if (stillWaits(task)) {
                --best->waiting;
                return task;
            }
        }
    }

    std::size_t waitingFor(std::size_t device) const {
        std::size_t count = 0;
        for (const Queue& queue : queues_) {
            count += queue.serves(device, 0) ? queue.waiting : 0;
        }
        return count;
    }

    const std::vector<Queue>& queues() const { return queues_; }

private:
    std::vector<Queue> queues_;
    std::uint64_t arrivals_ = 0;
};

} // namespace tutti::tasks
