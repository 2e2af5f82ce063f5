// The OpenCL functions that Tutti calls, loaded at run time, and owners for their handles.
#pragma once

#include "core/files.h"
#include "core/shared_library.h"

#include <memory>
#include <string>
#include <vector>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

namespace tutti::opencl {

// clang-format off
#define TUTTI_OPENCL_FUNCTIONS(X) \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) \
    X(clCreateSubDevices) X(clRetainContext) \
    X(clCreateContext) X(clReleaseContext) X(clCreateCommandQueue) X(clReleaseCommandQueue) X(clFlush) X(clFinish) \
    X(clCreateBuffer) X(clCreateSubBuffer) X(clSetMemObjectDestructorCallback) X(clReleaseMemObject) \
    X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clEnqueueFillBuffer) X(clEnqueueCopyBuffer) \
    X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject) X(clGetKernelWorkGroupInfo) X(clEnqueueMarkerWithWaitList) \
    X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clBuildProgram) X(clGetProgramInfo) \
    X(clGetProgramBuildInfo) X(clReleaseProgram) \
    X(clCreateKernel) X(clGetKernelInfo) X(clSetKernelArg) X(clEnqueueNDRangeKernel) X(clReleaseKernel) \
    X(clEnqueueBarrierWithWaitList) X(clWaitForEvents) X(clGetEventInfo) X(clGetEventProfilingInfo) X(clReleaseEvent)
// clang-format on

struct Api {
    Api();

#define TUTTI_DECLARE(name) decltype(&::name) name = nullptr; // NOLINT(bugprone-macro-parentheses)
    TUTTI_OPENCL_FUNCTIONS(TUTTI_DECLARE)
#undef TUTTI_DECLARE
};

const Api& api();

constexpr const char* poclName = "Portable Computing Language";

/// Where PoCL keeps the kernels that it has compiled.
Path poclCacheFolder();

/// Throws unless `code` is CL_SUCCESS. `action` completes "cannot ...".
void check(cl_int code, const std::string& action);

struct Release {
    void operator()(cl_context handle) const { api().clReleaseContext(handle); }
    void operator()(cl_command_queue handle) const { api().clReleaseCommandQueue(handle); }
    void operator()(cl_mem handle) const { api().clReleaseMemObject(handle); }
    void operator()(cl_program handle) const { api().clReleaseProgram(handle); }
    void operator()(cl_kernel handle) const { api().clReleaseKernel(handle); }
    void operator()(cl_event handle) const { api().clReleaseEvent(handle); }
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls one of the clCreate functions, whose last argument receives the status.
template <typename Function, typename... Arguments>
auto create(const std::string& action, Function function, Arguments... arguments) {
    cl_int code = CL_SUCCESS;
    Owned<decltype(function(arguments..., &code))> handle(function(arguments..., &code));
    check(code, action);
    return handle;
}

/// The answer of one of the clGet...Info functions, or zero if the driver has none.
template <typename T, typename Function, typename... Subjects>
T query(Function function, Subjects... subjects) {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are handles.
    return function(subjects..., sizeof(T), &value, nullptr) == CL_SUCCESS ? value : T{};
}

template <typename Function, typename... Subjects>
std::string queryText(Function function, Subjects... subjects) {
    std::size_t size = 0;
    function(subjects..., 0, nullptr, &size);
    std::string text(size, '\0');
    function(subjects..., size, text.data(), nullptr);
    return text.substr(0, text.find('\0'));
}

template <typename T>
T fact(cl_device_id device, cl_device_info name) {
    return query<T>(api().clGetDeviceInfo, device, name);
}

/// Every device of every platform.
std::vector<cl_device_id> allDevices();
std::string platformName(cl_device_id device);
bool isPocl(cl_device_id device);
bool isNvidia(cl_device_id device);
/// Like devices, they last as long as the process: PoCL's threads still use one after its last command has ended.
std::vector<cl_device_id> subDevicesOf(cl_device_id device, const std::vector<std::int64_t>& counts);

/// A context on one device, which is all that compiling needs.
struct Context {
    /// Queues can be made on the device, and on those of its sub-devices that are named here.
    explicit Context(cl_device_id device, std::vector<cl_device_id> parts = {});
    /// It shares the other's handle.
    Context(const Context& other);
    Context(Context&&) = default;

    /// Null if the build fails. The driver's log is put in `log` either way.
    Owned<cl_program> build(const std::string& source, const std::string& options, std::string& log) const;

    cl_device_id device;
    Owned<cl_context> context;
};

/// A context and an in-order queue.
struct Session : Context {
    explicit Session(std::size_t index);
    /// A queue in that context, on its device or on one of the sub-devices.
    Session(const Context& shared, cl_device_id part);

    Owned<cl_command_queue> queue;
};

} // namespace tutti::opencl
