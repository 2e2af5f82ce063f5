// A CUDA or HIP device. All but copiers use one stream, which keeps them in order: the default one, or a part's own.
#include "core/error.h"
#include "device/division.h"
#include "device/gpu/gpu_driver.h"
#include "device/gpu/launch_timer.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>

namespace tutti::gpu {
namespace {

class GpuBuffer : public Buffer {
public:
    GpuBuffer(const Driver& driver, Handle stream, std::size_t size) : driver_(driver), stream_(stream) {
        driver_.check(driver_.allocate(&address_, size), fmt::format("allocate {} bytes", size));
    }
    GpuBuffer(const GpuBuffer&) = delete;
    GpuBuffer& operator=(const GpuBuffer&) = delete;
    ~GpuBuffer() override { driver_.release(address_); }

    Address address() const { return address_; }

    void write(std::size_t offset, std::span<const std::byte> bytes) override {
        const Address to = address_ + offset;
        finish(stream_ != nullptr ? driver_.startCopyToDevice(to, bytes.data(), bytes.size(), stream_)
                                  : driver_.copyToDevice(to, bytes.data(), bytes.size()),
               "write to the device");
    }
    void read(std::size_t offset, std::span<std::byte> bytes) const override {
        driver_.check(driver_.copyToHost(bytes.data(), address_ + offset, bytes.size()), "read from the device");
    }
    void fill(std::size_t offset, std::size_t size, std::byte value) override {
        finish(driver_.fill(address_ + offset, static_cast<unsigned char>(value), size, stream_), "fill a buffer");
    }
    void copy(std::size_t offset, const Buffer& source, std::size_t sourceOffset, std::size_t size) override {
        const Address from = static_cast<const GpuBuffer&>(source).address_ + sourceOffset;
        finish(driver_.copyOnDevice(address_ + offset, from, size, stream_), "copy a buffer");
    }

private:
    /// A part's stream is in no order with read(), so nothing is left on it.
    void finish(int code, const char* action) const {
        driver_.check(code != 0 || stream_ == nullptr ? code : driver_.waitForStream(stream_), action);
    }

    const Driver& driver_;
    Handle stream_;
    Address address_ = 0;
};

/// The bus moves one pinned piece while the host fills or empties the other.
class GpuCopier : public Copier {
public:
    explicit GpuCopier(const Driver& driver) : driver_(driver), moved_{driver.makeEvent(0), driver.makeEvent(0)} {
        Handle made = nullptr;
        driver_.check(driver_.createStream(&made, Driver::independentStream), "make a stream");
        stream_.reset(made);
        driver_.check(driver_.allocatePinned(&made, 2 * pieceBytes, 0), "pin memory");
        pinned_.reset(made);
    }

    void write(Buffer& buffer, std::size_t offset, std::span<const std::byte> bytes) override {
        const Address to = static_cast<GpuBuffer&>(buffer).address() + offset;
        std::size_t piece = 0;
        for (std::size_t done = 0; done < bytes.size(); done += pieceBytes, ++piece) {
            const std::size_t size = std::min(pieceBytes, bytes.size() - done);
            await(piece);
            std::memcpy(staged(piece), &bytes[done], size);
            started(driver_.startCopyToDevice(to + done, staged(piece), size, stream_.get()), piece);
        }
        await(piece + 1);
    }

    void read(const Buffer& buffer, std::size_t offset, std::span<std::byte> bytes) override {
        const Address from = static_cast<const GpuBuffer&>(buffer).address() + offset;
        const std::size_t pieces = (bytes.size() + pieceBytes - 1) / pieceBytes;
        const auto sizeOf = [&](std::size_t piece) { return std::min(pieceBytes, bytes.size() - piece * pieceBytes); };
        for (std::size_t piece = 0; piece <= pieces; ++piece) {
            if (piece < pieces) {
                started(driver_.startCopyToHost(staged(piece), from + piece * pieceBytes, sizeOf(piece), stream_.get()),
                        piece);
            }
            if (piece > 0) {
                await(piece - 1);
                std::memcpy(&bytes[(piece - 1) * pieceBytes], staged(piece - 1), sizeOf(piece - 1));
            }
        }
    }

    std::size_t stagingBytes() const override { return 2 * pieceBytes; }

private:
    static constexpr std::size_t pieceBytes = std::size_t{512} << 10;

