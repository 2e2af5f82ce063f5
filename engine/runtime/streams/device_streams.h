// Enqueues tasks on one device's streams, ahead of the device.
//
// What is on a stream cannot be paused, cancelled or overtaken. So a task is enqueued only when, by the learnt times,
// it should begin within a millisecond. The context's `computing` lock guards this class, unless a function says not.
#pragma once

#include "runtime/streams/collector.h"

#include <deque>
#include <unordered_map>

namespace tutti::tasks {

/// A job that is about to be enqueued, with what decides its stream.
struct Enqueueing {
    /// Nothing if one of its kernels must run alone: to be timed, because it is new, or because it cannot be enqueued.
    static std::optional<Enqueueing> of(const Job& job, std::size_t device, const StreamOrder& after);

    const Job& job;
    StreamOrder after;
    Nanoseconds estimate{};
    bool heavy = false;
};

class DeviceStreams final : private Collector::Source {
public:
    /// How far ahead of the device a task is enqueued.
    static constexpr Nanoseconds lead = std::chrono::milliseconds(1);
    static Nanoseconds leadFor(const Job& job);

    /// With a `count` of 0 it takes no tasks, and only lends a stream.
    DeviceStreams(DeviceContext& context, std::size_t count);
    /// Gives the streams back to the driver, once no task is left.
    void close();

    /// These six need no lock.
    std::size_t count() const { return count_; }
    bool takesTasks() const { return count_ > 0; }
    Collector& collector() { return collector_; }
    /// The time that StreamOrder::due is compared with.
    Nanoseconds now() const { return collector_.latestDue(); }
    /// If the device has faulted, waits until the tasks that were on it have been told so.
    void awaitFault();
    /// Takes the `computing` lock once the streams have room for the job. It calls `checkpoint` after every wait.
    std::unique_lock<std::mutex> admit(Enqueueing& enqueueing, const std::function<void()>& checkpoint);

    /// Calls `launch(step, queue)` for each step, and takes the job unless that throws. Returns what its successors
    /// must follow. Unless `moreFollows`, its end is to be noticed at once.
    StreamOrder enqueue(const Enqueueing& enqueueing, runtime::TaskId id, std::unique_ptr<Job>& job, bool moreFollows,
                        const std::function<void(std::size_t, Queue&)>& launch);
    /// Waits until all tasks have ended, and the scheduler knows it.
    void drain();

    /// These two are for a kernel that needs a stream even when it runs alone.
    Stream& first();
    void runAlone(Executable& executable, const Invocation& invocation);

private:
    struct OwnStream {
        std::unique_ptr<Stream> stream;
        bool urgent = false;
        std::uint64_t last = 0; ///< The number of its latest task, and when that is due.
        Nanoseconds due{};
        std::uint64_t marked = 0; ///< The number of the latest task that has a mark after it.
        bool lastWasShort = false;
        std::array<std::uint64_t, mostStreams> awaited{}; ///< What it has been made to wait for, by stream.
        /// The marks that other streams can wait for, each with the latest task before it.
        std::deque<std::pair<std::uint64_t, std::shared_ptr<Stream::Mark>>> orderMarks;
        Batch open; ///< The tasks since its latest mark.
    };

    void open();
    std::size_t chooseStream(const Enqueueing& enqueueing) const;
    bool hasRoomFor(const Enqueueing& enqueueing) const;
    void follow(OwnStream& own, const StreamOrder& after);
    /// Places a mark, and hands the tasks before it to the collector. If the device refuses, they fail.
    void closeBatch(OwnStream& own, Stream::MarkUse use);
    void closeBatches(bool all = true);

    void closeIdleBatches(bool all) override;
    void checkStreams() override;

    DeviceContext& context_;
    std::size_t count_;
    std::vector<OwnStream> streams_;
    std::uint64_t numbers_ = 0;
    std::size_t latestStream_ = 0;
    /// The latest launch of each exclusive executable. An address that is used again only adds a wait that has passed.
    std::unordered_map<const Executable*, StreamOrder> exclusive_;
    Collector collector_; ///< Last, so that its thread ends first.
};

} // namespace tutti::tasks
