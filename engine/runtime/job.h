// One submission of a task: where it can run and with what code, and what has been decided about it.
#pragma once

#include "runtime/kernels/kernel_state.h"

namespace tutti::tasks {

class Selector;

/// A way to run a kernel step.
struct Option {
    /// Its learnt time, times the share of the device that it takes. Other streams can use the rest.
    Nanoseconds busyTime(const Step& step) const;

    std::size_t device;
    std::size_t variant;
    Executable* executable;
    Timing* timing;
};

/// Each once.
std::vector<MemoryState*> memoriesOf(std::span<const Step> steps);

/// By argument, where its memory lies on a device that has acquired it. Any other argument has an empty range.
std::vector<BufferRange> buffersOf(const Step& step, const DeviceContext& context);

/// The JSON in the last event of a task.
std::string detailsOfEnd(std::string_view task, const std::string& variant, const std::string& reason,
                         const std::string& error);

struct Job {
    /// Compiles what is missing for the `allowed` devices. Refuses a task whose memory or kernels are another
    /// runtime's.
    Job(Machine& machine, std::shared_ptr<const TaskDraft> task, DeviceMask allowed);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job();

    /// Why there is no candidate.
    Error refusal();
    /// Of the first kernel.
    std::span<const Option> optionsOn(std::size_t device) const { return optionsOn(device, firstKernel); }
    std::span<const Option> optionsOn(std::size_t device, std::size_t step) const;
    bool hasKernel() const { return firstKernel < task->steps.size(); }
    /// Of a kernel step, once a variant is `chosen` for the first kernel. Later launches of that kernel follow.
    const Option& optionFor(std::size_t device, std::size_t step) const;
    bool isReplay() const { return hasKernel() && !task->steps.front().replayed.empty(); }
    /// Whether it is known to take next to no time, or only copies.
    bool isBrief() const;
    bool isPrefetch() const { return !task->steps.empty() && task->steps.front().kind == Step::Kind::Prefetch; }
    bool isProbing() const { return !probes_.empty(); }

    /// Counts it as being tried until this job is over.
    void probe(Timing& timing);
    /// Tells the tools, if any listened when it was submitted, and the record. The time is `changedAt`, if that is set.
    void announce(profiling::State state, std::span<const std::uint64_t> after = {}, const std::string& error = {});

    Machine& machine;
    const std::shared_ptr<const TaskDraft> task;
    const DeviceMask allowed;
    DeviceMask candidates = 0;
    DeviceMask firstExecutorOnly = 0; ///< The devices on which only the first executor may run it.
    std::size_t firstKernel = 0;
    /// The devices on which it can be enqueued ahead, as far as its steps tell.
    DeviceMask enqueuesOn = 0;
    std::vector<MemoryState*> memories; ///< Of all its steps, each once, if it can be enqueued somewhere.

    Selector* selector = nullptr;
    /// Its memory orders it among the tasks that were ready before it, and not among those submitted before it.
    bool ordersWhenReady = false;
    /// The program may write its memory as soon as it ends.
    bool waitsForReaders = false;
    std::optional<std::size_t> plannedDevice;
    /// Other tasks wait for it more than for the rest, so it takes a stream with priority.
    bool urgent = false;
    /// It was placed before its predecessors had ended, and tools are yet to hear that it is Schedulable.
    bool placedAhead = false;
    /// The task that brings its inputs to its device while it waits, and the bytes that that has moved.
    runtime::TaskId prefetch{};
    std::shared_ptr<std::atomic<std::uint64_t>> prefetchedBytes;
    const Option* chosen = nullptr;
    /// What it adds to a device's backlog.
    std::pair<std::size_t, Nanoseconds> charge;
    bool explained = false; ///< Whether anyone will read `reason`.
    std::string reason;
    profiling::Event event; ///< Its action is 0 if no tool listens.
    /// When it really entered the state that is announced next. A device may have gone on to other tasks since.
    std::int64_t changedAt = 0;
    std::int64_t submittedAt = 0;
    std::string startDetails; ///< Of the event in which it begins to execute.
    std::string ownError;     ///< Of a failure on a stream. It is announced in place of the scheduler's longer message.

private:
    /// Finds its options there. False if it cannot run there, and `why` is then told the cause, unless it is null.
    bool suits(DeviceContext& context, std::string* why);
    void findWhereItEnqueues();

    std::vector<std::vector<Option>> options_; ///< By step, and then in the devices' order.
    std::vector<Timing*> probes_;
};

} // namespace tutti::tasks
