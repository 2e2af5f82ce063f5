// One submission of a task: where it can run and with what code, and what has been decided about it.
#pragma once

#include "runtime/kernels/kernel_state.h"

namespace tutti::tasks {

class Selector;

/// A way to run a kernel step.
struct Option {
    std::size_t device;
    std::size_t variant;
    Executable* executable;
    Timing* timing;
};

struct Job {
    /// Compiles what is missing for the `allowed` devices. Refuses a task whose memory or kernels are another
    /// runtime's.
    Job(Machine& machine, std::shared_ptr<const TaskDraft> task, DeviceMask allowed);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job();

    /// Why there is no candidate.
    Error refusal() const;
    /// Of the first kernel.
    std::span<const Option> optionsOn(std::size_t device) const { return optionsOn(device, firstKernel); }
    std::span<const Option> optionsOn(std::size_t device, std::size_t step) const;
    bool hasKernel() const { return firstKernel < task->steps.size(); }

    /// Counts it as being tried until this job is over.
    void probe(Timing& timing);
    /// Tells the tools, if any listened when it was submitted, and the record.
    void announce(profiling::State state, std::span<const std::uint64_t> after = {}, const std::string& error = {});

    Machine& machine;
    const std::shared_ptr<const TaskDraft> task;
    const DeviceMask allowed;
    DeviceMask candidates = 0;
    DeviceMask firstExecutorOnly = 0; ///< The devices on which only the first executor may run it.
    std::size_t firstKernel = 0;

    Selector* selector = nullptr;
    /// Its memory orders it among the tasks that were ready before it, and not among those submitted before it.
    bool ordersWhenReady = false;
    /// The program may write its memory as soon as it ends.
    bool waitsForReaders = false;
    std::optional<std::size_t> plannedDevice;
    const Option* chosen = nullptr;
    /// What it adds to a device's backlog.
    std::pair<std::size_t, Nanoseconds> charge;
    bool explained = false; ///< Whether anyone will read `reason`.
    std::string reason;
    profiling::Event event;      ///< Its action is 0 if no tool listens.
    std::int64_t computedAt = 0; ///< When its only step ended. The device may have begun another task since.

private:
    std::string obstacleOn(DeviceContext& context);

    std::vector<std::vector<Option>> options_; ///< By step, and then in the devices' order.
    std::vector<Timing*> probes_;
    std::vector<std::string> obstacles_;
};

} // namespace tutti::tasks
