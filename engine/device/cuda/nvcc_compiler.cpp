#include "device/cuda/nvcc_compiler.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/source_text.h"
#include "device/tools.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::cuda {
namespace {

bool wantsHostCompiler(const KernelSpec& spec, const std::string& log) {
    return spec.language == Language::Cuda &&
           std::ranges::any_of(std::array{"open source file", "JIT mode", "is undefined"},
                               [&](const char* sign) { return log.find(sign) != std::string::npos; });
}

/// A variable that points at something, which instantiates a template and shows its mangled name in the PTX.
std::string marker(std::size_t number, const std::string& name) {
    return fmt::format("extern \"C\" {{ __device__ const void* tutti_name_{} = (const void*)&{}; }}\n", number, name);
}

/// Removes a marker's line, such as ".global .u64 tutti_name_3 = generic(_ZN2ns1wE);", and returns the name in it.
std::string takeName(std::string& ptx, std::size_t number) {
    const std::size_t found = ptx.find(fmt::format(" tutti_name_{} = ", number));
    if (found == std::string::npos) {
        throw Error::failure("nvcc's output does not name the kernel or one of its symbols");
    }
    const std::size_t start = ptx.rfind('\n', found) + 1;
    const std::size_t end = ptx.find(';', found);
    const std::size_t last = ptx.find_last_not_of(");", end);
    const std::size_t before = ptx.find_last_of(" (", last);
    std::string name = ptx.substr(before + 1, last - before);
    ptx.erase(start, end + 1 - start);
    return name;
}

Path nvccProgram() {
    const Path own = toolkit() / "bin/nvcc";
    return exists(own) ? own : "nvcc";
}

class NvccCompiler : public Compiler {
public:
    NvccCompiler(std::unique_ptr<Compiler> nvrtc, std::string architecture)
        : nvrtc_(std::move(nvrtc)), architecture_(std::move(architecture)) {}

    CompileResult compile(const KernelSpec& spec) override {
        CompileResult result = nvrtc_->compile(spec);
        if (result.binary || !wantsHostCompiler(spec, result.log)) {
            return result;
        }
        try {
            result = toPtx(spec);
        } catch (const Error& error) {
            return {std::nullopt, result.log + "\n\nHost code and the host's headers need nvcc: " + error.cause()};
        }
        return result.binary ? assemble(spec, std::move(result)) : result;
    }

    std::string assembly(const KernelSpec& spec) override try {
        return nvrtc_->assembly(spec);
    } catch (const Error& error) {
        const CompileResult result =
            wantsHostCompiler(spec, error.cause()) ? toPtx(spec) : CompileResult{.log = error.cause()};
        return result.binary ? trimmed(result.binary->code) : throw Error::failure(result.log);
    }

private:
    /// The binary's code is the file that nvcc writes.
    CompileResult run(const KernelSpec& spec, const std::string& input, const std::string& text,
                      std::vector<std::string> words) const {
        const TemporaryFolder folder;
        saveFile(folder.path() / input, text, AtomicFile::Sync::No);
        words.insert(words.begin(),
                     {nvccProgram(), "-arch=" + architecture_, folder.path() / input, "-o", folder.path() / "output",
                      "-I" + absolute(Path(spec.file)).parent_path().string()});
        append(words, spec.options);
        const Finished finished = runToEnd({words});
        return {finished.exit.succeeded()
                    ? std::optional(Binary{readRawFile(folder.path() / "output", 1024 * mebibyte)})
                    : std::nullopt,
                finished.output};
    }

    CompileResult toPtx(const KernelSpec& spec) const {
        std::string source = readSource(spec);
        const std::size_t steps = spec.steps.size();
        for (std::size_t step = 0; step < steps; ++step) {
            source += marker(step, spec.steps[step].function);
        }
        for (const auto& [position, name] : spec.symbols()) {
            source += marker(steps + position, name);
        }
        const TemporaryFolder folder;
        const Path rule = folder.path() / "headers.d";
        CompileResult result = run(spec, "kernel.cu", source, {"-ptx", "-MMD", "-MF", rule});
        result.headers = readDependencies(rule, {folder.path().parent_path(), toolkit()});
        if (result.binary) {
            for (std::size_t step = 0; step < steps; ++step) {
                result.binary->entries.push_back(takeName(result.binary->code, step));
            }
            for (const auto& [position, name] : spec.symbols()) {
                result.binary->symbols[position] = takeName(result.binary->code, steps + position);
            }
        }
        return result;
    }

    CompileResult assemble(const KernelSpec& spec, CompileResult ptx) const {
        CompileResult result = run(spec, "kernel.ptx", ptx.binary->code, {"-cubin", "--ptxas-options=-v"});
        result.log.insert(0, ptx.log);
        result.headers = std::move(ptx.headers);
        result.resources = takePtxasReport(result.log, ptx.binary->entries);
        if (result.binary) {
            ptx.binary->code = std::move(result.binary->code);
            result.binary = std::move(ptx.binary);
        }
        return result;
    }

    std::unique_ptr<Compiler> nvrtc_;
    std::string architecture_;
};

} // namespace

std::string nvccVersion() try {
    const std::string text = outputOf({{nvccProgram(), "--version"}});
    const std::size_t start = text.find(", V"); // As in "release 13.0, V13.0.88".
    return start == std::string::npos ? "" : text.substr(start + 3, text.find('\n', start) - start - 3);
} catch (const Error&) {
    return {};
}

std::unique_ptr<Compiler> backedByNvcc(std::unique_ptr<Compiler> nvrtc, std::string architecture) {
    return std::make_unique<NvccCompiler>(std::move(nvrtc), std::move(architecture));
}

} // namespace tutti::cuda
