// A CUDA or HIP stream as a queue.
#include "device/gpu/gpu_device.h"

#include <cstring>
#include <mutex>

namespace tutti::gpu {
namespace {

/// Keeps the driver's events for use again, so that a launch need not make any.
class EventPool {
public:
    explicit EventPool(const Driver& driver) : driver_(driver) {}

    Owned record(Handle stream) {
        Owned event = take();
        driver_.check(driver_.recordEvent(event.get(), stream), "run the device's work");
        return event;
    }

    void giveBack(Owned event) {
        const std::scoped_lock lock(mutex_);
        if (event) {
            idle_.push_back(std::move(event));
        }
    }

    void waitBusily() {
        const std::scoped_lock lock(mutex_);
        flags_ = 0;
        idle_.clear();
    }

    unsigned flags() const { return flags_; }
    const Driver& driver() const { return driver_; }

private:
    Owned take() {
        const std::scoped_lock lock(mutex_);
        if (idle_.empty()) {
            return driver_.makeEvent(flags_);
        }
        Owned event = std::move(idle_.back());
        idle_.pop_back();
        return event;
    }

    const Driver& driver_;
    std::mutex mutex_;
    std::vector<Owned> idle_;
    unsigned flags_ = Driver::blockingEvent;
};

class GpuEvent : public QueueEvent::Pending {
public:
    /// Only a launch has a start.
    GpuEvent(EventPool& pool, Owned start, Owned end) : pool_(pool), start_(std::move(start)), end_(std::move(end)) {}
    GpuEvent(const GpuEvent&) = delete;
    GpuEvent& operator=(const GpuEvent&) = delete;
    ~GpuEvent() override {
        pool_.giveBack(std::move(start_));
        pool_.giveBack(std::move(end_));
    }

    Handle end() const { return end_.get(); }

    void wait() override {
        if (const int code = pool_.driver().waitForEvent(end_.get()); code != 0) {
            pool_.driver().check(code, start_ ? "run the kernel" : "copy a buffer");
        }
    }

    Nanoseconds duration() override { return pool_.driver().timeBetween(start_.get(), end_.get()); }

private:
    EventPool& pool_;
    Owned start_;
    Owned end_;
};

/// Copies between a device and ordinary host memory. The bus moves one pinned piece while the host fills or empties
/// the other.
class StagedCopier {
public:
    static constexpr std::size_t pieceBytes = std::size_t{512} << 10;

    StagedCopier(const Driver& driver, Handle stream)
        : driver_(driver), stream_(stream), moved_{driver.makeEvent(0), driver.makeEvent(0)} {
        Handle made = nullptr;
        driver_.check(driver_.allocatePinned(&made, 2 * pieceBytes, 0), "pin memory");
        pinned_.reset(made);
    }

    /// It returns when the last piece has been enqueued.
    void write(Address to, std::span<const std::byte> bytes) {
        std::size_t piece = 0;
        for (std::size_t done = 0; done < bytes.size(); done += pieceBytes, ++piece) {
            const std::size_t size = std::min(pieceBytes, bytes.size() - done);
            await(piece);
            std::memcpy(staged(piece), &bytes[done], size);
            started(driver_.startCopyToDevice(to + done, staged(piece), size, stream_), piece);
        }
    }

    /// It returns when the bytes have arrived.
    void read(Address from, std::span<std::byte> bytes) {
        const std::size_t pieces = (bytes.size() + pieceBytes - 1) / pieceBytes;
        const auto sizeOf = [&](std::size_t piece) { return std::min(pieceBytes, bytes.size() - piece * pieceBytes); };
        for (std::size_t piece = 0; piece <= pieces; ++piece) {
            if (piece < pieces) {
                started(driver_.startCopyToHost(staged(piece), from + piece * pieceBytes, sizeOf(piece), stream_),
                        piece);
            }
            if (piece > 0) {
                await(piece - 1);
                std::memcpy(&bytes[(piece - 1) * pieceBytes], staged(piece - 1), sizeOf(piece - 1));
            }
        }
    }

private:
    std::byte* staged(std::size_t piece) const {
        return static_cast<std::byte*>(pinned_.get()) + piece % 2 * pieceBytes;
    }
    void started(int code, std::size_t piece) const {
        driver_.check(code != 0 ? code : driver_.recordEvent(moved_[piece % 2].get(), stream_), "copy a buffer");
    }
    /// An event that was never recorded counts as passed.
    void await(std::size_t piece) const {
        driver_.check(driver_.waitForEvent(moved_[piece % 2].get()), "copy a buffer");
    }

