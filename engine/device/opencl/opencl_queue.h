// An OpenCL command queue as a queue, and the buffers and kernels that it works on.
#pragma once

#include "device/device.h"
#include "device/opencl/opencl_api.h"
#include "device/opencl/opencl_timer.h"

#include <map>
#include <mutex>

namespace tutti::opencl {

class ClBuffer : public Buffer {
public:
    ClBuffer(const Session& session, std::size_t size);

    cl_mem whole() const { return memory_.get(); }
    /// OpenCL has no pointers into a buffer, so a range is a sub-buffer.
    cl_mem part(std::size_t offset, std::size_t size);

private:
    std::size_t size_;
    Owned<cl_mem> memory_;
    std::mutex partsMutex_; ///< Kernels on several sub-devices may share the buffer.
    std::map<std::pair<std::size_t, std::size_t>, Owned<cl_mem>> parts_;
};

struct ClKernel : Kernel {
    explicit ClKernel(Owned<cl_kernel> handle) : handle(std::move(handle)) {}

    Owned<cl_kernel> handle;
};

class ClQueue : public Queue {
public:
    explicit ClQueue(Session session);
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

    const Session& session() const { return session_; }
    /// Whether all its work has ended without a fault.
    bool usable() const { return !faulted_ && api().clFinish(session_.queue.get()) == CL_SUCCESS; }

private:
    struct Command;

    /// Calls one of the clEnqueue functions, whose last arguments are the events that it waits for and gives.
    template <typename Function, typename... Arguments>
    QueueEvent enqueueTransfer(const char* action, Function function, Arguments... arguments);
    void addLaunch(const KernelCall& call, Command& command);

    Session session_;
    cl_device_type deviceType_;
    std::size_t alignment_; ///< Of sub-buffers.
    bool faulted_ = false;
    std::optional<LaunchTimer> timer_; ///< It is made for the first sample.
};

/// The kernel's arguments have been set.
Owned<cl_event> enqueue(const Session& session, cl_kernel kernel, const Launch& launch);

} // namespace tutti::opencl
