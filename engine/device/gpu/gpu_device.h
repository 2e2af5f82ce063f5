// What a CUDA or HIP device is made of: its memory, its loaded code and its queues.
#pragma once

#include "device/gpu/gpu_driver.h"
#include "device/gpu/launch_thread.h"
#include "device/gpu/launch_timer.h"

namespace tutti::gpu {

std::unique_ptr<Buffer> allocateBuffer(const Driver& driver, int ordinal, std::size_t bytes);
Address addressOf(const BufferRange& range);
/// Of the device that holds the range.
int ordinalOf(const BufferRange& range);

/// Its symbols are written through the stream.
std::unique_ptr<Module> loadModule(const Driver& driver, const Binary& binary, Handle stream);
/// Checks and encodes the arguments, and gives a function that puts the kernels on a stream. That function does as
/// little as it can, and must not outlive the calls.
LaunchTimer::Start prepareLaunches(std::span<const KernelCall> calls);
/// Checks the call likewise, and puts it on the stream: at once, or through the thread.
void startLaunch(const KernelCall& call, Handle stream, LaunchThread& thread);
/// Or adds it to a graph, and returns its node.
Handle addLaunchNode(const KernelCall& call, Handle graph, std::span<const Handle> after);

/// A stream as a queue, which owns it. A null one is the device's default stream.
std::unique_ptr<Queue> makeQueue(const Driver& driver, int ordinal, Handle stream);

} // namespace tutti::gpu
