// The thread that watches one device's streams, and tells of their tasks as they begin and end.
//
// A task counts as begun once all that it follows has ended. Tasks are reported in an order in which they could have
// run, so the scheduler never hears of one before its predecessors.
#pragma once

#include "core/spinning.h"
#include "runtime/streams/enqueued_task.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace tutti::tasks {

class Collector {
public:
    /// The streams, as the collector's thread may use them.
    class Source {
    public:
        /// Hands over the tasks that still wait for a mark, unless a task is being enqueued. Without `all`, a stream
        /// that has yet to reach its latest mark is left alone.
        virtual void closeIdleBatches(bool all) = 0;
        /// Throws if the device has faulted.
        virtual void checkStreams() = 0;

    protected:
        ~Source() = default;
    };

    /// Told of tasks that have ended, whose jobs it may take. Their memory is no longer pinned.
    using Listener = std::function<void(std::span<EnqueuedTask>)>;

    Collector(DeviceContext& context, Source& source);
    Collector(const Collector&) = delete;
    Collector& operator=(const Collector&) = delete;
    ~Collector() { stop(); }

    /// Before the first task, and after the last has ended.
    void listen(Listener listener) { listener_ = std::move(listener); }
    void stop();

    /// Each task is announced when it is enqueued, and comes in a batch later. One thread at a time calls these.
    void expect(const EnqueuedTask& task);
    void add(Batch batch);

    // Any thread may call the rest.
    std::size_t unfinished() const {
        const std::uint64_t reported = reported_.load(std::memory_order_acquire);
        return expected_.load(std::memory_order_acquire) - reported;
    }
    bool holdsHeavyTask() const { return heavyTasks_ > 0; }
    std::uint64_t latestEnded(std::size_t stream) const { return latestEnded_[stream].load(std::memory_order_acquire); }
    Nanoseconds latestDue() const { return Nanoseconds(latestDue_.load(std::memory_order_relaxed)); }
    /// It rises whenever one of those has changed.
    std::uint64_t rounds() const { return rounds_; }
    /// Whether an equal task has completed here. It may forget.
    bool hasCompleted(const TaskDraft& task) const;
    void noteCompleted(const TaskDraft& task);

    template <typename Done>
    void waitUntil(Done done) {
        using namespace std::chrono_literals;
        if (!spins_ || !spinUntil(done, 1us, 2ms)) { // A sleeper would leave the GPU idle while it woke.
            std::unique_lock lock(mutex_);
            reportedSome_.wait(lock, done);
        }
    }

private:
    struct Watched {
        Batch batch;
        bool begun = false;
        bool alone = true; ///< No other stream has run anything beside it.
        bool passed = false;
        std::int64_t startedAt = 0;
        std::int64_t seenAt = 0;
        std::optional<Nanoseconds> deviceTime;
    };

    // collector.cpp
    void serve();
    void takeNewBatches();
    void lookAtMarks();
    /// True if any batch has ended. With a fault, those that have not passed fail.
    bool advance(const std::optional<std::string>& fault = std::nullopt);
    bool mayBegin(const Batch& batch) const;
    void report();
    void idle(Nanoseconds since);
    void handleFault(const std::string& cause);
    std::string describeFault(const std::string& cause) const;

    // task_times.cpp
    void adjustClock(const Watched& watched);
    std::int64_t endOf(std::uint64_t task) const;
    std::string detailsOfLaunch(const Job& job, std::size_t step) const;
    void begin(Watched& watched);
    void end(Watched& watched);
    void learnFrom(const Watched& watched, Nanoseconds time) const;
    void announceSteps(const Watched& watched, std::int64_t endedAt);

    DeviceContext& context_;
    Source& source_;
    Listener listener_;
    const bool spins_; ///< A GPU has a core set aside for it. On a CPU, spinning would take one from the kernels.
    std::thread thread_;

    std::mutex mutex_;
    std::condition_variable woken_;
    std::condition_variable reportedSome_;
    std::vector<Batch> incoming_;
    bool closing_ = false;

    // These are the thread's own.
    std::array<std::deque<Watched>, mostStreams> watched_;
    std::array<std::uint64_t, mostStreams> ended_{};
    std::vector<EnqueuedTask> unreported_;
    Nanoseconds due_{};
    std::array<std::int64_t, mostStreams> streamFreeAt_{};
    std::array<std::pair<std::uint64_t, std::int64_t>, 1024> recentEnds_{};
    std::optional<std::int64_t> clockOffset_; ///< From the device's clock to the host's.
    std::int64_t clockAdjustedAt_ = 0;

    std::vector<std::atomic<std::size_t>> completed_; ///< Hashes of signatures, each in the one place that it can take.
    // Each group is written by one thread and read by another, so it has a cache line of its own.
    alignas(64) std::atomic<std::uint64_t> expected_ = 0;
    alignas(64) std::atomic<bool> asleep_ = false;
    std::atomic<std::size_t> heavyTasks_ = 0;
    alignas(64) std::atomic<bool> hasIncoming_ = false;
    alignas(64) std::atomic<std::uint64_t> reported_ = 0;
    std::atomic<std::uint64_t> rounds_ = 0;
    std::atomic<std::int64_t> latestDue_ = 0;
    std::array<std::atomic<std::uint64_t>, mostStreams> latestEnded_{};
};

} // namespace tutti::tasks
