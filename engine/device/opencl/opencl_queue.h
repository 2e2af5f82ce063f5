// An OpenCL command queue as a queue, and the kernels that it works on.
#pragma once

#include "device/device.h"
#include "device/opencl/opencl_buffer.h"
#include "device/opencl/opencl_timer.h"

namespace tutti::opencl {

struct ClKernel : Kernel {
    explicit ClKernel(Owned<cl_kernel> handle) : handle(std::move(handle)) {}

    Owned<cl_kernel> handle;
};

class ClQueue : public Queue {
public:
    /// The host waits for `launchDelay` before each launch.
    explicit ClQueue(Session session, Nanoseconds launchDelay = {});
    ClQueue(const ClQueue&) = delete;
    ClQueue& operator=(const ClQueue&) = delete;
    ~ClQueue() override { api().clFinish(session_.queue.get()); }

    QueueEvent write(const BufferRange& to, const std::byte* from) override;
    QueueEvent read(const BufferRange& from, std::byte* to) override;
    QueueEvent fill(const BufferRange& range, std::byte value) override;
    QueueEvent copy(const BufferRange& to, const BufferRange& from) override;
    QueueEvent launch(std::span<const KernelCall> calls) override;
    void waitFor(const QueueEvent& event) override;
    void finish() override;
    Nanoseconds measure(std::span<const KernelCall> calls, Batching batching) override;
    bool leaveCaches(const BufferRange& range) override;

    /// Builds the kernels that time launches on a GPU, unless it has them.
    void prepareTimer();
    const Session& session() const { return session_; }
    /// Whether all its work has ended without a fault.
    bool usable() const { return !faulted_ && api().clFinish(session_.queue.get()) == CL_SUCCESS; }

protected:
    /// Of a launch or a copy that a queue of this kind gave.
    static cl_event lastEventOf(const QueueEvent& event);
    std::size_t alignment() const { return alignment_; }

private:
    struct Command;

    /// Calls one of the clEnqueue functions, whose last arguments are the events that it waits for and gives.
    template <typename Function, typename... Arguments>
    QueueEvent enqueueTransfer(const char* action, Function function, Arguments... arguments);
    cl_mem memoryOf(const BufferRange& range) const;
    void addLaunch(const KernelCall& call, Command& command);

    Session session_;
    cl_device_type deviceType_;
    std::size_t alignment_; ///< Of sub-buffers.
    Nanoseconds launchDelay_;
    bool faulted_ = false;
    std::optional<LaunchTimer> timer_;
};

/// The kernel's arguments have been set.
Owned<cl_event> enqueue(const Session& session, cl_kernel kernel, const Launch& launch);

} // namespace tutti::opencl
