#include "device/opencl/opencl_queue.h"

#include "device/cache_flush.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

namespace tutti::opencl {
namespace {

void setArgument(const Context& context, cl_kernel kernel, cl_uint index, const Argument& argument) {
    cl_int code = CL_SUCCESS;
    std::string what = "a buffer";
    if (const auto* range = std::get_if<BufferRange>(&argument)) {
        cl_mem memory = static_cast<ClBuffer*>(range->buffer)->part(context, range->offset, range->size);
        code = api().clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&memory));
    } else if (const auto* local = std::get_if<LocalMemory>(&argument)) {
        code = api().clSetKernelArg(kernel, index, local->size, nullptr);
        what = "local memory";
    } else {
        const auto& bytes = std::get<1>(argument);
        code = api().clSetKernelArg(kernel, index, bytes.size(), bytes.data());
        what = fmt::format("a scalar of {} bytes", bytes.size());
    }
    check(code, fmt::format("pass {} as the kernel's argument {}", what, index + 1));
}

bool startTogether(const BufferRange& a, const BufferRange& b) {
    return a.buffer == b.buffer && a.offset == b.offset;
}

/// What must be copied for the unaligned range at `place`, and for the others that start with it. Throws if the kernel
/// may also write there through another pointer, since copying back would undo that.
BufferRange rangeToCopy(const KernelCall& call, std::size_t place, std::size_t alignment) {
    const auto& range = std::get<BufferRange>(call.arguments[place]);
    BufferRange widest = range;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        const auto* other = std::get_if<BufferRange>(&call.arguments[i]);
        if (other == nullptr || other->buffer != range.buffer) {
            continue;
        }
        if (startTogether(range, *other)) {
            widest.size = std::max(widest.size, other->size);
        } else if (!range.onlyRead && !other->onlyRead &&
                   std::max(range.offset, other->offset) <
                       std::min(range.offset + range.size, other->offset + other->size)) {
            throw Error::failure(fmt::format(
                "the kernel's arguments {} and {} overlap, which OpenCL allows only at multiples of {} bytes into a "
                "buffer; pass the buffer once, and the offset as a number",
                std::min(i, place) + 1, std::max(i, place) + 1, alignment));
        }
    }
    return widest;
}

} // namespace

/// The events of one piece of work.
struct ClQueue::Command : QueueEvent::Pending {
    Command(ClQueue& queue, const char* action) : queue(queue), action(action) {}

    cl_event last() const { return transfer ? transfer.get() : launches.back().get(); }

