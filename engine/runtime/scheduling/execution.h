// Runs one task's steps on an executor, outside the scheduler's lock.
#pragma once

#include "runtime/streams/enqueued_task.h"

namespace tutti::tasks {

/// Where a job is to run.
struct Placement {
    runtime::TaskId id;
    DeviceContext& context;
    std::uint32_t executor;
    StreamOrder after; ///< Its predecessors that are still on the device's streams.
    bool moreFollows = false;
};

/// Waits out a pause, during which it calls `suspended` once. False if the task has been cancelled.
using Gate = std::function<bool(const std::function<void()>& suspended)>;

/// Runs the job to its end, and announces all its states from Executing on. Or else it takes the job and puts it on one
/// of the device's streams, whose collector does the rest.
std::variant<Ending, StreamOrder> execute(std::unique_ptr<Job>& job, const Placement& placement, const Gate& gate);

} // namespace tutti::tasks
