#include "device/opencl/opencl_device.h"

#include "core/error.h"
#include "device/division.h"
#include "device/opencl/opencl_queue.h"
#include "device/opencl/opencl_stream.h"

#include <algorithm>

namespace tutti::opencl {
namespace {

Owned<cl_program> buildProgram(const Session& session, const Binary& binary) {
    if (binary.sourceOptions) {
        std::string log;
        auto built = session.build(binary.code, *binary.sourceOptions, log);
        if (!built) {
            throw Error::failure("cannot load the kernel: " + log);
        }
        return built;
    }
    const auto* code = reinterpret_cast<const unsigned char*>(binary.code.data());
    const std::size_t size = binary.code.size();
    auto loaded = create("load the kernel", api().clCreateProgramWithBinary, session.context.get(), 1, &session.device,
                         &size, &code, nullptr);
    check(api().clBuildProgram(loaded.get(), 1, &session.device, binary.loadOptions.c_str(), nullptr, nullptr),
          "load the kernel");
    return loaded;
}

class ClModule : public Module {
public:
    ClModule(const Session& session, const Binary& binary) : program_(buildProgram(session, binary)) {
        for (const std::string& entry : binary.entries) {
            kernels_.emplace_back(
                create("find kernel '" + entry + "'", api().clCreateKernel, program_.get(), entry.c_str()));
        }
    }

    Kernel& kernel(std::size_t entry) override { return kernels_.at(entry); }

private:
    Owned<cl_program> program_;
    std::vector<ClKernel> kernels_;
};

class ClDevice : public Device {
public:
    explicit ClDevice(Session session, Nanoseconds launchDelay = {}) : queue_(std::move(session), launchDelay) {}

    std::unique_ptr<Buffer> allocate(std::size_t bytes) override { return std::make_unique<ClBuffer>(session_, bytes); }
    std::unique_ptr<Module> load(const Binary& binary) override {
        queue_.prepareTimer(); // During a timing, a suspended compile job could hold the lock on the driver's cache.
        return std::make_unique<ClModule>(session_, binary);
    }
    Queue& queue() override { return queue_; }
    std::unique_ptr<Queue> openQueue() override {
        return std::make_unique<ClQueue>(Session(session_, session_.device));
    }
    std::unique_ptr<Stream> openStream(bool /*urgent*/) override {
        return makeStream(Session(session_, session_.device));
    }
    bool usable() override { return queue_.usable(); }
    std::unique_ptr<Division> divide(std::span<const std::int64_t> counts) override;

private:
    ClQueue queue_;
    const Session& session_ = queue_.session();
};

class SubDevices : public Division {
public:
    SubDevices(Context context, std::vector<std::int64_t> granted, std::vector<cl_device_id> parts)
        : Division(std::move(granted)), context_(std::move(context)), parts_(std::move(parts)) {}

    std::unique_ptr<Device> open(std::size_t part, int /*priority*/) override {
        return std::make_unique<ClDevice>(Session(context_, parts_.empty() ? context_.device : parts_.at(part)),
                                          launchDelayOf(part));
    }

private:
    /// Intel's driver has one thread fewer than the CPU has cores, and only on the first part does the thread that
    /// waits stand in for it. So if each core is a part, the others must get their threads first, or a pipe may
    /// deadlock.
    Nanoseconds launchDelayOf(std::size_t part) const {
        const bool lacksThread = part == 0 && !isPocl(context_.device) &&
                                 parts_.size() == fact<cl_uint>(context_.device, CL_DEVICE_MAX_COMPUTE_UNITS);
        return std::chrono::milliseconds(lacksThread ? 5 : 0);
    }

    Context context_;
    std::vector<cl_device_id> parts_;
};

std::unique_ptr<Division> ClDevice::divide(std::span<const std::int64_t> counts) {
    std::vector<cl_device_id> parts = subDevicesOf(session_.device, {counts.begin(), counts.end()});
    std::vector<std::int64_t> granted(parts.size());
    std::ranges::transform(parts, granted.begin(),
                           [](cl_device_id part) { return fact<cl_uint>(part, CL_DEVICE_MAX_COMPUTE_UNITS); });
    Context context =
        parts.empty() || !partsNeedOwnContext(session_.device) ? Context(session_) : Context(session_.device, parts);
    return std::make_unique<SubDevices>(std::move(context), granted, std::move(parts));
}

} // namespace

std::unique_ptr<Device> makeDevice(std::size_t index) {
    return std::make_unique<ClDevice>(Session(index));
}

} // namespace tutti::opencl
