#include "device/opencl/opencl_buffer.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::opencl {

bool partsNeedOwnContext(cl_device_id device) {
    return !isPocl(device);
}

ClBuffer::ClBuffer(const Context& context, std::size_t size) : size_(size) {
    if (fact<cl_device_type>(context.device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU &&
        partsNeedOwnContext(context.device)) {
        memory_ = std::make_shared<HostMemory>(size);
    }
    objects_[context.context.get()].whole = makeWhole(context);
}

Owned<cl_mem> ClBuffer::makeWhole(const Context& context) const {
    const std::string action = fmt::format("allocate {} bytes", size_);
    if (!memory_) {
        return create(action, api().clCreateBuffer, context.context.get(), CL_MEM_READ_WRITE, size_, nullptr);
    }
    Owned<cl_mem> made =
        create(action, api().clCreateBuffer, context.context.get(), CL_MEM_USE_HOST_PTR, size_, memory_->data());
    // The driver keeps a released object until its commands have ended, and the memory must last as long.
    using Share = std::shared_ptr<HostMemory>;
    const auto drop = [](cl_mem /*object*/, void* share) { delete static_cast<Share*>(share); };
    check(api().clSetMemObjectDestructorCallback(made.get(), drop, new Share(memory_)), action);
    return made;
}

cl_mem ClBuffer::part(const Context& context, std::size_t offset, std::size_t size) {
    const std::scoped_lock lock(mutex_);
    Objects& own = objects_[context.context.get()];
    if (!own.whole) {
        if (!memory_) {
            throw Error::failure("with this OpenCL driver, a device cannot share a buffer with its sub-devices");
        }
        own.whole = makeWhole(context);
    }
    if (size == size_) {
        return own.whole.get();
    }
    Owned<cl_mem>& made = own.parts[{offset, size}];
    if (!made) {
        const cl_buffer_region region{offset, std::max<std::size_t>(size, 1)}; // An empty one is not allowed.
        made = create("make a sub-buffer", api().clCreateSubBuffer, own.whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION,
                      &region);
    }
    return made.get();
}

} // namespace tutti::opencl
