// A CUDA or HIP stream for running ahead.
//
// After a fault the driver refuses to say which events had passed. So where it can, the GPU also counts its marks in
// the host's memory. That count outlasts a fault, and reading it needs no call of the driver.
#include "device/gpu/gpu_stream.h"

#include "device/gpu/gpu_device.h"

#include <atomic>

namespace tutti::gpu {

std::optional<Nanoseconds> EventClock::timeOf(const std::shared_ptr<void>& event) {
    constexpr float longestMilliseconds = 100; // The driver's float is then still exact to 10 ns.
    float milliseconds = 0;
    if (base_ && driver_.millisecondsBetween(&milliseconds, base_.get(), event.get()) != 0) {
        return std::nullopt;
    }
    const Nanoseconds time = baseTime_ + fromSeconds(milliseconds / 1e3);
    if (!base_ || milliseconds > longestMilliseconds) {
        base_ = event;
        baseTime_ = time;
    }
    return time;
}

namespace {

/// Events that go back to a list when their last owner lets go. The list lasts as long as any of them.
class SharedEvents : public std::enable_shared_from_this<SharedEvents> {
public:
    SharedEvents(const Driver& driver, unsigned flags) : driver_(driver), flags_(flags) {}

    std::shared_ptr<void> take() {
        Owned event(nullptr, driver_.destroyEvent);
        if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
            event = std::move(idle_.back());
            idle_.pop_back();
        }
        return {event ? event.release() : driver_.makeEvent(flags_).release(), [self = shared_from_this()](Handle own) {
                    const std::scoped_lock lock(self->mutex_);
                    self->idle_.emplace_back(own, self->driver_.destroyEvent);
                }};
    }

private:
    const Driver& driver_;
    unsigned flags_;
    std::mutex mutex_;
    std::vector<Owned> idle_;
};

/// Launches give no events. The rest is left to an ordinary queue on the same stream, once the launches have been made.
class EventlessQueue : public Queue {
public:
    EventlessQueue(Queue& ordinary, Handle stream, LaunchThread& thread)
        : ordinary_(ordinary), stream_(stream), thread_(thread) {}

    QueueEvent write(const BufferRange& to, const std::byte* from) override { return ordinary().write(to, from); }
    QueueEvent read(const BufferRange& from, std::byte* to) override { return ordinary().read(from, to); }
    QueueEvent fill(const BufferRange& range, std::byte value) override { return ordinary().fill(range, value); }
    QueueEvent copy(const BufferRange& to, const BufferRange& from) override { return ordinary().copy(to, from); }
    void finish() override { ordinary().finish(); }

    void* handle() override {
        thread_.finish();
        return stream_;
    }

    QueueEvent launch(std::span<const KernelCall> calls) override {
        for (const KernelCall& call : calls) {
            startLaunch(call, stream_, thread_);
        }
        return QueueEvent();
    }

private:
    Queue& ordinary() {
        thread_.finish();
        return ordinary_;
    }

    Queue& ordinary_;
    Handle stream_;
    LaunchThread& thread_;
};

class GpuStream : public Stream {
public:
    GpuStream(const Driver& driver, std::shared_ptr<Queue> ordinary, Handle stream, StreamHelpers& helpers)
        : driver_(driver), ordinary_(std::move(ordinary)), stream_(stream), queue_(*ordinary_, stream, helpers.thread),
          clock_(helpers.clock), thread_(helpers.thread) {
        if (Handle made = nullptr;
            driver.writeValue != nullptr && driver.allocatePinned(&made, sizeof(Count), Driver::mappedMemory) == 0) {
            counter_.reset(new (made) Count(0));
            if (driver.writeValue(stream_, reinterpret_cast<Address>(made), 0, 0) != 0) {
                counter_.reset();
            }
        }
    }
    GpuStream(const GpuStream&) = delete;
    GpuStream& operator=(const GpuStream&) = delete;
    ~GpuStream() override { driver_.waitForStream(stream_); }

    Queue& queue() override { return queue_; }

    std::shared_ptr<Mark> mark(MarkUse use) override {
        auto mark = std::make_shared<GpuMark>(*this, ++marks_, use == MarkUse::Time);
        if (use != MarkUse::Progress || !counter_) {
            mark->event = (mark->timed ? timedEvents_ : plainEvents_)->take();
            thread_.make(Kind::RecordEvent, stream_, mark->event.get());
        }
        if (counter_) {
            thread_.make(Kind::WriteValue, stream_, counter_.get(), marks_);
        }
        mark->calls = thread_.sent();
        return mark;
    }

    void waitFor(const Mark& mark) override {
        // Events go back to a list and are not destroyed, and one is recorded again only after this call is made.
        thread_.make(Kind::WaitForEvent, stream_, static_cast<const GpuMark&>(mark).event.get());
    }

    void check() override {
        thread_.check();
        if (const int code = driver_.queryStream(stream_); code != Driver::notReady) {
            driver_.check(code, "run the kernel");
        }
    }

    void* handleOf(const BufferRange& range) override { return reinterpret_cast<void*>(addressOf(range)); }

private:
    using Kind = LaunchThread::Call::Kind;
    using Count = std::atomic<std::uint32_t>;

    struct GpuMark : Mark {
        GpuMark(GpuStream& stream, std::uint32_t number, bool timed) : stream(stream), number(number), timed(timed) {}

        bool hasPassed() override {
            if (const auto* count = static_cast<const Count*>(stream.counter_.get())) {
                return static_cast<std::int32_t>(count->load(std::memory_order_acquire) - number) >= 0; // It wraps.
            }
            return stream.thread_.hasMade(calls) && stream.driver_.queryEvent(event.get()) == 0;
        }
        bool outlastsFaults() const override { return stream.counter_ != nullptr; }
        void wait() override {
            while (!stream.thread_.hasMade(calls) && !stream.thread_.hasFailed()) {
                std::this_thread::yield();
            }
            if (event && stream.thread_.hasMade(calls)) {
                stream.driver_.waitForEvent(event.get());
            } else {
                stream.driver_.waitForStream(stream.stream_);
            }
        }
        std::optional<Nanoseconds> time() override { return timed ? stream.clock_.timeOf(event) : std::nullopt; }

        GpuStream& stream;
        std::uint32_t number;
        bool timed;
        std::uint64_t calls = 0; ///< The driver has it once the thread has made so many.
        std::shared_ptr<void> event;
    };

    const Driver& driver_;
    std::shared_ptr<Queue> ordinary_;
    Handle stream_;
    EventlessQueue queue_;
    EventClock& clock_;
    LaunchThread& thread_;
    std::shared_ptr<SharedEvents> plainEvents_ = std::make_shared<SharedEvents>(driver_, Driver::untimedEvent);
    std::shared_ptr<SharedEvents> timedEvents_ = std::make_shared<SharedEvents>(driver_, 0);
    Owned counter_{nullptr, driver_.releasePinned};
    std::uint32_t marks_ = 0;
};

} // namespace

std::unique_ptr<Stream> makeStream(const Driver& driver, std::shared_ptr<Queue> ordinary, Handle stream,
                                   StreamHelpers& helpers) {
    return std::make_unique<GpuStream>(driver, std::move(ordinary), stream, helpers);
}

} // namespace tutti::gpu
