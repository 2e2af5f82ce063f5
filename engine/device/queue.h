// How work reaches a device: launches and copies are put on a queue, and each gives an event.
//
// Enqueueing, waiting and timing are separate acts. A back end may finish the work before it returns, as the host does.
// Failures throw Error, either at once or from the wait.
#pragma once

#include "core/duration.h"
#include "device/kernel_spec.h"

#include <memory>
#include <span>
#include <variant>

namespace tutti {

class Kernel;

/// Memory on a device. Only a queue of that device, or of one of its parts, can read and write it.
class Buffer {
public:
    virtual ~Buffer() = default;
};

/// Part of a buffer, which a kernel sees as a pointer.
struct BufferRange {
    /// An offset that is not a multiple of this may cost OpenCL a copy.
    static constexpr std::size_t alignment = 4096;

    Buffer* buffer = nullptr;
    std::size_t offset = 0;
    std::size_t size = 0;
    bool onlyRead = false;

    BufferRange part(std::size_t first, std::size_t bytes) const { return {buffer, offset + first, bytes, onlyRead}; }
};

struct LocalMemory {
    std::size_t size = 0;

    TUTTI_FIELDS(size)
};

/// A buffer, the bytes of a scalar, or an amount of OpenCL's local memory.
using Argument = std::variant<BufferRange, Bytes, LocalMemory>;

inline Argument argumentOf(const PassedValue& value) {
    return value.localBytes > 0 ? Argument(LocalMemory{value.localBytes}) : Argument(value.bytes);
}

template <typename T>
Argument scalarArgument(T value) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    return Bytes(bytes.begin(), bytes.end());
}

struct KernelCall {
    Kernel* kernel = nullptr;
    Launch launch;
    std::vector<Argument> arguments;
};

/// The end of some work on a queue. It must not outlive that queue. Dropping it cancels nothing.
class QueueEvent {
public:
    /// What a back end knows of work that may not have ended.
    class Pending {
    public:
        virtual ~Pending() = default;
        virtual void wait() = 0;
        /// It is asked only of launches that have ended.
        virtual Nanoseconds duration() = 0;
    };

    /// Of work that has ended already.
    explicit QueueEvent(Nanoseconds duration = {}) : duration_(duration) {}
    explicit QueueEvent(std::unique_ptr<Pending> pending) : pending_(std::move(pending)) {}

    void wait() const {
        if (pending_) {
            pending_->wait();
        }
    }

    /// Waits for launches, and gives their time by the device's clock. On a GPU that includes the launch itself.
    Nanoseconds duration() const {
        wait();
        return std::max(pending_ ? pending_->duration() : duration_, Nanoseconds(1));
    }

    Pending* pending() const { return pending_.get(); }

private:
    std::unique_ptr<Pending> pending_;
    Nanoseconds duration_{};
};

enum class Batching {
    Never,
    Allowed ///< The calls may run many times in a row, since the mean resolves a short kernel better.
};

/// Its work is done in the order given, and in no order with other queues'. It is for one thread at a time, except on
/// the host, where the calling thread does the work.
class Queue {
public:
    virtual ~Queue() = default;

    /// The host's bytes must last until the event has passed.
    [[nodiscard]] virtual QueueEvent write(const BufferRange& to, const std::byte* from) = 0;
    [[nodiscard]] virtual QueueEvent read(const BufferRange& from, std::byte* to) = 0;
    /// Like those two, for bytes that Device::pinHostMemory() has pinned. They need no staging.
    [[nodiscard]] virtual QueueEvent writePinned(const BufferRange& to, const std::byte* from) {
        return write(to, from);
    }
    [[nodiscard]] virtual QueueEvent readPinned(const BufferRange& from, std::byte* to) { return read(from, to); }
    virtual QueueEvent fill(const BufferRange& range, std::byte value) = 0;
    /// The two have the same size. The source may lie on a device that this one reaches().
    virtual QueueEvent copy(const BufferRange& to, const BufferRange& from) = 0;
    /// Launches the kernels one after another, as one piece of work. Arguments that do not match a kernel's in number
    /// or size are refused, as far as the driver tells them.
    virtual QueueEvent launch(std::span<const KernelCall> calls) = 0;

    /// Holds back later work until an event of another queue of this device has passed.
    virtual void waitFor(const QueueEvent& event) { event.wait(); }
    /// Waits for all its work.
    virtual void finish() {}

    /// Launches the kernels and waits, for a sample. Unlike an event's duration, the time leaves out the first launch.
    virtual Nanoseconds measure(std::span<const KernelCall> calls, Batching /*batching*/) {
        return launch(calls).duration();
    }
    /// Takes the range out of the device's caches, if there is a direct way.
    virtual bool leaveCaches(const BufferRange& /*range*/) { return false; }
    /// From now on its events are waited for by spinning, which ends sooner than a sleep and costs a core.
    virtual void waitBusily() {}
    /// If it belongs to a Stream, the driver's handle, on which a library can enqueue. Otherwise it is null.
    virtual void* handle() { return nullptr; }
    /// The pinned host memory through which it copies.
    virtual std::size_t stagingBytes() const { return 0; }
};

/// Waits for the range's bytes. A range with no buffer has none.
inline Bytes download(Queue& queue, const BufferRange& range) {
    Bytes bytes(range.size);
    if (!bytes.empty()) {
        queue.read(range, bytes.data()).wait();
    }
    return bytes;
}

} // namespace tutti
