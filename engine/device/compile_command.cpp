#include "device/compile_command.h"

#include "device/openmp/openmp_compiler.h"
#include "device/program.h"

namespace tutti {

std::vector<std::string> compileCommand(const DeviceInfo& device, const KernelSpec& spec) {
    if (spec.language == Language::Program) {
        return withOutput(spec.options, "./program");
    }
    std::vector<std::string> command;
    if (!usesGrid(spec.language)) {
        command = OpenMpCompiler::command(spec.language).arguments;
        command.insert(command.end(), {"-c", "-x", nameOf(spec.language)});
    } else if (spec.language == Language::OpenCl) {
        command = {"clang", "-c", "-x", "cl"};
    } else if (device.architecture.starts_with("sm_")) {
        command = {"nvcc", "-arch=" + device.architecture, "-cubin", "-x", "cu"};
    } else {
        command = {"hipcc", "--offload-arch=" + device.architecture, "--genco", "-x", "hip"};
    }
    for (std::string& argument : spec.compilerArguments()) {
        command.push_back(std::move(argument));
    }
    command.push_back(spec.file);
    return command;
}

} // namespace tutti
