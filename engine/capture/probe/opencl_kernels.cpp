#include "capture/probe/opencl_kernels.h"

#include "capture/probe/watching.h"
#include "core/hash.h"

#include <filesystem>
#include <mutex>

namespace tutti::probe {
namespace {

/// How a program came to be. A new program may have the handle of one that has ended, so each step starts one afresh.
struct Build {
    KernelCode code;
    /// Of a program that is compiled and linked apart, all its texts and options. Its binary differs from run to run.
    std::string origin;
};

struct KnownKernels {
    std::mutex mutex;
    std::map<cl_kernel, KnownKernel> all;
    std::map<cl_program, Build> builds;
};

/// A new kernel may have the handle of one that has ended.
void noteMade(cl_kernel kernel, cl_kernel model = nullptr) {
    guarded([&] {
        const std::string name =
            kernel != nullptr ? askText(below().clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME) : "";
        auto& kernels = lasting<KnownKernels>();
        const std::scoped_lock lock(kernels.mutex);
        kernels.all[kernel] = model != nullptr ? kernels.all[model] : KnownKernel{name};
    });
}

template <typename Change>
cl_int changed(cl_kernel kernel, cl_int code, Change change) {
    guarded([&] {
        auto& kernels = lasting<KnownKernels>();
        const std::scoped_lock lock(kernels.mutex);
        if (KnownKernel& known = kernels.all[kernel]; code == CL_SUCCESS && matters(known.name)) {
            change(known);
        }
    });
    return code;
}

cl_int setArgument(cl_kernel kernel, cl_uint place, std::size_t size, const void* value) {
    return changed(kernel, below().clSetKernelArg(kernel, place, size, value), [&](KnownKernel& known) {
        known.arguments.resize(std::max<std::size_t>(known.arguments.size(), place + 1));
        const auto* bytes = static_cast<const std::byte*>(value);
        // Local memory and a null buffer are set alike, so this also stands for the second.
        known.arguments[place] =
            value != nullptr ? Parameter{Bytes(bytes, bytes + size)} : Parameter{.localBytes = size};
    });
}

Build buildOf(cl_program program) {
    auto& kernels = lasting<KnownKernels>();
    const std::scoped_lock lock(kernels.mutex);
    return kernels.builds[program];
}

void noteBuild(cl_program program, Build build) {
    auto& kernels = lasting<KnownKernels>();
    const std::scoped_lock lock(kernels.mutex);
    kernels.builds[program] = std::move(build);
}

KernelCode sourceOf(cl_program program, const char* options) {
    std::error_code lost;
    KernelCode code{.bytes = askText(below().clGetProgramInfo, program, CL_PROGRAM_SOURCE),
                    .options = options != nullptr ? options : "",
                    .folder = std::filesystem::current_path(lost)};
    code.isSource = !code.bytes.empty();
    return code;
}

cl_int buildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                    void (*notify)(cl_program, void*), void* own) {
    const TimedCall call("clBuildProgram");
    guarded([&] { noteBuild(program, Build{sourceOf(program, options)}); });
    return below().clBuildProgram(program, count, devices, options, notify, own);
}

cl_int compileProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      cl_uint headerCount, const cl_program* headers, const char** headerNames,
                      void (*notify)(cl_program, void*), void* own) {
    const TimedCall call("clCompileProgram");
    guarded([&] {
        Build build{sourceOf(program, options)};
        build.origin = build.code.options + '\0' + build.code.bytes;
        for (cl_program header : std::span(headers, headers != nullptr ? headerCount : 0)) {
            build.origin += '\0' + sourceOf(header, nullptr).bytes;
            build.code.isSource = false; // It does not compile alone.
        }
        noteBuild(program, std::move(build));
    });
    return below().clCompileProgram(program, count, devices, options, headerCount, headers, headerNames, notify, own);
}