    std::byte* staged(std::size_t piece) const {
        return static_cast<std::byte*>(pinned_.get()) + piece % 2 * pieceBytes;
    }
    void started(int code, std::size_t piece) const {
        driver_.check(code != 0 ? code : driver_.recordEvent(moved_[piece % 2].get(), stream_.get()), "copy a buffer");
    }
    /// An event that was never recorded counts as passed.
    void await(std::size_t piece) const {
        driver_.check(driver_.waitForEvent(moved_[piece % 2].get()), "copy a buffer");
    }

    const Driver& driver_;
    std::array<Owned, 2> moved_;
    Owned stream_{nullptr, driver_.destroyStream};
    Owned pinned_{nullptr, driver_.releasePinned};
};

class GpuKernel : public Kernel {
public:
    GpuKernel(const Driver& driver, Handle stream, const Binary& binary, unsigned eventFlags,
              std::function<LaunchTimer&()> timer)
        : driver_(driver), stream_(stream), timer_(std::move(timer)), module_(driver.load(binary.code)),
          start_(driver.makeEvent(eventFlags)), end_(driver.makeEvent(eventFlags)) {
        driver_.check(driver_.findFunction(&function_, module_.get(), binary.entry.c_str()),
                      "find kernel '" + binary.entry + "'");
        parameterSizes_ = driver_.parameterSizes(function_, binary);
    }

    Nanoseconds run(const Launch& launch, std::span<const Argument> arguments) override {
        const LaunchTimer::Start start = prepare(launch, arguments);
        const int recorded = driver_.recordEvent(start_.get(), stream_);
        start(stream_);
        const int ended = driver_.recordEvent(end_.get(), stream_);
        float milliseconds = 0;
        for (const int code : {recorded, ended, driver_.waitForEvent(end_.get()),
                               driver_.millisecondsBetween(&milliseconds, start_.get(), end_.get())}) {
            driver_.check(code, "run the kernel");
        }
        return std::max(fromSeconds(milliseconds / 1e3), Nanoseconds(1));
    }

    Nanoseconds measure(const Launch& launch, std::span<const Argument> arguments) override {
        return timer_().time(prepare(launch, arguments));
    }

    Nanoseconds measureInBatch(const Launch& launch, std::span<const Argument> arguments) override {
        return timer_().timeInBatch(prepare(launch, arguments));
    }

    void setSymbol(const std::string& name, std::span<const std::byte> bytes) override {
        Address address = 0;
        std::size_t room = 0;
        driver_.check(driver_.findSymbol(&address, &room, module_.get(), name.c_str()), "find the symbol " + name);
        checkSymbolSize(name, room, bytes.size());
        driver_.check(driver_.copyToDevice(address, bytes.data(), bytes.size()), "write to the symbol " + name);
        if (stream_ != nullptr) {
            driver_.check(driver_.waitForStream(nullptr), "write to the symbol " + name);
        }
    }

    std::optional<std::int64_t> residentBlocks(const Launch& launch) override {
        allowSharedBytes(launch);
        int blocks = 0;
        const int code =
            driver_.residentBlocks(&blocks, function_, static_cast<int>(launch.threadsPerBlock()), launch.sharedBytes);
        return code == 0 ? std::optional(blocks) : std::nullopt;
    }

private:
    void allowSharedBytes(const Launch& launch) {
        if (launch.sharedBytes > allowedSharedBytes_) {
            driver_.allowSharedBytes(function_, launch.sharedBytes);
            allowedSharedBytes_ = launch.sharedBytes;
        }
    }

    /// Gives a function that puts the kernel on a stream. All that the host can do beforehand is done here.
    LaunchTimer::Start prepare(const Launch& launch, std::span<const Argument> arguments) {
        if (std::max({std::ranges::max(launch.grid), std::ranges::max(launch.block), launch.sharedBytes}) > INT32_MAX) {
            throw Error::failure("cannot launch the kernel with " + launch.describe() +
                                 ": a size does not fit in 32 bits");
        }
        values_ = encode(arguments);
        pointers_.clear();
        std::ranges::transform(values_, std::back_inserter(pointers_), [](auto& value) { return value.data(); });
        allowSharedBytes(launch);
        return [this, &launch](Handle stream) {
            const int code =
                driver_.launch(function_, launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0],
                               launch.block[1], launch.block[2], launch.sharedBytes, stream, pointers_.data(), nullptr);
            if (code != 0) {
                driver_.check(code, "launch the kernel with " + launch.describe());
            }
        };
    }

