// Runs one task's steps on an executor, outside the scheduler's lock.
#pragma once

#include "runtime/job.h"

namespace tutti::tasks {

struct Ending {
    profiling::State state = profiling::Completed;
    std::string error;
};

/// Waits out a pause, during which it calls `suspended` once. False if the task has been cancelled.
using Gate = std::function<bool(const std::function<void()>& suspended)>;

/// It announces all the job's states from Executing on.
Ending execute(Job& job, DeviceContext& context, std::uint32_t executor, const Gate& gate);

} // namespace tutti::tasks
