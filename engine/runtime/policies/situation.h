// What policies see of a ready task, and the forms that they take inside the runtime.
#pragma once

#include "runtime/job.h"

#include <fmt/format.h>

namespace tutti::tasks {

/// How busy the devices are.
class Load {
public:
    virtual std::size_t queueLength(std::size_t device) const = 0;
    /// The estimated time of the tasks that learning policies have placed there, and that have not ended.
    virtual Nanoseconds backlog(std::size_t device) const = 0;

protected:
    ~Load() = default;
};

class TaskSituation final : public policy::Situation {
public:
    TaskSituation(Machine& machine, const Load& load, Job* job, DeviceMask allowed, DeviceMask predecessors)
        : machine(machine), load(load), job(job), allowed(allowed), predecessors(predecessors) {}

    /// `reason` is called only if someone will read it.
    template <typename Reason>
    void explain(Reason reason) const {
        if (job != nullptr && job->explained) {
            job->reason += (job->reason.empty() ? "" : "; ") + std::string(reason());
        }
    }
    const std::string& idOf(std::size_t device) const { return machine.facts[device].id; }

    std::size_t deviceCount() const override { return machine.facts.size(); }
    const policy::Device& device(std::size_t device) const override { return machine.facts.at(device); }
    std::vector<std::size_t> candidates() const override { return devicesIn(allowed); }
    std::size_t queueLength(std::size_t device) const override;
    std::string_view taskName() const override { return job != nullptr ? job->task->title() : "host function"; }
    std::string_view kernelName() const override;
    std::array<std::size_t, 3> globalSize() const override;
    std::size_t inputBytes() const override;
    std::size_t residentBytes(std::size_t device) const override;
    bool ranPredecessor(std::size_t device) const override;
    std::vector<std::size_t> variants(std::size_t device) const override;
    std::string_view variantName(std::size_t variant) const override;
    std::optional<double> kernelSeconds(std::size_t device, std::size_t variant) const override;
    double transferSeconds(std::size_t device) const override;

    Machine& machine;
    const Load& load;
    Job* const job; ///< Null for a bare host function.
    const DeviceMask allowed;
    const DeviceMask predecessors;

private:
    const Step* kernelStep() const { return job != nullptr ? job->task->firstKernel() : nullptr; }
    template <typename Visit>
    void forEachInput(Visit visit) const;
};

/// A device policy. The built-in ones allocate nothing, since a task may cost less than an allocation.
class Placer {
public:
    virtual ~Placer() = default;
    /// Called under the scheduler's lock. It returns some of the allowed devices.
    virtual DeviceMask place(const TaskSituation& situation) = 0;
    /// Whether a graph's tasks are to be planned together before they are submitted.
    virtual bool plans() const { return false; }
    /// Whether the task may be placed now, while its predecessors are still on that device's queues. That is so if
    /// waiting for them could not change the choice. It is asked only of a task with several candidates.
    virtual bool placesAhead(const TaskSituation& /*situation*/, std::size_t /*device*/) const { return false; }
    /// Whether it is a program's or a plugin's, which is to be asked about every task.
    virtual bool isOutside() const { return false; }
};

/// A variant policy.
class Selector {
public:
    virtual ~Selector() = default;
    /// Among the job's options on the device, of which there are several.
    virtual const Option& select(const TaskSituation& situation, std::size_t device) = 0;
    /// Its likeliest choice, for a device policy's estimates: the fastest known.
    virtual const Option& likely(std::span<const Option> options) const;
    /// Whether likely() is its choice only once all the options' times are learnt.
    virtual bool learns() const { return true; }
    virtual bool isOutside() const { return false; }
};

} // namespace tutti::tasks
