#include "device/opencl/opencl_device.h"

#include "core/error.h"
#include "device/cache_flush.h"
#include "device/division.h"
#include "device/opencl/opencl_timer.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <mutex>

namespace tutti::opencl {
namespace {

class ClBuffer : public Buffer {
public:
    ClBuffer(const Session& session, std::size_t size)
        : queue_(session.queue.get()), size_(size),
          onCpu_(query<cl_device_type>(api().clGetDeviceInfo, session.device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU),
          memory_(create(fmt::format("allocate {} bytes", size), api().clCreateBuffer, session.context.get(),
                         CL_MEM_READ_WRITE, size, nullptr)) {}

    void write(std::size_t offset, std::span<const std::byte> bytes) override { write(queue_, offset, bytes); }
    void read(std::size_t offset, std::span<std::byte> bytes) const override { read(queue_, offset, bytes); }

    void write(cl_command_queue queue, std::size_t offset, std::span<const std::byte> bytes) {
        check(api().clEnqueueWriteBuffer(queue, memory_.get(), CL_TRUE, offset, bytes.size(), bytes.data(), 0, nullptr,
                                         nullptr),
              "write to the device");
    }

    void read(cl_command_queue queue, std::size_t offset, std::span<std::byte> bytes) const {
        check(api().clEnqueueReadBuffer(queue, memory_.get(), CL_TRUE, offset, bytes.size(), bytes.data(), 0, nullptr,
                                        nullptr),
              "read from the device");
    }

    void fill(std::size_t offset, std::size_t size, std::byte value) override {
        check(api().clEnqueueFillBuffer(queue_, memory_.get(), &value, 1, offset, size, 0, nullptr, nullptr),
              "fill a buffer");
    }

    void copy(std::size_t offset, const Buffer& source, std::size_t sourceOffset, std::size_t size) override {
        copy(queue_, offset, source, sourceOffset, size);
    }

    void copy(cl_command_queue queue, std::size_t offset, const Buffer& source, std::size_t sourceOffset,
              std::size_t size) {
        check(api().clEnqueueCopyBuffer(queue, static_cast<const ClBuffer&>(source).memory_.get(), memory_.get(),
                                        sourceOffset, offset, size, 0, nullptr, nullptr),
              "copy a buffer");
    }

    bool leaveCaches(std::size_t size) override {
        void* mapped = onCpu_ ? api().clEnqueueMapBuffer(queue_, memory_.get(), CL_TRUE, CL_MAP_READ, 0, size, 0,
                                                         nullptr, nullptr, nullptr)
                              : nullptr;
        if (mapped == nullptr) {
            return false;
        }
        const bool flushed = flushFromCaches({static_cast<const std::byte*>(mapped), size});
        check(api().clEnqueueUnmapMemObject(queue_, memory_.get(), mapped, 0, nullptr, nullptr), "flush a buffer");
        return flushed;
    }

    /// OpenCL has no pointers into a buffer, so a range is a sub-buffer.
    cl_mem part(std::size_t offset, std::size_t size) {
        if (size == size_) {
            return memory_.get();
        }
        const std::scoped_lock lock(partsMutex_); // Kernels on several sub-devices may share the buffer.
        Owned<cl_mem>& made = parts_[{offset, size}];
        if (!made) {
            const cl_buffer_region region{offset, size};
            made = create("make a sub-buffer", api().clCreateSubBuffer, memory_.get(), 0, CL_BUFFER_CREATE_TYPE_REGION,
                          &region);
        }
        return made.get();
    }

private:
    cl_command_queue queue_;
    std::size_t size_;
    bool onCpu_;
    Owned<cl_mem> memory_;
    std::mutex partsMutex_;
    std::map<std::pair<std::size_t, std::size_t>, Owned<cl_mem>> parts_;
};

class ClCopier : public Copier {
public:
    explicit ClCopier(const Session& session)
        : queue_(create("make a queue", api().clCreateCommandQueue, session.context.get(), session.device, 0)) {}

    void write(Buffer& buffer, std::size_t offset, std::span<const std::byte> bytes) override {
        static_cast<ClBuffer&>(buffer).write(queue_.get(), offset, bytes);
        check(api().clFinish(queue_.get()), "write to the device"); // A blocking write has only taken the bytes.
    }
    void read(const Buffer& buffer, std::size_t offset, std::span<std::byte> bytes) override {
        static_cast<const ClBuffer&>(buffer).read(queue_.get(), offset, bytes);
    }

private:
    Owned<cl_command_queue> queue_;
};

class ClKernel : public Kernel {
public:
    ClKernel(const Session& session, bool& faulted, std::optional<LaunchTimer>& timer, Owned<cl_program> program,
             const std::string& name)
        : session_(session), faulted_(faulted), timer_(timer), program_(std::move(program)),
          kernel_(create("find kernel '" + name + "'", api().clCreateKernel, program_.get(), name.c_str())) {}

