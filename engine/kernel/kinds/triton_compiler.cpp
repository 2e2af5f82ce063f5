#include "kernel/kinds/triton_compiler.h"

#include "core/cache.h"
#include "core/hash.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/cuda/cubin.h"
#include "device/hip/code_object.h"
#include "python/arguments.h"
#include "python/helper.h"
#include "python/interpreter.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// When one of Triton's passes fails, it prints the whole module after its error.
std::string withoutReproducer(const std::string& output) {
    const std::size_t start = std::min(output.find("module attributes {"), output.find("\n#blocked"));
    return output.find("mlir_reproducer") != output.npos ? output.substr(0, start) : output;
}

class TritonCompiler : public Compiler {
public:
    explicit TritonCompiler(DeviceInfo device) : device_(std::move(device)) {}

    CompileResult compile(const KernelSpec& spec) override {
        CompileResult result{Binary()};
        Json launches = Json::array();
        std::vector<std::string> log;
        try {
            for (const KernelStep& step : spec.steps) {
                const MemoryFile code;
                const Json answer = ask(spec, step, "binary", code);
                addStep(result, launches, answer, readRawFile(code.path(), mostCodeBytes));
                addOnce(log, answer["note"]);
            }
            result.binary->launches = dumpJson(launches);
        } catch (const python::HelperLost& lost) {
            return {.log = lost.cause()};
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::BadInput) {
                throw;
            }
            result = {};
            log = {error.diagnostic()};
        }
        log.push_back(withoutReproducer(helper_->takeOutput()));
        result.log = trimmed(join(log, "\n\n"));
        return result;
    }

    std::string assembly(const KernelSpec& spec) override {
        python::tritonCompiler();
        std::string text;
        for (const KernelStep& step : spec.steps) {
            const MemoryFile code;
            ask(spec, step, "assembly", code);
            text += readRawFile(code.path(), mostCodeBytes);
        }
        return text;
    }

private:
    static constexpr std::size_t mostCodeBytes = 1024 * mebibyte;

    Json ask(const KernelSpec& spec, const KernelStep& step, const char* form, const MemoryFile& code) {
        Json request = python::requestAbout("compile", spec.file, step.function, spec.options);
        // Tutti's own entries are for exact sizes. Triton's let other sizes that it specialises alike share the code.
        request.update({{"backend", device_.isNvidiaGpu() ? "cuda" : "hip"},
                        {"architecture", device_.architecture},
                        {"device", toJson(constantsOf(device_))},
                        {"cache", (cacheFolder("kernels") / ("triton-" + contentHash(spec.sourceHash))).string()},
                        {"arguments", python::describeArguments(spec.arguments, step.arguments)},
                        {"constants", toJson(spec.defines)},
                        {"form", form},
                        {"output", code.path()}});
        if (std::string& imported = sourceHashes_[spec.file]; std::exchange(imported, spec.sourceHash) != imported) {
            helper_.reset(); // It may hold the modules as they were.
        }
        // A crash is blamed on the variant only if a fresh helper has it.
        while (true) {
            const bool fresh = !helper_;
            try {
                return (fresh ? helper_.emplace() : *helper_).ask(request);
            } catch (const python::HelperLost&) {
                helper_.reset();
                if (fresh) {
                    throw;
                }
            }
        }
    }

    void addStep(CompileResult& result, Json& launches, const Json& answer, const std::string& code) const {
        Json launch = answer["launch"];
        const std::string entry = answer["entry"];
        const bool nvidia = device_.isNvidiaGpu();
        const auto declared = nvidia ? cuda::parameterSizes(code, entry) : hip::parameterSizes(code, entry);
        const auto passed = listOf<std::size_t>(launch["parameters"], [](const Json& one) { return one["size"]; });
        if (declared != passed) {
            throw Error::failure(
                fmt::format("Tutti does not understand {}: {} takes parameters of {} bytes, where Tutti would pass {}",
                            python::tritonCompiler(), entry,
                            fmt::join(declared.value_or(std::vector<std::size_t>()), ", "), fmt::join(passed, ", ")));
        }
        Binary& binary = result.binary.value();
        launch.update({{"start", binary.code.size()}, {"size", code.size()}});
        launches.push_back(launch);
        binary.code += code;
        binary.entries.push_back(entry);
        result.resources.push_back(nvidia ? cuda::resourcesOfOnlyKernel(code) : hip::resourcesOf(code, entry));
        result.headers.merge(hashFiles(answer["imports"], {}));
    }

    DeviceInfo device_;
    std::optional<python::Helper> helper_;
    std::map<std::string, std::string> sourceHashes_; ///< By file.
};

} // namespace

std::unique_ptr<Compiler> makeTritonCompiler(const DeviceInfo& device) {
    return std::make_unique<TritonCompiler>(device);
}

} // namespace tutti
