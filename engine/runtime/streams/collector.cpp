#include "runtime/streams/collector.h"

#include "core/lists.h"
#include "core/text.h"

#include <fmt/format.h>

namespace tutti::tasks {

using namespace std::chrono_literals;

Collector::Collector(DeviceContext& context, Source& source)
    : context_(context), source_(source), spins_(context.info.type != DeviceType::Cpu), completed_(1 << 15) {}

void Collector::stop() {
    {
        const std::scoped_lock lock(mutex_);
        closing_ = true;
    }
    woken_.notify_one();
    if (thread_.joinable()) {
        thread_.join();
    }
}

bool Collector::hasCompleted(const TaskDraft& task) const {
    const std::size_t hash = task.signature().hash;
    return completed_[hash % completed_.size()].load(std::memory_order_relaxed) == hash;
}

void Collector::noteCompleted(const TaskDraft& task) {
    if (const std::size_t hash = task.signature().hash; !hasCompleted(task)) {
        completed_[hash % completed_.size()].store(hash, std::memory_order_relaxed);
    }
}

void Collector::expect(const EnqueuedTask& task) {
    if (task.heavy) {
        ++heavyTasks_;
    }
    ++expected_;
    if (!thread_.joinable()) {
        thread_ = std::thread(&Collector::serve, this);
    } else if (asleep_) {
        const std::scoped_lock lock(mutex_);
        woken_.notify_one();
    }
}

void Collector::add(Batch batch) {
    const std::scoped_lock lock(mutex_);
    incoming_.push_back(std::move(batch));
    hasIncoming_ = true;
    woken_.notify_one();
}

void Collector::takeNewBatches() {
    if (!hasIncoming_.load(std::memory_order_relaxed)) {
        return;
    }
    const std::scoped_lock lock(mutex_);
    hasIncoming_ = false;
    for (Batch& batch : incoming_) {
        std::deque<Watched>& stream = watched_[batch.stream];
        stream.push_back({std::move(batch)});
    }
    incoming_.clear();
}

void Collector::serve() {
    context_.device();
    Stopwatch sinceProgress;
    Stopwatch sinceLook;
    Stopwatch sinceCheck;
    std::uint64_t expectedBefore = 0;
    while (true) {
        takeNewBatches();
        lookAtMarks();
        if (advance()) {
            sinceProgress.restart();
            sinceCheck.restart();
            continue;
        }
        if (sinceLook.elapsed() > 20us) { // More often, it would take the count's cache line from those who enqueue.
            sinceLook.restart();
            if (const std::uint64_t expected = expected_; std::exchange(expectedBefore, expected) != expected) {
                sinceProgress.restart();
            } else if (expected != reported_) {
                source_.closeIdleBatches(false);
            } else if (!spins_ || sinceProgress.elapsed() > 200us) {
                std::unique_lock lock(mutex_);
                asleep_ = true;
                woken_.wait(lock, [this] { return closing_ || expected_ != reported_; });
                asleep_ = false;
                if (closing_) {
                    return;
                }
                sinceProgress.restart();
                sinceCheck.restart();
            }
        }
        if (sinceCheck.elapsed() > 500us) {
            sinceCheck.restart();
            try {
                source_.checkStreams();
                for (const std::deque<Watched>& stream : watched_) {
                    if (!stream.empty() && !stream.front().batch.mark) {
                        throw Error::failure(stream.front().batch.refusal);
                    }
                }
            } catch (const Error& error) {
                handleFault(error.cause());
            }
        }
        idle(sinceProgress.elapsed());
    }
}

void Collector::idle(Nanoseconds since) {
    if (!spins_ && !watched_[0].empty() && watched_[0].front().batch.mark) { // A CPU has only that stream.
        watched_[0].front().batch.mark->wait();
    } else if (since > 10ms) {
        std::this_thread::sleep_for(std::min<Nanoseconds>(since / 200, 500us));
    } else {
        spinUntil([] { return true; }, 1us, 1us);
    }
}

void Collector::lookAtMarks() {
    for (std::deque<Watched>& stream : watched_) {
        for (Watched& watched : stream) {
            if (watched.passed) {
                continue;
            }
            if (!watched.batch.mark || !watched.batch.mark->hasPassed()) {
                break;
            }
            watched.passed = true;
            watched.seenAt = profiling::now();
            if (watched.batch.tasks.front().job->explained) {
                watched.deviceTime = watched.batch.mark->time();
                adjustClock(watched);
            }
        }
    }
}

bool Collector::mayBegin(const Batch& batch) const {
    for (std::size_t stream = 0; stream < mostStreams; ++stream) {
        if (stream != batch.stream && batch.after.latest[stream] > ended_[stream]) {
            return false;
        }
    }
    return true;
}

bool Collector::advance(const std::optional<std::string>& fault) {
    bool any = false;
    for (bool progress = true; std::exchange(progress, false);) {
        for (std::deque<Watched>& stream : watched_) {
            if (stream.empty() || !mayBegin(stream.front().batch)) {
                continue;
            }
            Watched& watched = stream.front();
            if (!watched.begun && (watched.passed || !fault)) {
                if (watched.batch.tasks.front().job->explained) {
                    report(); // Tools hear of its predecessors' ends first.
                }
                begin(watched);
            }
            if (!watched.passed && !fault) {
                continue;
            }
            if (watched.passed) {
                end(watched);
            }
            for (EnqueuedTask& task : watched.batch.tasks) {
                if (watched.passed) {
                    noteCompleted(*task.job->task);
                } else {
                    task.error = fault.value_or("");
                }
                unreported_.push_back(std::move(task));
            }
            ended_[watched.batch.stream] = watched.batch.last;
            due_ = std::max(due_, watched.batch.due);
            stream.pop_front();
            progress = any = true;
        }
    }
    report();
    return any;
}

void Collector::report() {
    if (unreported_.empty()) {
        return;
    }
    std::vector<std::span<MemoryState* const>> pinned;
    for (const EnqueuedTask& task : unreported_) {
        pinned.emplace_back(task.job->memories);
        heavyTasks_ -= task.heavy ? 1 : 0;
    }
    context_.keeper.memory.unpinAll(pinned);
    for (std::size_t stream = 0; stream < mostStreams; ++stream) {
        latestEnded_[stream].store(ended_[stream], std::memory_order_release);
    }
    latestDue_.store(due_.count(), std::memory_order_relaxed);
    listener_(unreported_);
    context_.device(); // Freeing a task's memory may have made another device the current one.
    {
        const std::scoped_lock lock(mutex_);
        reported_ += unreported_.size();
        ++rounds_;
    }
    reportedSome_.notify_all();
    unreported_.clear();
}

void Collector::handleFault(const std::string& cause) {
    source_.closeIdleBatches(true);
    takeNewBatches();
    for (const std::deque<Watched>& stream : watched_) { // If the device lives on, the other tasks may yet complete.
        for (const Watched& watched : stream) {
            if (watched.batch.mark) {
                watched.batch.mark->wait();
            }
        }
    }
    lookAtMarks();
    advance();
    advance(describeFault(cause));
}

std::string Collector::describeFault(const std::string& cause) const {
    std::vector<const EnqueuedTask*> tasks;
    bool knowsHowFar = true;
    for (const std::deque<Watched>& stream : watched_) {
        knowsHowFar = knowsHowFar &&
                      (stream.empty() || !stream.front().batch.mark || stream.front().batch.mark->outlastsFaults());
    }
    for (const std::deque<Watched>& stream : watched_) {
        for (const Watched& watched : stream) {
            if (watched.begun || !knowsHowFar) {
                append(tasks, listOf(watched.batch.tasks, [](const EnqueuedTask& task) { return &task; }));
            }
        }
    }
    // A task that has completed before is the less likely.
    std::ranges::stable_partition(tasks, [](const EnqueuedTask* task) { return !task->repeats; });
    std::vector<std::string> names;
    std::size_t suspects = 0;
    for (const EnqueuedTask* task : tasks) {
        addOnce(names, fmt::format("'{}'", task->job->task->title()));
        suspects += task->job->isReplay() ? task->job->task->steps.front().replayed.size() : 1;
    }
    if (suspects <= 1) {
        return cause;
    }
    return fmt::format("{}. The fault lies in one of {} {}: {}. With {}=0, each runs alone", cause, suspects,
                       sharedFaultPhrase, abridged(join(names, ", "), 600), queuesVariable);
}

} // namespace tutti::tasks
