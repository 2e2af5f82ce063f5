// A buffer on an OpenCL device, which the device's parts share.
#pragma once

#include "device/host_memory.h"
#include "device/opencl/opencl_api.h"
#include "device/queue.h"

#include <map>
#include <mutex>

namespace tutti::opencl {

/// By the standard, a queue's sub-device must be named when its context is made, which is before Tutti knows the parts.
/// Only PoCL takes any sub-device of a context's device.
bool partsNeedOwnContext(cl_device_id device);

/// Contexts cannot share an object. So where parts need a context of their own, a CPU's buffer lies in the host's
/// memory, and each context has an object that uses that memory.
class ClBuffer : public Buffer {
public:
    ClBuffer(const Context& context, std::size_t size);

    cl_mem whole(const Context& context) { return part(context, 0, size_); }
    /// OpenCL has no pointers into a buffer, so a range is a sub-buffer.
    cl_mem part(const Context& context, std::size_t offset, std::size_t size);

private:
    struct Objects {
        Owned<cl_mem> whole;
        std::map<std::pair<std::size_t, std::size_t>, Owned<cl_mem>> parts;
    };

    Owned<cl_mem> makeWhole(const Context& context) const;

    std::size_t size_;
    std::shared_ptr<HostMemory> memory_; ///< It is null if the driver owns the memory.
    std::mutex mutex_;                   ///< Kernels on several sub-devices may share the buffer.
    std::map<cl_context, Objects> objects_;
};

} // namespace tutti::opencl
