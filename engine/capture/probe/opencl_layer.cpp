// The door by which OpenCL's loader lets the probe in.
#include "capture/probe/opencl_layer.h"

namespace tutti::probe {
namespace {

const cl_icd_dispatch* nextTable = nullptr;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a member.
#define TUTTI_TIME(name)                                                                                               \
    table.name = [](auto... arguments) {                                                                               \
        const TimedCall call(#name);                                                                                   \
        return below().name(arguments...);                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

/// Calls that may take long, and that the probe has no other business with.
void addTimedFunctions(cl_icd_dispatch& table) {
    TUTTI_TIME(clCreateContext);
    TUTTI_TIME(clCreateContextFromType);
    TUTTI_TIME(clCreateProgramWithBinary);
    TUTTI_TIME(clFlush);
    TUTTI_TIME(clEnqueueMapImage);
    TUTTI_TIME(clEnqueueSVMMap);
    TUTTI_TIME(clEnqueueSVMUnmap);
    TUTTI_TIME(clEnqueueMigrateMemObjects);
    TUTTI_TIME(clSVMAlloc);
    TUTTI_TIME(clSVMFree);
}

#undef TUTTI_TIME

} // namespace

const cl_icd_dispatch& below() {
    return *nextTable;
}

std::string idOfDevice(cl_device_id device) {
    while (auto* parent = ask<cl_device_id>(below().clGetDeviceInfo, device, CL_DEVICE_PARENT_DEVICE)) {
        device = parent;
    }
    static const std::vector<cl_device_id>& all = *[] {
        auto* devices = new std::vector<cl_device_id>();
        std::array<cl_platform_id, 64> platforms{};
        cl_uint count = 0;
        below().clGetPlatformIDs(platforms.size(), platforms.data(), &count);
        for (cl_platform_id platform : std::span(platforms).first(std::min<std::size_t>(count, platforms.size()))) {
            if (below().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) == CL_SUCCESS && count > 0) {
                devices->resize(devices->size() + count);
                below().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &*(devices->end() - count), nullptr);
            }
        }
        return devices;
    }();
    return "opencl:" + std::to_string(std::ranges::find(all, device) - all.begin());
}

} // namespace tutti::probe

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header's names are not in our style.
cl_int clGetLayerInfo(cl_layer_info name, std::size_t room, void* place, std::size_t* size) {
    constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (place != nullptr && room < sizeof version)) {
        return CL_INVALID_VALUE;
    }
    if (place != nullptr) {
        std::memcpy(place, &version, sizeof version);
    }
    if (size != nullptr) {
        *size = sizeof version;
    }
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* next, cl_uint* ownEntries, const cl_icd_dispatch** table) {
    using namespace tutti::probe;
    static cl_icd_dispatch own{}; // The loader passes over the functions that are null.
    if (nextTable != nullptr) {
        return CL_INVALID_OPERATION; // A second loader in the process would have the layer call itself.
    }
    nextTable = next;
    if (order() != nullptr) {
        addTimedFunctions(own);
        addQueueFunctions(own);
        addMemoryFunctions(own);
        addKernelFunctions(own);
    }
    *ownEntries = std::min<cl_uint>(entries, sizeof own / sizeof(void*));
    *table = &own;
    return CL_SUCCESS;
}

/// Newer loaders, such as the one in PyOpenCL, take a layer only by these two.
extern "C" cl_int clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* next, cl_uint* ownEntries,
                                            const cl_icd_dispatch** table, const cl_ulong* /*properties*/) {
    return clInitLayer(entries, next, ownEntries, table);
}

extern "C" cl_int clDeinitLayer() {
    return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
