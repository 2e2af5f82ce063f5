#include "device/compile_command.h"

#include "core/cache.h"
#include "core/hash.h"
#include "core/lists.h"
#include "device/cuda/compiler_options.h"
#include "device/cuda/hip_on_nvidia.h"
#include "device/openmp/openmp_compiler.h"
#include "device/source_text.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// Keeps the text in the cache, in a folder of its own, and returns that folder.
Path keepSource(const Path& name, const std::string& text) {
    Path folder = absolute(writableCache(cacheFolder("sources"))) / contentHash(text).substr(0, 16);
    create_directories((folder / name).parent_path());
    AtomicFile file(folder / name, AtomicFile::Readers::OnlyOwner);
    file.write(text);
    file.commit();
    return folder;
}

/// Without a use of it, a template compiles to nothing.
std::string instantiationOf(const KernelSpec& spec) {
    std::string text;
    for (std::size_t step = 0; step < spec.steps.size(); ++step) {
        if (const std::string& function = spec.steps[step].function; function.find('<') != std::string::npos) {
            text += fmt::format("const void* tutti_instance_{} = (const void*)&{};\n", step, function);
        }
    }
    return text;
}

} // namespace

std::vector<std::string> compileCommand(const DeviceInfo& device, const KernelSpec& spec, const Path& folder) {
    std::vector<std::string> command;
    std::vector<std::string> arguments = spec.compilerArguments();
    if (!usesGrid(spec.language)) {
        command = OpenMpCompiler::command(spec.language).arguments;
        append(command, {"-fPIC", "-fvisibility=hidden", "-c", "-x", nameOf(spec.language)});
    } else if (spec.language == Language::OpenCl) {
        command = {"clang", "-c", "-x", "cl"};
    } else if (device.isNvidiaGpu()) {
        const cuda::CompilerOptions given(arguments, folder);
        if (spec.launcher) {
            command = {"nvcc", given.gencode(device.architecture), "-c", "-x", "cu"};
        } else {
            command = {"nvcc", "-arch=" + given.target(device.architecture), "-cubin", "-x", "cu"};
        }
        arguments = given.forCubin();
        if (spec.language == Language::Hip) {
            const char* header = "hip/hip_runtime.h";
            const Path headers = keepSource(header, cuda::hipOnNvidia);
            cuda::writeHipHeaders(headers);
            append(command, {"-I" + headers.string(), "-include", header});
        }
    } else {
        command = {"hipcc", "--offload-arch=" + device.architecture, spec.launcher ? "-c" : "--genco", "-x", "hip"};
    }
    append(command, arguments);
    const PreparedSource source = prepareSource(spec, folder);
    const std::string instantiation = instantiationOf(spec);
    if (!source.changed && instantiation.empty()) {
        command.push_back(spec.file);
        return command;
    }
    const Path file = spec.file;
    command.push_back("-I" + (file.parent_path() / ".").lexically_normal().string());
    command.push_back(keepSource(file.filename(), source.text + instantiation) / file.filename());
    return command;
}

} // namespace tutti
