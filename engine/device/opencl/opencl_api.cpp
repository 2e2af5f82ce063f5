#include "device/opencl/opencl_api.h"

#include "core/cache.h"
#include "core/error.h"
#include "core/fork_watch.h"
#include "core/lists.h"
#include "core/text.h"

#include <fmt/format.h>
#include <map>
#include <mutex>

namespace tutti::opencl {
namespace {

std::string errorName(cl_int code) {
#define NAMED(name)                                                                                                    \
    { name, #name }
    static const std::map<cl_int, const char*> names{NAMED(CL_DEVICE_NOT_AVAILABLE),
                                                     NAMED(CL_INVALID_DEVICE),
                                                     NAMED(CL_INVALID_CONTEXT),
                                                     NAMED(CL_COMPILER_NOT_AVAILABLE),
                                                     NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                                                     NAMED(CL_OUT_OF_RESOURCES),
                                                     NAMED(CL_OUT_OF_HOST_MEMORY),
                                                     NAMED(CL_BUILD_PROGRAM_FAILURE),
                                                     NAMED(CL_INVALID_VALUE),
                                                     NAMED(CL_INVALID_COMMAND_QUEUE),
                                                     NAMED(CL_INVALID_MEM_OBJECT),
                                                     NAMED(CL_INVALID_BINARY),
                                                     NAMED(CL_INVALID_BUILD_OPTIONS),
                                                     NAMED(CL_INVALID_KERNEL_NAME),
                                                     NAMED(CL_INVALID_ARG_VALUE),
                                                     NAMED(CL_INVALID_ARG_SIZE),
                                                     NAMED(CL_INVALID_KERNEL_ARGS),
                                                     NAMED(CL_INVALID_WORK_GROUP_SIZE),
                                                     NAMED(CL_INVALID_WORK_ITEM_SIZE),
                                                     NAMED(CL_INVALID_BUFFER_SIZE),
                                                     NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
                                                     NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)};
#undef NAMED
    const auto found = names.find(code);
    return found != names.end() ? found->second : fmt::format("OpenCL error {}", code);
}

} // namespace

Path poclCacheFolder() {
    return environmentVariable("POCL_CACHE_DIR").value_or(userFolder(UserFolder::Cache) / "pocl");
}

Api::Api() {
    // PoCL has no device unless it can write its cache, and does not say why.
    if (const Path usable = writableCache(poclCacheFolder()); usable != poclCacheFolder()) {
        setEnvironmentVariable("POCL_CACHE_DIR", usable);
    }
    const SharedLibrary library({"libOpenCL.so.1", "libOpenCL.so"},
                                "Install the OpenCL loader (Debian: ocl-icd-libopencl1)");
#define TUTTI_BIND(name) library.bind(name, #name);
    TUTTI_OPENCL_FUNCTIONS(TUTTI_BIND)
#undef TUTTI_BIND
}

const Api& api() {
    static const Api loaded;
    return loaded;
}

void check(cl_int code, const std::string& action) {
    if (code != CL_SUCCESS) {
        throw Error::failure(fmt::format("cannot {}: {}", action, errorName(code)));
    }
}

std::string platformName(cl_device_id device) {
    return queryText(api().clGetPlatformInfo, fact<cl_platform_id>(device, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME);
}

bool isPocl(cl_device_id device) {
    return platformName(device) == poclName;
}

bool isNvidia(cl_device_id device) {
    return queryText(api().clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS).find("cl_nv_compiler_options") !=
           std::string::npos;
}

std::vector<cl_device_id> allDevices() {
    if (static const ForkWatch started; started.inChild()) { // The driver would wait for threads that are not there.
        throw Error::failure("OpenCL cannot be used in a process that was forked after its parent had used it");
    }
    cl_uint count = 0;
    api().clGetPlatformIDs(0, nullptr, &count);
    std::vector<cl_platform_id> platforms(count);
    api().clGetPlatformIDs(count, platforms.data(), nullptr);
    std::vector<cl_device_id> devices;
    for (cl_platform_id platform : platforms) {
        if (api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) == CL_SUCCESS && count > 0) {
            devices.resize(devices.size() + count);
            api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &devices[devices.size() - count], nullptr);
        }
    }
    return devices;
}

std::vector<cl_device_id> subDevicesOf(cl_device_id device, const std::vector<std::int64_t>& counts) {
    static std::mutex mutex;
    static std::map<std::pair<cl_device_id, std::vector<std::int64_t>>, std::vector<cl_device_id>> known;
    const std::scoped_lock lock(mutex);
    std::vector<cl_device_id>& parts = known[{device, counts}];
    if (parts.size() == counts.size()) {
        return parts;
    }
    if (fact<cl_uint>(device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) < std::max<std::size_t>(counts.size(), 2)) {
        throw Error::badInput("its OpenCL driver cannot make " + counted(counts.size(), "sub-device"));
    }
    std::vector<cl_device_partition_property> request{CL_DEVICE_PARTITION_BY_COUNTS};
    append(request, counts);
    append(request, {CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0});
    std::vector<cl_device_id> made(counts.size());
    check(api().clCreateSubDevices(device, request.data(), made.size(), made.data(), nullptr),
          fmt::format("make sub-devices of {} compute units", fmt::join(counts, " + ")));
    return parts = made;
}

Context::Context(cl_device_id device, std::vector<cl_device_id> parts) : device(device) {
    parts.insert(parts.begin(), device);
    context = create("open the device", api().clCreateContext, nullptr, parts.size(), parts.data(), nullptr, nullptr);
}

Context::Context(const Context& other)
    : device(other.device),
      context(api().clRetainContext(other.context.get()) == CL_SUCCESS ? other.context.get() : nullptr) {}

Session::Session(std::size_t index) : Session(Context(allDevices().at(index)), allDevices().at(index)) {}

Session::Session(const Context& shared, cl_device_id part)
    : Context(shared),
      queue(create("make a queue", api().clCreateCommandQueue, context.get(), part, CL_QUEUE_PROFILING_ENABLE)) {}

Owned<cl_program> Context::build(const std::string& source, const std::string& options, std::string& log) const {
    const char* text = source.c_str();
    const std::size_t size = source.size();
    auto program = create("make a program", api().clCreateProgramWithSource, context.get(), 1, &text, &size);
    const cl_int code = api().clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
    log = trimmed(queryText(api().clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG));
    if (code == CL_SUCCESS) {
        return program;
    }
    if (code != CL_BUILD_PROGRAM_FAILURE || log.empty()) {
        log += "\n" + errorName(code);
    }
    return nullptr;
}

} // namespace tutti::opencl
