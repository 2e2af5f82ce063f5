#include "device/hip/hipcc_compiler.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/hip/code_object.h"
#include "device/hip/hipcc.h"
#include "device/source_text.h"
#include "device/tools.h"

#include <fmt/format.h>

namespace tutti::hip {
namespace {

/// hiprtc fails on host code and on the host's headers in too many ways to list. So these are the errors that are no
/// fault of hiprtc's, which a space may hold many of.
bool hipccWouldFailToo(const std::string& log) {
    const std::size_t start = log.find("error: ");
    const std::string first = start == std::string::npos ? "" : log.substr(start, log.find('\n', start) - start);
    return std::ranges::any_of(std::array{"static_assert failed", "static assertion failed", "exceeds limit"},
                               [&](const char* sign) { return first.find(sign) != std::string::npos; });
}

std::string pointerName(std::size_t number) {
    return fmt::format("tutti_name_{}", number);
}

/// A variable that points at something, which instantiates a template and leads to its name in the code. The host's use
/// of a static variable makes the compiler export it.
std::string pointerTo(const std::string& target, std::size_t number) {
    return fmt::format("extern \"C\" {{ __device__ const void* {0} = (const void*)&{1}; }}\n"
                       "const void* {0}_on_host() {{ return (const void*)&{1}; }}\n",
                       pointerName(number), target);
}

class HipccCompiler : public Compiler {
public:
    HipccCompiler(std::unique_ptr<Compiler> hiprtc, DeviceInfo device)
        : hiprtc_(std::move(hiprtc)), device_(std::move(device)) {}

    CompileResult compile(const KernelSpec& spec) override {
        CompileResult result = hiprtc_->compile(spec);
        if (result.binary || hipccWouldFailToo(result.log)) {
            return result;
        }
        std::vector<std::string> command;
        try {
            command = hipccCommand(device_, spec.options);
        } catch (const Error& error) {
            result.log += "\n\nHost code and the host's headers need hipcc: " + error.cause() + ".";
            return result;
        }
        return build(spec, std::move(command));
    }

    std::string assembly(const KernelSpec& spec) override {
        const CompileResult result = compile(spec);
        return result.binary ? disassemble(result.binary->code) : throw Error::failure(result.log);
    }

private:
    static CompileResult build(const KernelSpec& spec, std::vector<std::string> command) {
        const std::size_t steps = spec.steps.size();
        std::string source = readSource(spec) + "\n#line 1 \"(Tutti's use of the kernel)\"\n";
        for (std::size_t step = 0; step < steps; ++step) {
            source += pointerTo(spec.steps[step].function, step);
        }
        for (const auto& [position, name] : spec.symbols()) {
            source += pointerTo(name, steps + position);
        }
        const TemporaryFolder folder;
        const Path file = folder.path() / "kernel.hip";
        const Path object = folder.path() / "kernel.co";
        const Path rule = folder.path() / "headers.d";
        // As under hiprtc, the kernel language is declared before the variant's defines can rewrite it.
        saveFile(file, "#include <hip/hip_runtime.h>\n" + source, AtomicFile::Sync::No);
        append(command, {"-I" + absolute(Path(spec.file)).parent_path().string(), "--cuda-device-only",
                         "--no-gpu-bundle-output", "-c", file, "-o", object, "-MMD", "-MF", rule});
        const Finished finished = runToEnd({command, {{"LC_ALL", "C"}}});
        CompileResult result{.log = trimmed(finished.output),
                             .headers = readDependencies(rule, {folder.path().parent_path(), rocmFolder()})};
        if (!finished.exit.succeeded()) {
            return result;
        }
        Binary& binary = result.binary.emplace(Binary{readRawFile(object, 1024 * mebibyte)});
        const auto nameOfTarget = [&](std::size_t number, const std::string& given) {
            return targetOf(binary.code, pointerName(number)).value_or(given);
        };
        for (std::size_t step = 0; step < steps; ++step) {
            binary.entries.push_back(nameOfTarget(step, spec.steps[step].function));
            result.resources.push_back(resourcesOf(binary.code, binary.entries.back()));
        }
        for (const auto& [position, name] : spec.symbols()) {
            binary.symbols[position] = nameOfTarget(steps + position, name);
        }
        return result;
    }

    std::unique_ptr<Compiler> hiprtc_;
    DeviceInfo device_;
};

} // namespace

std::unique_ptr<Compiler> backedByHipcc(std::unique_ptr<Compiler> hiprtc, const DeviceInfo& device) {
    return std::make_unique<HipccCompiler>(std::move(hiprtc), device);
}

} // namespace tutti::hip