/// A program of one part keeps that part's source.
cl_program linkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                       cl_uint partCount, const cl_program* parts, void (*notify)(cl_program, void*), void* own,
                       cl_int* code) {
    const TimedCall call("clLinkProgram");
    cl_program linked = below().clLinkProgram(context, count, devices, options, partCount, parts, notify, own, code);
    guarded([&] {
        Build build{.origin = options != nullptr ? options : ""};
        for (cl_program part : std::span(parts, linked != nullptr ? partCount : 0)) {
            const Build compiled = buildOf(part);
            if (compiled.origin.empty()) {
                return noteBuild(linked, {});
            }
            build.code = partCount == 1 && build.origin.empty() ? compiled.code : KernelCode();
            build.origin += '\0' + compiled.origin;
        }
        noteBuild(linked, std::move(build));
    });
    return linked;
}

std::string binaryOf(cl_program program, cl_device_id device) {
    constexpr std::size_t mostDevices = 256;
    const auto describe = below().clGetProgramInfo;
    const auto devices = ask<std::array<cl_device_id, mostDevices>>(describe, program, CL_PROGRAM_DEVICES);
    const auto sizes = ask<std::array<std::size_t, mostDevices>>(describe, program, CL_PROGRAM_BINARY_SIZES);
    const std::size_t place = (std::ranges::find(devices, device) - devices.begin()) % mostDevices;
    std::string binary(sizes[place], '\0');
    std::array<char*, mostDevices> places{};
    places[place] = binary.data();
    describe(program, CL_PROGRAM_BINARIES, sizeof places, static_cast<void*>(places.data()), nullptr);
    return binary;
}

std::string hashOfCode(cl_kernel kernel, cl_device_id device) {
    auto* program = ask<cl_program>(below().clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
    auto [code, origin] = buildOf(program);
    if (!code.isSource) {
        code = {binaryOf(program, device)};
    }
    std::string hash = contentHash(origin.empty() ? code.options + '\0' + code.bytes : origin);
    saveCode(hash, code);
    return hash;
}

} // namespace

KnownKernel knownKernel(cl_kernel kernel, cl_device_id device) {
    auto& kernels = lasting<KnownKernels>();
    std::unique_lock lock(kernels.mutex);
    if (const KnownKernel& known = kernels.all[kernel]; !matters(known.name) || !known.code.empty()) {
        return known;
    }
    lock.unlock();
    const std::string hash = hashOfCode(kernel, device);
    lock.lock();
    kernels.all[kernel].code = hash;
    return kernels.all[kernel];
}

void addArgumentFunctions(cl_icd_dispatch& table) {
    table.clBuildProgram = buildProgram;
    table.clCompileProgram = compileProgram;
    table.clLinkProgram = linkProgram;
    table.clSetKernelArg = setArgument;
    table.clCreateKernel = [](cl_program program, const char* name, cl_int* code) {
        cl_kernel kernel = below().clCreateKernel(program, name, code);
        noteMade(kernel);
        return kernel;
    };
    table.clCloneKernel = [](cl_kernel model, cl_int* code) {
        cl_kernel kernel = below().clCloneKernel(model, code);
        noteMade(kernel, model);
        return kernel;
    };
    table.clCreateKernelsInProgram = [](cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
        cl_uint own = 0;
        count = count != nullptr ? count : &own;
        const cl_int code = below().clCreateKernelsInProgram(program, room, kernels, count);
        for (cl_uint place = 0; code == CL_SUCCESS && kernels != nullptr && place < *count; ++place) {
            noteMade(kernels[place]);
        }
        return code;
    };
    table.clSetKernelArgSVMPointer = [](cl_kernel kernel, cl_uint place, const void* pointer) {
        return changed(kernel, below().clSetKernelArgSVMPointer(kernel, place, pointer),
                       [](KnownKernel& known) { known.obstacle = "they use shared virtual memory"; });
    };
}

} // namespace tutti::probe
