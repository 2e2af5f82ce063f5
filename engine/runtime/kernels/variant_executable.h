// A variant as a task launches it: on the task's memory, and on buffers of its own where the task gives none.
#pragma once

#include "kernel/variant.h"
#include "kernel/verify/guarded_buffer.h"
#include "runtime/kernels/kernel_state.h"

namespace tutti::tasks {

class VariantExecutable : public Executable {
public:
    enum class Launches {
        FollowRange, ///< The task's range gives the launch of the only step, and the task gives every argument.
        AsSpecified  ///< The spec gives the launches, and stands in for each argument that has no bytes or memory.
    };

    /// The arguments' kinds and sizes are those of `step`.
    VariantExecutable(DeviceContext& context, const Variant& variant, const Step& step, Launches launches);

    const std::string& name() const { return spec_.name(); }
    bool accepts(const runtime::Range& range) const override;
    void run(const Invocation& invocation) override;
    void enqueue(const Invocation& invocation, Queue& queue) override;
    std::optional<double> shareOfDevice(const Step& step) const override;

    /// These two are about its own buffers, such as scratch, while no task runs.
    void poison();
    std::optional<Overrun> findOverrun();

private:
    /// By the argument's place. Tasks that run at once on the host each have their own.
    using OwnBuffers = std::map<std::size_t, GuardedBuffer>;

    OwnBuffers takeOwnBuffers();
    void start(const Invocation& invocation, Queue& queue, bool waits);
    Argument passing(const Invocation& invocation, std::size_t argument, std::size_t place) const;

    DeviceContext& context_;
    KernelSpec spec_;
    Launches launches_;
    std::unique_ptr<LoadedVariant> loaded_;
    std::vector<std::size_t> ownPlaces_;
    Journal journal_; ///< It keeps nothing.
    std::mutex mutex_;
    std::vector<OwnBuffers> idleBuffers_;
};

/// A spec with one step, which takes arguments like those of a task's step.
KernelSpec withArgumentsOf(const Step& step, KernelSpec spec, const std::string& function);

} // namespace tutti::tasks
