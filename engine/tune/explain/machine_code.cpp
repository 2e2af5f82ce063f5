#include "tune/explain/machine_code.h"

#include "core/lists.h"
#include "device/cuda/disassembly.h"
#include "device/tools.h"
#include "kernel/build/builder.h"
#include "kernel/kinds/kinds.h"
#include "store/summary.h"

namespace tutti {
namespace {

/// None of these changes the instructions. Triton adds the lines by itself.
std::vector<std::string> optionsForSourceLines(const KernelSpec& spec, const DeviceInfo& device) {
    if (languageOfCompiledCode(spec.file)) {
        return {};
    }
    switch (spec.language) {
    case Language::C:
    case Language::Cpp: // The linker drops the file's other functions, such as the reference.
        return {"-g1", "-ffunction-sections", "-Wl,--gc-sections"};
    case Language::Cuda:
    case Language::Hip:
        return {device.isNvidiaGpu() ? "-lineinfo" : "-gline-tables-only"};
    case Language::OpenCl:
        return {device.isNvidiaGpu() ? "-nv-line-info" : "-g"};
    default:
        return {};
    }
}

/// Triton's code has one file for each step.
std::vector<std::string> filesIn(const Binary& binary) {
    if (binary.launches.empty()) {
        return {binary.code};
    }
    return listOf(Json::parse(binary.launches), [&](const Json& step) {
        return binary.code.substr(step.at("start").get<std::size_t>(), step.at("size").get<std::size_t>());
    });
}

/// The functions to show. On the host an entry only calls the kernel, and PoCL wraps a kernel in loops over a group.
std::vector<std::string> entriesOf(const Binary& binary, const DeviceInfo& device) {
    if (binary.sourceOptions) {
        return listOf(binary.entries, [](const std::string& entry) { return "_pocl_kernel_" + entry + "_workgroup"; });
    }
    return device.type == DeviceType::Cpu ? std::vector<std::string>() : binary.entries;
}

MachineCode readMachineCode(const BuildJob& job, const Compiled& compiled, const Path& folder,
                            const std::stop_token& stop) {
    if (!compiled.binary) {
        return {.note = "It does not compile: " + headlineOf(compiled.log)};
    }
    const Binary& binary = *compiled.binary;
    MachineCode code;
    std::string text;
    try {
        // These have no code to hand: PoCL keeps it, and a launcher's for AMD lies in a bundle.
        if (binary.sourceOptions || (job.spec.launcher && !job.device.isNvidiaGpu())) {
            text = assemblyOf(job, folder, stop);
        } else {
            for (const std::string& file : filesIn(binary)) {
                text += job.device.isNvidiaGpu() ? cuda::sassOf(file, job.device.architecture) : disassemble(file);
            }
        }
    } catch (const Error& error) {
        code.note = headlineOf(error.cause()) + ".";
        if (job.device.isNvidiaGpu() && !languageOfCompiledCode(job.spec.file)) {
            text = assemblyOf(job, folder, stop);
            code.note = "This is PTX. " + code.note;
        }
    }
    code.listing = Listing::parse(text, entriesOf(binary, job.device));
    return code;
}

} // namespace

std::vector<MachineCode> machineCodeOf(const TuningTask& task, const DeviceInfo& device,
                                       const std::vector<Configuration>& configurations, const RunControl& control) {
    const DeviceInfo target = withCompilerFor(task.kernel.language, device);
    Arbiter arbiter;
    Builder builder(usableCores(), task.folder, arbiter, control);
    std::vector<BuildJob> jobs = listOf(configurations, [&](const Configuration& configuration) {
        KernelSpec spec = task.variant(configuration);
        append(spec.options, optionsForSourceLines(spec, device));
        return BuildJob{target, spec, task.kernel.files, task.compileLimit};
    });
    const auto builds = listOf(jobs, [&](const BuildJob& job) { return builder.submit(job); });
    std::vector<std::future<MachineCode>> readings;
    readings.reserve(jobs.size());
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        const Compiled& compiled = await(builds[i], control.stopToken());
        readings.push_back(
            std::async(std::launch::async, readMachineCode, jobs[i], compiled, task.folder, control.stopToken()));
    }
    return listOf(readings, [](std::future<MachineCode>& reading) { return reading.get(); });
}

} // namespace tutti
