// Uploads that a planned graph can make early.
//
// A task's inputs travel when it is enqueued, which is ahead of the device. But a task that waits for another device
// cannot be enqueued, so those of its inputs that no task of the graph writes are sent while it waits.
#pragma once

#include "runtime/graph_links.h"
#include "runtime/scheduling/scheduler.h"

namespace tutti::tasks {

/// By task, a job that brings such inputs to its planned device, or null. It is empty if there is none at all.
std::vector<std::unique_ptr<Job>> planPrefetches(Machine& machine, const GraphLinks& links,
                                                 std::span<const Submission> submissions);

} // namespace tutti::tasks
