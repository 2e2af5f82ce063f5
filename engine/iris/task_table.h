// IRIS's tasks from their creation until they are submitted, or for as long as they are retained.
//
// A task's handle is the id that the scheduler has reserved for it, so it outlives its entry here.
#pragma once

#include "runtime/scheduling/scheduler.h"

namespace tutti::iris {

using tasks::TaskId;

struct Draft {
    TaskId handle{};
    /// A task that is nothing but one host function needs no more than this.
    tasks::BareFunction function = nullptr;
    void* argument = nullptr;
    std::optional<runtime::Task> task;
    std::vector<TaskId> after; ///< Handles.
    bool retained = false;
    bool inGraph = false;
    bool submitted = false;

    /// The task, with the host function moved into it.
    runtime::Task& full();
};

class TaskTable {
public:
    explicit TaskTable(tasks::Scheduler& scheduler) : scheduler_(scheduler) {}

    TaskId create();

    template <typename Change>
    void edit(TaskId handle, Change change) {
        const std::scoped_lock lock(mutex_);
        change(get(handle));
    }

    /// For a task that has been submitted before: waits for that run, and gives it an id for the next.
    void rearm(TaskId handle);
    /// Gives the submission its id, its host function and its dependencies, which are stored in `after`. It sets `task`
    /// if the draft has one, or if `whole` asks for one. It returns false if the draft needs rearm() first.
    bool launch(TaskId handle, bool whole, tasks::Submission& submission, std::optional<runtime::Task>& task,
                std::vector<TaskId>& after);
    /// The id of its latest submission.
    TaskId current(TaskId handle);

    /// Each is harmless for a task that has gone.
    void setRetained(TaskId handle, bool retained);
    void release(TaskId handle, bool byGraph);

private:
    Draft& recentPlaceOf(TaskId handle) { return recent_[tasks::NodeTable::serialOf(handle) % recent_.size()]; }
    Draft* find(TaskId handle);
    Draft& get(TaskId handle);
    void forget(Draft& draft);
    TaskId reserved();
    TaskId latest(TaskId handle) const;

    tasks::Scheduler& scheduler_;
    std::mutex mutex_;
    /// Most tasks are submitted before many more are made. Those lie here, by their serial numbers.
    std::array<Draft, 64> recent_;
    std::unordered_map<TaskId, Draft> older_;
    std::unordered_map<TaskId, TaskId> resubmitted_;
    std::array<TaskId, 32> spare_{}; ///< Reserved together, which saves a trip to the scheduler for each.
    std::size_t spareUsed_ = spare_.size();
};

} // namespace tutti::iris
