// A queue for running ahead of the device. Its launches give no events, which cost as much as a short launch does.
// Its owner places marks instead, as seldom as it can.
#pragma once

#include "device/compiler.h"
#include "device/queue.h"

namespace tutti {

/// One thread at a time enqueues on a stream. Another may meanwhile look at its marks and call check().
class Stream {
public:
    /// What a mark will be used for. Each allows the uses before it, and costs more.
    enum class MarkUse : std::uint8_t { Progress, Order, Time };

    /// The end of the work that was enqueued before it. It must not outlive its stream.
    class Mark {
    public:
        virtual ~Mark() = default;
        /// It stays false if that work fails.
        virtual bool hasPassed() = 0;
        /// Whether hasPassed() still tells the truth after later work has faulted.
        virtual bool outlastsFaults() const { return false; }
        /// Sleeps until the work has ended or failed.
        virtual void wait() = 0;
        /// When it passed, on a clock that the device's streams share. One thread at a time may ask.
        virtual std::optional<Nanoseconds> time() = 0;
    };

    virtual ~Stream() = default;

    virtual Queue& queue() = 0;
    virtual std::shared_ptr<Mark> mark(MarkUse use) = 0;
    /// Whether every mark allows every use, and costs next to nothing.
    virtual bool marksAreFree() const { return false; }
    /// Holds back later work until a mark of another stream of this device has passed.
    virtual void waitFor(const Mark& mark) = 0;
    /// Throws if some of its work has failed. It does not wait.
    virtual void check() = 0;

    /// What a library takes for the range: a device pointer, or a cl_mem.
    virtual void* handleOf(const BufferRange& range) = 0;
};

/// Launches that are given to the driver once, with their order, and are then started as a whole: a CUDA or HIP graph.
/// Their kernels and buffers must last as long as it is used.
class LaunchGraph {
public:
    virtual ~LaunchGraph() = default;

    /// Begins the next piece, which follows the earlier pieces with these numbers. What is launched on the queue
    /// becomes part of the piece, and does not run. Throws if a launch cannot be part of a graph.
    virtual Queue& addPiece(std::span<const std::size_t> after) = 0;
    /// Comes after the last piece.
    virtual void complete() = 0;
    /// The queue is that of one of the device's streams.
    virtual void start(Queue& queue) = 0;
};

/// Whether the code has variables outside its functions, through which two of its launches could disturb each other.
bool hasGlobalVariables(const Binary& binary);

} // namespace tutti
