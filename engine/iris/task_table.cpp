#include "iris/task_table.h"

namespace tutti::iris {

runtime::Task& Draft::full() {
    if (!task) {
        task.emplace();
    }
    if (function != nullptr) {
        task->host([function = std::exchange(function, nullptr), argument = argument](const runtime::Call& call) {
            const int device = static_cast<int>(call.device());
            function(argument, &device);
        });
    }
    return *task;
}

TaskId TaskTable::reserved() {
    if (spareUsed_ == spare_.size()) {
        scheduler_.reserve(spare_);
        spareUsed_ = 0;
    }
    return spare_[spareUsed_++];
}

TaskId TaskTable::create() {
    const std::scoped_lock lock(mutex_);
    const TaskId handle = reserved();
    Draft& draft = recentPlaceOf(handle);
    if (draft.handle != TaskId()) {
        older_.emplace(draft.handle, draft);
        forget(draft);
    }
    return draft.handle = handle;
}

Draft* TaskTable::find(TaskId handle) {
    Draft& draft = recentPlaceOf(handle);
    if (draft.handle == handle && handle != TaskId()) {
        return &draft;
    }
    const auto found = older_.find(handle);
    return found != older_.end() ? &found->second : nullptr;
}

Draft& TaskTable::get(TaskId handle) {
    Draft* const draft = find(handle);
    if (draft == nullptr) {
        throw Error::badInput(
            "this task has been submitted or released; one that is to be used again must be retained first");
    }
    return *draft;
}

void TaskTable::forget(Draft& draft) {
    if (&draft != &recentPlaceOf(draft.handle)) {
        older_.erase(TaskId(draft.handle));
        return;
    }
    draft.handle = {};
    draft.function = nullptr;
    draft.task.reset();
    draft.after.clear();
    draft.retained = draft.inGraph = draft.submitted = false;
}

TaskId TaskTable::latest(TaskId handle) const {
    return !resubmitted_.empty() && resubmitted_.contains(handle) ? resubmitted_.at(handle) : handle;
}

TaskId TaskTable::current(TaskId handle) {
    const std::scoped_lock lock(mutex_);
    return latest(handle);
}

void TaskTable::rearm(TaskId handle) {
    bool submitted = false;
    edit(handle, [&](const Draft& draft) { submitted = draft.submitted; });
    if (submitted) {
        scheduler_.release(current(handle));
        scheduler_.wait(current(handle));
        edit(handle, [&](Draft& draft) {
            if (std::exchange(draft.submitted, false)) {
                resubmitted_[handle] = reserved();
            }
        });
    }
}

bool TaskTable::launch(TaskId handle, bool whole, tasks::Submission& submission, std::optional<runtime::Task>& task,
                       std::vector<TaskId>& after) {
    const std::scoped_lock lock(mutex_);
    Draft& draft = get(handle);
    if (std::exchange(draft.submitted, true)) {
        return false;
    }
    after.clear();
    std::ranges::transform(draft.after, std::back_inserter(after), [this](TaskId one) { return latest(one); });
    if (whole || draft.task) {
        draft.full();
    }
    submission.id = latest(handle);
    submission.function = draft.function;
    submission.argument = draft.argument;
    submission.after = after;
    task = draft.task;
    if (!draft.retained && !draft.inGraph) {
        forget(draft);
    }
    return true;
}

void TaskTable::setRetained(TaskId handle, bool retained) {
    const std::scoped_lock lock(mutex_);
    if (Draft* draft = find(handle)) {
        draft->retained = retained;
        if (!retained && !draft->inGraph && draft->submitted) {
            forget(*draft);
        }
    }
}

void TaskTable::release(TaskId handle, bool byGraph) {
    const std::scoped_lock lock(mutex_);
    Draft* const draft = find(handle);
    if (draft == nullptr) {
        return;
    }
    if (byGraph) {
        draft->inGraph = false;
    } else {
        draft->retained = false;
    }
    if (!draft->retained && !draft->inGraph) {
        if (!draft->submitted) {
            scheduler_.discard(latest(handle));
        }
        forget(*draft);
    }
}

} // namespace tutti::iris