    const Driver& driver_;
    Handle stream_;
    std::array<Owned, 2> moved_;
    Owned pinned_{nullptr, driver_.releasePinned};
};

class GpuQueue : public Queue {
public:
    GpuQueue(const Driver& driver, int ordinal, Handle stream)
        : driver_(driver), ordinal_(ordinal), stream_(stream, driver.destroyStream), events_(driver) {}

    QueueEvent write(const BufferRange& to, const std::byte* from) override {
        copier().write(addressOf(to), {from, to.size});
        return eventSince(nullptr);
    }

    QueueEvent read(const BufferRange& from, std::byte* to) override {
        copier().read(addressOf(from), {to, from.size});
        return QueueEvent();
    }

    QueueEvent writePinned(const BufferRange& to, const std::byte* from) override {
        driver_.check(driver_.startCopyToDevice(addressOf(to), from, to.size, stream_.get()), "copy a buffer");
        return eventSince(nullptr);
    }

    QueueEvent readPinned(const BufferRange& from, std::byte* to) override {
        driver_.check(driver_.startCopyToHost(to, addressOf(from), from.size, stream_.get()), "copy a buffer");
        return eventSince(nullptr);
    }

    QueueEvent fill(const BufferRange& range, std::byte value) override {
        driver_.check(driver_.fill(addressOf(range), static_cast<unsigned char>(value), range.size, stream_.get()),
                      "fill a buffer");
        return eventSince(nullptr);
    }

    QueueEvent copy(const BufferRange& to, const BufferRange& from) override {
        const int code = ordinalOf(to) == ordinalOf(from)
                             ? driver_.copyOnDevice(addressOf(to), addressOf(from), to.size, stream_.get())
                             : driver_.copyFromPeer(addressOf(to), ordinalOf(to), addressOf(from), ordinalOf(from),
                                                    to.size, stream_.get());
        driver_.check(code, "copy a buffer");
        return eventSince(nullptr);
    }

    QueueEvent launch(std::span<const KernelCall> calls) override {
        const LaunchTimer::Start start = prepareLaunches(calls);
        Owned started = events_.record(stream_.get());
        start(stream_.get());
        return eventSince(started.release());
    }

    void waitFor(const QueueEvent& event) override {
        if (const auto* pending = static_cast<const GpuEvent*>(event.pending())) {
            driver_.check(driver_.holdUntilEvent(stream_.get(), pending->end(), 0), "wait for another stream");
        }
    }

    void finish() override { driver_.check(driver_.waitForStream(stream_.get()), "run the device's work"); }

    Nanoseconds measure(std::span<const KernelCall> calls, Batching batching) override {
        if (!timer_) {
            timer_.emplace(driver_, ordinal_, stream_.get(), events_.flags());
        }
        const LaunchTimer::Start start = prepareLaunches(calls);
        return batching == Batching::Allowed ? timer_->timeInBatch(start) : timer_->time(start, calls.size());
    }

    void waitBusily() override { events_.waitBusily(); }
    std::size_t stagingBytes() const override { return 2 * StagedCopier::pieceBytes; }

private:
    StagedCopier& copier() { return copier_ ? *copier_ : copier_.emplace(driver_, stream_.get()); }

    QueueEvent eventSince(Handle start) {
        Owned owned(start, driver_.destroyEvent);
        return QueueEvent(std::make_unique<GpuEvent>(events_, std::move(owned), events_.record(stream_.get())));
    }

    const Driver& driver_;
    int ordinal_;
    Owned stream_;
    EventPool events_;
    std::optional<StagedCopier> copier_; ///< It is made for the first copy.
    std::optional<LaunchTimer> timer_;   ///< It is made for the first sample.
};

} // namespace

std::unique_ptr<Queue> makeQueue(const Driver& driver, int ordinal, Handle stream) {
    return std::make_unique<GpuQueue>(driver, ordinal, stream);
}

} // namespace tutti::gpu