    /// The driver copies as many bytes as the kernel declares, whatever it is given, so sizes are checked here.
    std::vector<std::vector<std::byte>> encode(std::span<const Argument> arguments) const {
        checkArgumentCount(parameterSizes_ ? parameterSizes_->size() : arguments.size(), arguments.size());
        std::vector<std::vector<std::byte>> values;
        for (const Argument& argument : arguments) {
            const auto* range = std::get_if<BufferRange>(&argument);
            values.push_back(std::get<1>(
                range ? scalarArgument(static_cast<GpuBuffer*>(range->buffer)->address() + range->offset) : argument));
            const std::size_t declared = parameterSizes_ ? (*parameterSizes_)[values.size() - 1] : values.back().size();
            if (declared != values.back().size()) {
                throw Error::badInput(fmt::format("the kernel's argument {} has {} bytes, but the project gives it {}",
                                                  values.size(), declared, values.back().size()));
            }
        }
        return values;
    }

    const Driver& driver_;
    Handle stream_;
    std::function<LaunchTimer&()> timer_;
    Owned module_;
    Owned start_;
    Owned end_;
    Handle function_ = nullptr;
    std::size_t allowedSharedBytes_ = 0;
    std::optional<std::vector<std::size_t>> parameterSizes_;
    std::vector<Bytes> values_; ///< The arguments of the latest launch.
    std::vector<void*> pointers_;
};

class GpuDevice : public Device {
public:
    /// It owns the stream.
    GpuDevice(const Driver& driver, int ordinal, Handle stream = nullptr)
        : driver_(driver), ordinal_(ordinal), stream_(stream, driver.destroyStream) {
        driver_.activate(ordinal);
    }

    std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
        return std::make_unique<GpuBuffer>(driver_, stream_.get(), bytes);
    }
    std::unique_ptr<Kernel> load(const Binary& binary) override {
        return std::make_unique<GpuKernel>(driver_, stream_.get(), binary, eventFlags_, [this]() -> LaunchTimer& {
            return timer_ ? *timer_ : timer_.emplace(driver_, ordinal_, stream_.get(), eventFlags_);
        });
    }
    bool usable() override { return (stream_ ? driver_.waitForStream(stream_.get()) : driver_.waitForDevice()) == 0; }
    void attach() override { driver_.activate(ordinal_); }
    std::unique_ptr<Copier> copier() override { return std::make_unique<GpuCopier>(driver_); }
    void waitBusily() override { eventFlags_ = 0; }
    std::unique_ptr<Division> divide(std::span<const std::int64_t> counts) override;

private:
    const Driver& driver_;
    int ordinal_;
    Owned stream_;
    unsigned eventFlags_ = Driver::blockingEvent;
    std::optional<LaunchTimer> timer_; ///< It is made for the first sample.
};

class GpuDivision : public Division {
public:
    GpuDivision(const Driver& driver, int ordinal, std::unique_ptr<Parts> parts)
        : Division(parts ? parts->granted : std::vector<std::int64_t>()), driver_(driver), ordinal_(ordinal),
          parts_(std::move(parts)) {}

    std::unique_ptr<Device> open(std::size_t part, int priority) override {
        driver_.activate(ordinal_);
        int least = 0;
        int greatest = 0;
        driver_.check(driver_.priorityRange(&least, &greatest), "read the streams' priorities");
        const int own = std::clamp(least - priority, greatest, least);
        Handle stream = parts_ ? parts_->makeStream(part, own) : nullptr;
        if (!parts_) {
            driver_.check(driver_.createRankedStream(&stream, Driver::independentStream, own), "make a stream");
        }
        return std::make_unique<GpuDevice>(driver_, ordinal_, stream);
    }

private:
    const Driver& driver_;
    int ordinal_;
    std::unique_ptr<Parts> parts_;
};

std::unique_ptr<Division> GpuDevice::divide(std::span<const std::int64_t> counts) {
    attach();
    return std::make_unique<GpuDivision>(driver_, ordinal_,
                                         counts.empty() ? nullptr : driver_.divide(ordinal_, counts));
}

} // namespace

std::unique_ptr<Device> makeDevice(const Driver& driver, int ordinal) {
    return std::make_unique<GpuDevice>(driver, ordinal);
}

} // namespace tutti::gpu
