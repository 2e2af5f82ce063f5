// A variant that is compiled from a source file, for each device that asks.
#include "core/hash.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "kernel/build/cached_compiler.h"
#include "runtime/kernels/variant_executable.h"

#include <fmt/format.h>

namespace tutti::tasks {
namespace {

class SourceCode : public Code {
public:
    SourceCode(const runtime::Variant& variant, const std::string& kernel, std::optional<Language> language)
        : function_(variant.function.empty() ? kernel : variant.function), deviceType_(variant.deviceType) {
        if (!language) {
            language = languageOfFile(variant.source);
        }
        if (!language || isWrittenInPython(*language)) { // Triton needs the types that only a project gives.
            throw Error::badInput("a variant needs a host function, or a source ending in .c, .cpp, .cl, .cu or .hip",
                                  {variant.source});
        }
        const Path file = std::filesystem::absolute(variant.source);
        sources_ = std::make_shared<SourceFiles>(".", file, variant.options);
        spec_ = {*language, file, sources_->hash(), variant.options};
        name = variant.name.empty() ? file.filename().string() : variant.name;
    }

    std::unique_ptr<Executable> load(DeviceContext& context, const Step& step) override {
        if (!contains(findBackend(context.info.backend).languages, spec_.language) ||
            (!deviceType_.empty() && !isNamedBy(context.info, deviceType_))) {
            return nullptr;
        }
        const BuildJob job{context.info, withArgumentsOf(step, spec_, function_), sources_};
        const Compiled compiled = build(job, context.machine.profiler);
        if (!compiled.binary) {
            throw Error::badInput(
                fmt::format("kernel '{}' does not compile for {}:\n{}", function_, context.info.id, compiled.log),
                {spec_.file});
        }
        auto loaded = std::make_unique<VariantExecutable>(context, Variant{job.spec, *compiled.binary}, step,
                                                          VariantExecutable::Launches::FollowRange);
        loaded->hash = contentHash(spec_.sourceHash + function_ + shellLine(spec_.options));
        return loaded;
    }

private:
    Compiled build(const BuildJob& job, profiling::Profiler& profiler) const {
        CachedCompiler compiler({.folder = ".", .inProcess = true});
        if (std::optional<Compiled> cached = compiler.find(job)) {
            return std::move(*cached);
        }
        profiling::Action action(&profiler, {.operation = profiling::Operation::Compile, .name = "compile"});
        action.enter(profiling::Executing, dumpJson({{"kernel", function_}, {"device", job.device.id}}));
        Compiled compiled = compiler.compile(job);
        action.enter(compiled.binary ? profiling::Completed : profiling::Failed);
        return compiled;
    }

    std::string function_;
    std::string deviceType_;
    std::shared_ptr<const SourceFiles> sources_;
    KernelSpec spec_; ///< Without arguments or steps.
};

} // namespace

std::unique_ptr<Code> makeSourceCode(const runtime::Variant& variant, const std::string& kernel,
                                     std::optional<Language> language) {
    return std::make_unique<SourceCode>(variant, kernel, language);
}

} // namespace tutti::tasks
