// Follows an OpenCL program's memory objects, and its copies.
#include "capture/probe/opencl_layer.h"

#include <mutex>

namespace tutti::probe {
namespace {

using enum profiling::CopyKind;

struct MemoryObjects {
    struct Entry {
        KnownMemory known;
        std::string device; ///< Empty for a sub-buffer, which takes no memory.
    };

    std::mutex mutex;
    std::map<std::uint64_t, Entry> all;
    Address nextStart = Address{1} << 40;
};

void logChange(Activity::Kind kind, const MemoryObjects::Entry& entry) {
    if (order()->job == Order::Job::Record && !entry.device.empty()) {
        const Time time = now();
        logActivity({.kind = kind, .start = time, .end = time, .bytes = entry.known.range.bytes}, {}, entry.device);
    }
}

void forgetObject(cl_mem memory, void* /*own*/) {
    auto& objects = lasting<MemoryObjects>();
    const std::scoped_lock lock(objects.mutex);
    if (const auto ended = objects.all.extract(reinterpret_cast<std::uintptr_t>(memory))) {
        guarded([&] { logChange(Activity::Kind::Free, ended.mapped()); });
    }
}

void noteObject(cl_mem memory) {
    constexpr Address gap = 1 << 20;
    const auto describe = below().clGetMemObjectInfo;
    MemoryObjects::Entry entry;
    KnownMemory& known = entry.known;
    known.isBuffer = ask<cl_mem_object_type>(describe, memory, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER;
    known.range.bytes = ask<std::size_t>(describe, memory, CL_MEM_SIZE);
    const auto parent =
        memoryObjectOf(reinterpret_cast<std::uintptr_t>(ask<cl_mem>(describe, memory, CL_MEM_ASSOCIATED_MEMOBJECT)));
    if (parent) {
        known.whole = parent->whole;
        known.wholeStart = parent->wholeStart;
        known.range.start = parent->wholeStart + ask<std::size_t>(describe, memory, CL_MEM_OFFSET);
    } else {
        entry.device = idOfDevice(ask<std::array<cl_device_id, 256>>(
            below().clGetContextInfo, ask<cl_context>(describe, memory, CL_MEM_CONTEXT), CL_CONTEXT_DEVICES)[0]);
    }
    below().clSetMemObjectDestructorCallback(memory, forgetObject, nullptr);
    auto& objects = lasting<MemoryObjects>();
    const std::scoped_lock lock(objects.mutex);
    if (!parent) {
        known.whole = memory;
        known.wholeStart = known.range.start = objects.nextStart;
        objects.nextStart += (known.range.bytes / gap + 2) * gap;
    }
    logChange(Activity::Kind::Allocate, entry);
    objects.all[reinterpret_cast<std::uintptr_t>(memory)] = entry;
}

cl_mem noted(cl_mem memory) {
    if (memory != nullptr) {
        guarded([&] { noteObject(memory); });
    }
    return memory;
}

std::size_t volumeOf(const std::size_t* region) {
    return region != nullptr ? region[0] * region[1] * region[2] : 0;
}

std::size_t imageBytes(cl_mem image, const std::size_t* region) {
    return volumeOf(region) * ask<std::size_t>(below().clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
}

Activity copyOf(profiling::CopyKind direction, std::size_t bytes) {
    return {.kind = Activity::Kind::Copy, .bytes = bytes, .direction = direction};
}

Activity fillOf(std::size_t bytes) {
    return {.kind = Activity::Kind::Fill, .bytes = bytes};
}

/// Calls a function whose first argument is its queue, and whose last is the place for its event.
template <typename Function, typename... Arguments>
cl_int transfer(const char* name, const Activity& work, Function function, Arguments... arguments) {
    std::tuple passed(arguments...);
    cl_event*& event = std::get<sizeof...(Arguments) - 1>(passed);
    cl_int code = CL_SUCCESS;
    {
        const TimedCall call(name);
        code = call.command(std::get<0>(passed), work, {}, event, [&](cl_event* place) {
            event = place;
            return std::apply(function, passed);
        });
    }
    collectCommands(work.direction == DeviceToHost); // It may have waited for the results.
    return code;
}

void* mapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, std::size_t offset,
                std::size_t bytes, cl_uint waits, const cl_event* awaited, cl_event* event, cl_int* code) {
    void* mapped = nullptr;
    const auto map = [&](cl_command_queue /*queue*/, cl_event* place) {
        cl_int own = CL_SUCCESS;
        mapped = below().clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, bytes, waits, awaited, place, &own);
        return own;
    };
    const cl_int result = transfer("clEnqueueMapBuffer", copyOf(DeviceToHost, bytes), map, queue, event);
    if (code != nullptr) {
        *code = result;
    }
    return mapped;
}

} // namespace

std::optional<KnownMemory> memoryObjectOf(std::uint64_t word) {
    auto& objects = lasting<MemoryObjects>();
    const std::scoped_lock lock(objects.mutex);
    const auto found = objects.all.find(word);
    return found != objects.all.end() ? std::optional(found->second.known) : std::nullopt;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a member.
#define TUTTI_CREATE(name)                                                                                             \
    table.name = [](auto... arguments) {                                                                               \
        const TimedCall call(#name);                                                                                   \
        return noted(below().name(arguments...));                                                                      \
    }
/// `work` may use ARGUMENT(n), which counts from 0.
#define TUTTI_TRANSFER(name, work)                                                                                     \
    table.name = [](auto... arguments) { return transfer(#name, work, below().name, arguments...); }
#define ARGUMENT(place) std::get<place>(std::tie(arguments...))
// NOLINTEND(bugprone-macro-parentheses)

void addMemoryFunctions(cl_icd_dispatch& table) {
    TUTTI_CREATE(clCreateBuffer);
    TUTTI_CREATE(clCreateBufferWithProperties);
    TUTTI_CREATE(clCreateSubBuffer);
    TUTTI_CREATE(clCreateFromGLBuffer);
    TUTTI_CREATE(clCreateImage);
    TUTTI_CREATE(clCreateImage2D);
    TUTTI_CREATE(clCreateImage3D);
    TUTTI_CREATE(clCreateImageWithProperties);
    TUTTI_CREATE(clCreatePipe);
    TUTTI_TRANSFER(clEnqueueReadBuffer, copyOf(DeviceToHost, ARGUMENT(4)));
    TUTTI_TRANSFER(clEnqueueWriteBuffer, copyOf(HostToDevice, ARGUMENT(4)));
    TUTTI_TRANSFER(clEnqueueCopyBuffer, copyOf(DeviceToDevice, ARGUMENT(5)));
    TUTTI_TRANSFER(clEnqueueFillBuffer, fillOf(ARGUMENT(5)));
    TUTTI_TRANSFER(clEnqueueReadBufferRect, copyOf(DeviceToHost, volumeOf(ARGUMENT(5))));
    TUTTI_TRANSFER(clEnqueueWriteBufferRect, copyOf(HostToDevice, volumeOf(ARGUMENT(5))));
    TUTTI_TRANSFER(clEnqueueCopyBufferRect, copyOf(DeviceToDevice, volumeOf(ARGUMENT(5))));
    TUTTI_TRANSFER(clEnqueueReadImage, copyOf(DeviceToHost, imageBytes(ARGUMENT(1), ARGUMENT(4))));
    TUTTI_TRANSFER(clEnqueueWriteImage, copyOf(HostToDevice, imageBytes(ARGUMENT(1), ARGUMENT(4))));
    TUTTI_TRANSFER(clEnqueueCopyImage, copyOf(DeviceToDevice, imageBytes(ARGUMENT(1), ARGUMENT(5))));
    TUTTI_TRANSFER(clEnqueueCopyImageToBuffer, copyOf(DeviceToDevice, imageBytes(ARGUMENT(1), ARGUMENT(4))));
    TUTTI_TRANSFER(clEnqueueCopyBufferToImage, copyOf(DeviceToDevice, imageBytes(ARGUMENT(2), ARGUMENT(5))));
    TUTTI_TRANSFER(clEnqueueFillImage, fillOf(imageBytes(ARGUMENT(1), ARGUMENT(4))));
    TUTTI_TRANSFER(clEnqueueSVMMemcpy, copyOf(DeviceToDevice, ARGUMENT(4)));
    TUTTI_TRANSFER(clEnqueueSVMMemFill, fillOf(ARGUMENT(4)));
    TUTTI_TRANSFER(clEnqueueUnmapMemObject, copyOf(HostToDevice, 0));
    table.clEnqueueMapBuffer = mapBuffer;
}

#undef TUTTI_CREATE
#undef TUTTI_TRANSFER
#undef ARGUMENT

} // namespace tutti::probe
