// A CUDA or HIP device, and its parts. Each part has a stream of its own.
#include "device/gpu/gpu_device.h"

#include "core/error.h"
#include "device/division.h"
#include "device/gpu/gpu_stream.h"
#include "device/gpu/launcher_host.h"

#include <algorithm>

namespace tutti::gpu {
namespace {

/// The default stream, unless its work would stall every part. Then it is an ordinary stream, which keeps in order with
/// a launcher's work on the default one, and with no other.
Handle streamOfWholeDevice(const Driver& driver, int ordinal) {
    Handle stream = nullptr;
    if (driver.partsWaitForDefaultStream()) {
        driver.activate(ordinal);
        driver.check(driver.createStream(&stream, 0), "make a stream");
    }
    return stream;
}

class GpuDevice : public Device {
public:
    /// It owns a part's stream. With none, it is the whole device.
    GpuDevice(const Driver& driver, int ordinal, Handle partStream = nullptr)
        : driver_(driver), ordinal_(ordinal), isPart_(partStream != nullptr),
          stream_(isPart_ ? partStream : streamOfWholeDevice(driver, ordinal)),
          queue_(makeQueue(driver, ordinal, stream_)) {
        driver_.activate(ordinal);
    }

    std::unique_ptr<Buffer> allocate(std::size_t bytes) override { return allocateBuffer(driver_, ordinal_, bytes); }
    std::unique_ptr<Module> load(const Binary& binary) override { return loadModule(driver_, binary, stream_); }
    Queue& queue() override { return *queue_; }

    std::unique_ptr<Queue> openQueue() override {
        Handle stream = nullptr;
        driver_.check(driver_.createStream(&stream, Driver::independentStream), "make a stream");
        return makeQueue(driver_, ordinal_, stream);
    }

    std::unique_ptr<Stream> openStream(bool urgent) override {
        if (isPart_) {
            return makeStream(driver_, queue_, stream_, helpers_);
        }
        int least = 0;
        int greatest = 0;
        driver_.check(driver_.priorityRange(&least, &greatest), "read the streams' priorities");
        Handle stream = nullptr;
        const int usual = std::clamp(0, greatest, least);
        driver_.check(driver_.createRankedStream(&stream, Driver::independentStream, urgent ? greatest : usual),
                      "make a stream");
        return makeStream(driver_, makeQueue(driver_, ordinal_, stream), stream, helpers_);
    }

    std::unique_ptr<LaunchGraph> makeLaunchGraph() override { return gpu::makeLaunchGraph(driver_); }

    std::shared_ptr<void> pinHostMemory(std::span<std::byte> bytes) override {
        if (driver_.registerHostMemory(bytes.data(), bytes.size(), Driver::portableMemory) != 0) {
            return nullptr;
        }
        return {bytes.data(), driver_.unregisterHostMemory};
    }

    bool reaches(Device& other) override {
        const auto* gpu = dynamic_cast<const GpuDevice*>(&other);
        return gpu != nullptr && &gpu->driver_ == &driver_ &&
               (gpu->ordinal_ == ordinal_ || driver_.enablePeer(ordinal_, gpu->ordinal_));
    }

    bool usable() override { return (isPart_ ? driver_.waitForStream(stream_) : driver_.waitForDevice()) == 0; }
    std::uintptr_t addressOf(const BufferRange& range) override { return gpu::addressOf(range); }

    std::optional<int> gpuNumber() const override { return ordinal_; }

    Bytes encode(const TensorMap& map, std::uintptr_t address) override {
        std::optional<Bytes> encoded = driver_.encode(map, address);
        return encoded ? std::move(*encoded) : Device::encode(map, address);
    }

    std::unique_ptr<Launcher> loadLauncher(const Binary& binary) override {
        if (isPart_) {
            throw Error::badInput("a launcher chooses its own streams, so it cannot be kept to a part of a GPU");
        }
        if (!launcherHost_) {
            launcherHost_.emplace(driver_, ordinal_);
        }
        return launcherHost_->load(binary);
    }

    void attach() override { driver_.activate(ordinal_); }
    std::unique_ptr<Division> divide(std::span<const std::int64_t> counts) override;

private:
    const Driver& driver_;
    int ordinal_;
    bool isPart_;
    Handle stream_;
    std::shared_ptr<Queue> queue_;
    StreamHelpers helpers_{driver_, ordinal_};
    std::optional<LauncherHost> launcherHost_; ///< It is made for the first launcher.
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
        Handle stream = nullptr;
        if (parts_) {
            stream = parts_->makeStream(part, own);
        } else {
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
