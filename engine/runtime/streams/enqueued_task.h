// A task that is on a device's stream, and the batches in which such tasks are seen to end.
#pragma once

#include "device/stream.h"
#include "runtime/job.h"

namespace tutti::tasks {

/// Work on one device's streams that something must follow.
struct StreamOrder {
    void add(const StreamOrder& other) {
        std::ranges::transform(latest, other.latest, latest.begin(), std::ranges::max);
        due = std::max(due, other.due);
    }

    /// By stream, the number of its latest such task, or 0. A device numbers its tasks as they are enqueued.
    std::array<std::uint64_t, mostStreams> latest{};
    /// When all that should end by the learnt times, on a clock that only the ends of the device's tasks move.
    Nanoseconds due{};
};

struct Ending {
    profiling::State state = profiling::Completed;
    std::string error;
};

struct EnqueuedTask {
    runtime::TaskId id{};
    std::unique_ptr<Job> job;
    bool repeats = false; ///< An equal task has completed on this device before.
    bool heavy = false;   ///< It keeps the whole device busy for a long time.
    /// Where each step but the last ends, if tools listen to a task of several.
    std::vector<std::shared_ptr<Stream::Mark>> stepEnds;
    std::string error; ///< Set if it fails on the device.
};

/// The tasks of one stream between two marks. Only short tasks that repeat others, and whose times nobody asks for,
/// share a batch.
struct Batch {
    std::size_t stream = 0;
    std::uint64_t last = 0; ///< The number of its last task.
    StreamOrder after;
    Nanoseconds due{};
    std::vector<EnqueuedTask> tasks;
    std::shared_ptr<Stream::Mark> mark; ///< Null if the device refused one, and `refusal` then says why.
    std::string refusal;
    std::int64_t enqueuedAt = 0; ///< On profiling::now()'s clock. It is 0 if the tasks' times are not wanted.
};

} // namespace tutti::tasks