    Nanoseconds run(const Launch& launch, std::span<const Argument> arguments) override {
        checkArgumentCount(query<cl_uint>(api().clGetKernelInfo, kernel_.get(), CL_KERNEL_NUM_ARGS), arguments.size());
        // A sub-buffer must be aligned, so a range that is not gets a buffer of its own for this launch.
        const std::size_t alignment =
            std::max(query<cl_uint>(api().clGetDeviceInfo, session_.device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 1U);
        std::vector<std::pair<BufferRange, std::unique_ptr<ClBuffer>>> moved;
        for (cl_uint i = 0; i < arguments.size(); ++i) {
            const auto* range = std::get_if<BufferRange>(&arguments[i]);
            if (range == nullptr || range->offset % alignment == 0) {
                setArgument(i, arguments[i]);
                continue;
            }
            ClBuffer& own = *moved.emplace_back(*range, std::make_unique<ClBuffer>(session_, range->size)).second;
            own.copy(0, *range->buffer, range->offset, range->size);
            setArgument(i, BufferRange{&own, 0, range->size});
        }
        const Nanoseconds time = launchAndWait(launch);
        for (const auto& [range, own] : moved) {
            if (!range.onlyRead) {
                static_cast<ClBuffer*>(range.buffer)->copy(session_.queue.get(), range.offset, *own, 0, range.size);
                check(api().clFinish(session_.queue.get()), "copy a buffer");
            }
        }
        return time;
    }

    Nanoseconds measure(const Launch& launch, std::span<const Argument> arguments) override {
        if ((query<cl_device_type>(api().clGetDeviceInfo, session_.device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) == 0) {
            return run(launch, arguments);
        }
        return (timer_ ? *timer_ : timer_.emplace(session_)).time([&] { return run(launch, arguments); });
    }

private:
    Nanoseconds launchAndWait(const Launch& launch) {
        const Owned<cl_event> event = enqueue(session_, kernel_.get(), launch);
        cl_event handle = event.get();
        const cl_int waited = api().clWaitForEvents(1, &handle);
        const auto status = query<cl_int>(api().clGetEventInfo, handle, CL_EVENT_COMMAND_EXECUTION_STATUS);
        faulted_ = faulted_ || waited != CL_SUCCESS || status < 0;
        check(status < 0 ? status : waited, "run the kernel");
        return timeBetween(handle, handle);
    }

    void setArgument(cl_uint index, const Argument& argument) {
        cl_int code = CL_SUCCESS;
        std::string what = "a buffer";
        if (const auto* range = std::get_if<BufferRange>(&argument)) {
            cl_mem memory = static_cast<ClBuffer*>(range->buffer)->part(range->offset, range->size);
            code = api().clSetKernelArg(kernel_.get(), index, sizeof(cl_mem), static_cast<const void*>(&memory));
        } else if (const auto* local = std::get_if<LocalMemory>(&argument)) {
            code = api().clSetKernelArg(kernel_.get(), index, local->size, nullptr);
            what = "local memory";
        } else {
            const auto& bytes = std::get<1>(argument);
            code = api().clSetKernelArg(kernel_.get(), index, bytes.size(), bytes.data());
            what = fmt::format("a scalar of {} bytes", bytes.size());
        }
        check(code, fmt::format("pass {} as the kernel's argument {}", what, index + 1));
    }

    const Session& session_;
    bool& faulted_;
    std::optional<LaunchTimer>& timer_;
    Owned<cl_program> program_;
    Owned<cl_kernel> kernel_;
};

class ClDevice : public Device {
public:
    explicit ClDevice(std::size_t index) : session_(index) {}
    ClDevice(const Session& whole, cl_device_id part) : session_(whole, part) {}
    ~ClDevice() override { api().clFinish(session_.queue.get()); }

    std::unique_ptr<Buffer> allocate(std::size_t bytes) override { return std::make_unique<ClBuffer>(session_, bytes); }

    std::unique_ptr<Kernel> load(const Binary& binary) override {
        return std::make_unique<ClKernel>(session_, faulted_, timer_, program(binary), binary.entry);
    }

    bool usable() override { return !faulted_ && api().clFinish(session_.queue.get()) == CL_SUCCESS; }
    std::unique_ptr<Copier> copier() override { return std::make_unique<ClCopier>(session_); }
    std::unique_ptr<Division> divide(std::span<const std::int64_t> counts) override;

private:
    Owned<cl_program> program(const Binary& binary) const {
        if (binary.sourceOptions) {
            std::string log;
            auto built = session_.build(binary.code, *binary.sourceOptions, log);
            if (!built) {
                throw Error::failure("cannot load the kernel: " + log);
            }
            return built;
        }
        const auto* code = reinterpret_cast<const unsigned char*>(binary.code.data());
        const std::size_t size = binary.code.size();
        auto loaded = create("load the kernel", api().clCreateProgramWithBinary, session_.context.get(), 1,
                             &session_.device, &size, &code, nullptr);
        check(api().clBuildProgram(loaded.get(), 1, &session_.device, binary.loadOptions.c_str(), nullptr, nullptr),
              "load the kernel");
        return loaded;
    }

    Session session_;
    bool faulted_ = false;
    std::optional<LaunchTimer> timer_; ///< It is made for the first sample.
};

class SubDevices : public Division {
public:
    SubDevices(const Session& whole, std::vector<std::int64_t> granted, std::vector<cl_device_id> parts)
        : Division(std::move(granted)), whole_(whole), parts_(std::move(parts)) {}

    std::unique_ptr<Device> open(std::size_t part, int /*priority*/) override {
        return std::make_unique<ClDevice>(whole_, parts_.empty() ? whole_.device : parts_.at(part));
    }

private:
    const Session& whole_;
    std::vector<cl_device_id> parts_;
};

std::unique_ptr<Division> ClDevice::divide(std::span<const std::int64_t> counts) {
    std::vector<cl_device_id> parts = subDevicesOf(session_.device, {counts.begin(), counts.end()});
    std::vector<std::int64_t> granted(parts.size());
    std::ranges::transform(parts, granted.begin(), [](cl_device_id part) {
        return query<cl_uint>(api().clGetDeviceInfo, part, CL_DEVICE_MAX_COMPUTE_UNITS);
    });
    return std::make_unique<SubDevices>(session_, granted, std::move(parts));
}

} // namespace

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

std::unique_ptr<Device> makeDevice(std::size_t index) {
    return std::make_unique<ClDevice>(index);
}

} // namespace tutti::opencl
