// Builds OpenCL programs ahead of their measurement.
//
// Most drivers hand over a finished binary. PoCL generates machine code at a kernel's first launch, for that block
// size, and asking it for a binary generates a second, general version that is never used. So there the work is left
// in PoCL's own content-addressed cache, by a build and a trial launch, and the source stands in for the binary.
#include "core/files.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/hip/code_object.h"
#include "device/host_memory.h"
#include "device/opencl/opencl_device.h"
#include "device/opencl/opencl_queue.h"
#include "device/source_text.h"
#include "device/tools.h"

#include <elf.h>
#include <fmt/format.h>
#include <map>
#include <thread>

namespace tutti::opencl {
namespace {

std::string optionsOf(const KernelSpec& spec) {
    const std::string folder = Path(spec.file).parent_path();
    const char* quote = folder.find(' ') != std::string::npos ? "\"" : "";
    return fmt::format("-I {0}{1}{0} {2}", quote, folder.empty() ? "." : folder, join(spec.options, " "));
}

/// The least work for which PoCL generates the same code: it also asks whether any dimension reaches 65,535 threads.
Launch trialOf(Launch launch) {
    constexpr std::size_t wide = 65'535;
    for (std::size_t i = 0; i < 3; ++i) {
        launch.grid[i] =
            launch.grid[i] * launch.block[i] < wide ? 1 : std::min(launch.grid[i], wide / launch.block[i] + 1);
    }
    return launch;
}

/// PoCL does not say when it is a full disk that fails a build.
std::string troubleWithPoclCache() try {
    AtomicFile trial(poclCacheFolder() / "trial");
    trial.write(std::string(2 * mebibyte, ' '));
    return {};
} catch (const Error& error) {
    return error.kind() == Error::Kind::Failure
               ? fmt::format("\nPoCL's cache, {}: {}", Path(error.where().file).parent_path().string(), error.cause())
               : "";
}

class ClCompiler : public Compiler {
public:
    explicit ClCompiler(std::size_t index) : context_(allDevices().at(index)) {
        if (pocl_ && fact<cl_device_type>(context_.device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU) {
            trials_.emplace(context_, context_.device);
        }
    }

    CompileResult compile(const KernelSpec& spec) override {
        CompileResult result;
        const std::string source = readSource(spec);
        std::vector<std::string> entries = listOf(spec.steps, &KernelStep::function);
        kernels_.clear();
        program_ = context_.build(source, optionsOf(spec) + (nvidia_ ? " -cl-nv-verbose" : ""), result.log);
        result.resources = takePtxasReport(result.log, entries);
        if (!program_) {
            if (pocl_) {
                result.log += troubleWithPoclCache();
            }
            return result;
        }
        if (nvidia_ && !result.resources.front().registers) { // What comes from the driver's cache has no report.
            const auto now = std::chrono::system_clock::now().time_since_epoch().count();
            std::string report;
            context_.build(fmt::format("{}__constant long tutti_{} = 0;", source, now),
                           optionsOf(spec) + " -cl-nv-verbose", report);
            result.resources = takePtxasReport(report, entries);
        }
        for (const std::string& entry : entries) {
            if (!kernels_.emplace_back(api().clCreateKernel(program_.get(), entry.c_str(), nullptr))) {
                result.log += fmt::format("{} has no kernel called '{}'", spec.file, entry);
                return result;
            }
        }
        result.binary = pocl_ ? Binary{source, entries, optionsOf(spec)}
                              : Binary{.code = compiledCode(), .entries = entries, .loadOptions = optionsOf(spec)};
        for (std::size_t step = 0; step < entries.size(); ++step) {
            KernelResources& used = result.resources[step];
            if (const KernelResources amd = hip::resourcesOf(result.binary->code, entries[step]); amd.registers) {
                used = amd;
            } else if (!used.sharedBytes) {
                used.sharedBytes = query<cl_ulong>(api().clGetKernelWorkGroupInfo, kernels_[step].get(),
                                                   context_.device, CL_KERNEL_LOCAL_MEM_SIZE);
            }
        }
        return result;
    }

    std::string assembly(const KernelSpec& spec) override {
        if (const CompileResult result = compile(spec); !result.binary) {
            throw Error::failure(result.log);
        }
        if (!trials_) {
            return nvidia_ ? trimmed(compiledCode()) : disassemble(compiledCode()); // NVIDIA's is PTX.
        }
        // PoCL's binary has a library for each kernel and block size that has been launched, after its file's name.
        finishForLaunch(spec);
        const std::string code = compiledCode();
        std::string text;
        for (const KernelStep& step : spec.steps) {
            const std::size_t name =
                code.find(fmt::format("/{}/{}-", step.function, fmt::join(step.launch.block, "-")));
            const std::size_t start = name == std::string::npos ? name : code.find(ELFMAG, name);
            text += disassemble(start == std::string::npos ? code : code.substr(start));
        }
        return text;
    }

    bool finishForLaunch(const KernelSpec& spec) override {
        for (std::size_t step = 0; trials_ && step < kernels_.size(); ++step) {
            if (!launchOnDummies(spec, spec.steps[step], kernels_[step].get())) {
                return false;
            }
        }
        return true;
    }

private:
    bool launchOnDummies(const KernelSpec& spec, const KernelStep& step, cl_kernel kernel) {
        Owned<cl_event> event;
        try {
            setDummyArguments(spec, step, kernel);
            event = enqueue(*trials_, kernel, trialOf(step.launch));
        } catch (const Error&) {
            return true; // The measurement will meet the same refusal, and record it.
        }
        api().clFlush(trials_->queue.get());
        Stopwatch running;
        while (true) {
            const auto status = query<cl_int>(api().clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
            if (status > CL_RUNNING) { // The code is still being generated.
                running.restart();
            } else if (status <= CL_COMPLETE || running.elapsed() > std::chrono::seconds(1)) {
                return status <= CL_COMPLETE;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
        }
    }

    struct Dummy {
        explicit Dummy(std::size_t size) : memory(size) {}

        HostMemory memory;
        Owned<cl_mem> buffer;
    };

    std::string compiledCode() const {
        std::string code(query<std::size_t>(api().clGetProgramInfo, program_.get(), CL_PROGRAM_BINARY_SIZES), '\0');
        char* place = code.data();
        check(api().clGetProgramInfo(program_.get(), CL_PROGRAM_BINARIES, sizeof place, static_cast<void*>(&place),
                                     nullptr),
              "get the compiled kernel");
        return code;
    }

    void setDummyArguments(const KernelSpec& spec, const KernelStep& step, cl_kernel kernel) {
        for (cl_uint i = 0; i < step.arguments.size(); ++i) {
            const ArgumentSpec& argument = spec.arguments[step.arguments[i]];
            if (!argument.isBuffer()) {
                const PassedValue& value = argument.value;
                api().clSetKernelArg(kernel, i, value.localBytes + value.bytes.size(),
                                     value.bytes.empty() ? nullptr : value.bytes.data());
                continue;
            }
            const std::size_t bytes = std::max<std::size_t>(argument.bytes(), 1);
            Dummy& dummy = dummies_.try_emplace({step.arguments[i], bytes}, bytes).first->second;
            if (!dummy.buffer) {
                dummy.buffer = create("allocate a buffer", api().clCreateBuffer, context_.context.get(),
                                      CL_MEM_USE_HOST_PTR, bytes, dummy.memory.data());
            }
            cl_mem memory = dummy.buffer.get();
            api().clSetKernelArg(kernel, i, sizeof(cl_mem), static_cast<const void*>(&memory));
        }
    }

    Context context_;
    std::optional<Session> trials_; ///< A GPU gets no queue and no launch, since it may be timing another variant.
    bool pocl_ = isPocl(context_.device);
    bool nvidia_ = isNvidia(context_.device);
    std::map<std::pair<std::size_t, std::size_t>, Dummy> dummies_; ///< By argument and size.
    Owned<cl_program> program_;
    std::vector<Owned<cl_kernel>> kernels_; ///< For each step of the latest variant.
};

} // namespace

std::unique_ptr<Compiler> makeCompiler(std::size_t index) {
    return std::make_unique<ClCompiler>(index);
}

} // namespace tutti::opencl