    void wait() override {
        cl_event end = last();
        cl_int code = api().clWaitForEvents(1, &end);
        for (const Owned<cl_event>& launch : launches) {
            const auto status = query<cl_int>(api().clGetEventInfo, launch.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
            if (status < 0) {
                code = status;
            }
        }
        if (code != CL_SUCCESS) {
            queue.faulted_ = true;
            check(code, action);
        }
    }

    Nanoseconds duration() override { return timeBetween(launches.at(0).get(), launches.back().get()); }

    ClQueue& queue;
    const char* action;
    std::vector<Owned<cl_event>> launches;
    Owned<cl_event> transfer; ///< If the work ends with one.
    std::vector<std::unique_ptr<ClBuffer>> standIns;
};

ClQueue::ClQueue(Session session, Nanoseconds launchDelay)
    : session_(std::move(session)), deviceType_(fact<cl_device_type>(session_.device, CL_DEVICE_TYPE)),
      alignment_(std::max(fact<cl_uint>(session_.device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 1U)),
      launchDelay_(launchDelay) {}

cl_event ClQueue::lastEventOf(const QueueEvent& event) {
    return static_cast<const Command*>(event.pending())->last();
}

cl_mem ClQueue::memoryOf(const BufferRange& range) const {
    return static_cast<ClBuffer*>(range.buffer)->whole(session_);
}

template <typename Function, typename... Arguments>
QueueEvent ClQueue::enqueueTransfer(const char* action, Function function, Arguments... arguments) {
    cl_event event = nullptr;
    check(function(session_.queue.get(), arguments..., 0, nullptr, &event), action);
    auto command = std::make_unique<Command>(*this, action);
    command->transfer.reset(event);
    return QueueEvent(std::move(command));
}

QueueEvent ClQueue::write(const BufferRange& to, const std::byte* from) {
    return enqueueTransfer("write to the device", api().clEnqueueWriteBuffer, memoryOf(to), CL_FALSE, to.offset,
                           to.size, from);
}

QueueEvent ClQueue::read(const BufferRange& from, std::byte* to) {
    return enqueueTransfer("read from the device", api().clEnqueueReadBuffer, memoryOf(from), CL_FALSE, from.offset,
                           from.size, to);
}

QueueEvent ClQueue::fill(const BufferRange& range, std::byte value) {
    return enqueueTransfer("fill a buffer", api().clEnqueueFillBuffer, memoryOf(range), &value, 1, range.offset,
                           range.size);
}

QueueEvent ClQueue::copy(const BufferRange& to, const BufferRange& from) {
    return enqueueTransfer("copy a buffer", api().clEnqueueCopyBuffer, memoryOf(from), memoryOf(to), from.offset,
                           to.offset, to.size);
}

/// A sub-buffer must be aligned, so a range that is not gets a buffer of its own for this launch.
void ClQueue::addLaunch(const KernelCall& call, Command& command) {
    cl_kernel kernel = static_cast<ClKernel*>(call.kernel)->handle.get();
    checkArgumentCount(query<cl_uint>(api().clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS), call.arguments.size());
    std::vector<std::pair<BufferRange, BufferRange>> copied; // In both, each range with its stand-in.
    std::vector<std::pair<BufferRange, BufferRange>> written;
    for (cl_uint i = 0; i < call.arguments.size(); ++i) {
        const auto* range = std::get_if<BufferRange>(&call.arguments[i]);
        if (range == nullptr || range->offset % alignment_ == 0) {
            setArgument(session_, kernel, i, call.arguments[i]);
            continue;
        }
        const BufferRange source = rangeToCopy(call, i, alignment_);
        auto found = std::ranges::find_if(copied, [&](const auto& one) { return startTogether(one.first, source); });
        if (found == copied.end()) {
            Buffer* buffer = command.standIns.emplace_back(std::make_unique<ClBuffer>(session_, source.size)).get();
            found = copied.emplace(copied.end(), source, BufferRange{buffer, 0, source.size});
            copy(found->second, source);
        }
        setArgument(session_, kernel, i, found->second);
        if (!range->onlyRead) {
            written.emplace_back(*range, found->second.part(0, range->size));
        }
    }
    command.launches.push_back(enqueue(session_, kernel, call.launch));
    command.transfer.reset();
    for (const auto& [range, standIn] : written) {
        const QueueEvent back = copy(range, standIn);
        command.transfer = std::move(static_cast<Command*>(back.pending())->transfer);
    }
}

QueueEvent ClQueue::launch(std::span<const KernelCall> calls) {
    std::this_thread::sleep_for(launchDelay_);
    auto command = std::make_unique<Command>(*this, "run the kernel");
    for (const KernelCall& call : calls) {
        addLaunch(call, *command);
    }
    return QueueEvent(std::move(command));
}

void ClQueue::waitFor(const QueueEvent& event) {
    if (const auto* other = static_cast<const Command*>(event.pending())) {
        cl_event awaited = other->last();
        api().clFlush(other->queue.session_.queue.get()); // Or its work might never be submitted.
        // A queue cannot wait for an event of another context, so there the host waits.
        check(other->queue.session_.context == session_.context
                  ? api().clEnqueueBarrierWithWaitList(session_.queue.get(), 1, &awaited, nullptr)
                  : api().clWaitForEvents(1, &awaited),
              "wait for another queue");
    }
}

void ClQueue::finish() {
    check(api().clFinish(session_.queue.get()), "run the device's work");
}

void ClQueue::prepareTimer() {
    if (!timer_ && (deviceType_ & CL_DEVICE_TYPE_GPU) != 0) {
        timer_.emplace(session_);
    }
}

Nanoseconds ClQueue::measure(std::span<const KernelCall> calls, Batching /*batching*/) {
    const auto run = [&] { return launch(calls).duration(); };
    prepareTimer();
    return timer_ ? timer_->time(run, static_cast<int>(calls.size())) : run();
}

bool ClQueue::leaveCaches(const BufferRange& range) {
    if (deviceType_ != CL_DEVICE_TYPE_CPU) {
        return false;
    }
    void* mapped = api().clEnqueueMapBuffer(session_.queue.get(), memoryOf(range), CL_TRUE, CL_MAP_READ, range.offset,
                                            range.size, 0, nullptr, nullptr, nullptr);
    if (mapped == nullptr) {
        return false;
    }
    const bool flushed = flushFromCaches({static_cast<const std::byte*>(mapped), range.size});
    enqueueTransfer("flush a buffer", api().clEnqueueUnmapMemObject, memoryOf(range), mapped);
    return flushed;
}

Owned<cl_event> enqueue(const Session& session, cl_kernel kernel, const Launch& launch) {
    std::array<std::size_t, 3> global{};
    std::ranges::transform(launch.grid, launch.block, global.begin(), std::multiplies());
    cl_event event = nullptr;
    check(api().clEnqueueNDRangeKernel(session.queue.get(), kernel, launch.dimensions, launch.offset.data(),
                                       global.data(), launch.anyBlock ? nullptr : launch.block.data(), 0, nullptr,
                                       &event),
          "launch the kernel with " + launch.describe());
    return Owned<cl_event>(event);
}

} // namespace tutti::opencl
