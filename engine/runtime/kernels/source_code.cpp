// A variant that is compiled from a source file, and the launch of compiled code.
#include "core/hash.h"
#include "core/text.h"
#include "device/backends.h"
#include "kernel/build/compile_cache.h"
#include "kernel/source/source_files.h"
#include "runtime/kernels/kernel_state.h"
#include "worker/worker.h"

#include <fmt/format.h>

namespace tutti::tasks {
namespace {

using Kind = runtime::Argument::Kind;

Launch launchOf(const runtime::Range& range) {
    Launch launch{.dimensions = range.dimensions, .offset = range.offset, .anyBlock = range.block[0] == 0};
    std::size_t room = 256;
    for (std::size_t i = 0; i < range.dimensions; ++i) {
        std::size_t& block = launch.block[i] = std::max<std::size_t>(range.block[i], 1);
        if (launch.anyBlock) { // A kernel that names no block may not check its bounds either.
            for (block = std::min<std::size_t>(room, i == 2                 ? 64
                                                     : range.dimensions > 1 ? 32
                                                                            : 256);
                 range.global[i] % block != 0;) {
                --block;
            }
            room /= block;
        }
        launch.grid[i] = (range.global[i] + block - 1) / block;
    }
    return launch;
}

class LoadedKernel : public Executable {
public:
    LoadedKernel(DeviceContext& context, const Binary& binary, Language language, std::optional<Launch> launch)
        : kernel_(context.device().load(binary)), language_(language), launch_(std::move(launch)),
          symbols_(binary.symbols), remote_(context.info.isRemote()) {
        warm = context.isHost() || (launch_ && language == Language::OpenCl && binary.sourceOptions);
        wide = context.isHost() &&
               std::ranges::any_of(std::array{"GOMP_parallel", "__kmpc_fork_call", "pthread_create"},
                                   [&](const char* call) { return binary.code.find(call) != std::string::npos; });
        wide = wide || (context.isHost() && !symbols_.empty()); // Its globals are set anew for each call.
    }

    bool accepts(const runtime::Range& range) const override {
        return language_ == Language::OpenCl || !usesGrid(language_) || range.offset == std::array<std::size_t, 3>{};
    }

    void run(const Invocation& invocation) override {
        const Step& step = invocation.step();
        if (usesGrid(language_) && std::ranges::count(step.range.global, 0U) > 0) {
            return;
        }
        Launch launch = launch_ ? *launch_ : launchOf(step.range);
        std::vector<Argument> passed;
        for (std::size_t place = 0; place < step.arguments.size(); ++place) {
            const runtime::Argument& argument = step.arguments[place];
            if (argument.kind == Kind::Local && language_ != Language::OpenCl) {
                launch.sharedBytes += launch_ ? 0 : argument.size;
            } else {
                const auto own = launch.values.find(passed.size());
                const bool given = argument.isMemory() || !argument.bytes.empty() || own == launch.values.end();
                passed.push_back(given ? passing(invocation, place, passed.size()) : argumentOf(own->second));
            }
        }
        std::for_each(symbols_.rbegin(), symbols_.rend(), [&](const auto& symbol) {
            setSymbol(symbol.second, passed.at(symbol.first));
            passed.erase(passed.begin() + static_cast<std::ptrdiff_t>(symbol.first));
        });
        kernel_->run(launch, passed);
    }

private:
    Argument passing(const Invocation& invocation, std::size_t place, std::size_t passedAs) const {
        const runtime::Argument& argument = invocation.step().arguments[place];
        if (argument.kind == Kind::Local) {
            return LocalMemory{argument.size};
        }
        if (argument.isPipe() || (argument.isMemory() && (usesGrid(language_) || remote_))) {
            return invocation.buffer(place);
        }
        if (argument.isMemory() && !symbols_.contains(passedAs)) {
            return scalarArgument(invocation.address(place));
        }
        const auto* bytes = static_cast<const std::byte*>(invocation.address(place));
        return Bytes(bytes, bytes + argument.size);
    }

    void setSymbol(const std::string& name, Argument& value) {
        if (const auto* range = std::get_if<BufferRange>(&value)) {
            Bytes bytes(range->size);
            range->buffer->read(range->offset, bytes);
            value = std::move(bytes);
        }
        kernel_->setSymbol(name, std::get<Bytes>(value));
    }

    std::unique_ptr<Kernel> kernel_;
    Language language_;
    std::optional<Launch> launch_;
    std::map<std::size_t, std::string> symbols_;
    bool remote_;
};

ArgumentSpec specOf(const runtime::Argument& argument) {
    if (argument.kind >= Kind::Local) {
        return {.access = argument.kind != Kind::Local ? Access::ReadWrite : Access::Local};
    }
    const char* family = argument.kind == Kind::Floating ? "float" : argument.kind == Kind::Signed ? "int" : "uint";
    const auto type = findElementType(family + std::to_string(8 * argument.size));
    return {.type = type.value_or(ElementType::UInt8),
            .value = {Bytes(argument.size)},
            .aggregate = argument.kind == Kind::Struct || !type};
}

class SourceCode : public Code {
public:
    SourceCode(const runtime::Variant& variant, const std::string& kernel, std::optional<Language> language)
        : deviceType_(variant.deviceType) {
        language = language ? language : languageOfFile(variant.source);
        if (!language) {
            throw Error::badInput("a variant needs a host function, or a source ending in .c, .cpp, .cl, .cu or .hip",
                                  {variant.source});
        }
        const Path file = std::filesystem::absolute(variant.source);
        spec_ = {*language, file, SourceFiles(".", file, variant.options).hash(),
                 variant.function.empty() ? kernel : variant.function, variant.options};
        name = variant.name.empty() ? file.filename().string() : variant.name;
    }

    std::unique_ptr<Executable> load(DeviceContext& context, const Step& step) override {
        if (std::ranges::count(findBackend(context.info.backend).languages, spec_.language) == 0 ||
            (!deviceType_.empty() && !isNamedBy(context.info, deviceType_))) {
            return nullptr;
        }
        KernelSpec spec = spec_;
        for (const runtime::Argument& argument : step.arguments) {
            if (argument.kind != Kind::Local || spec.language == Language::OpenCl) {
                spec.arguments.push_back(specOf(argument));
            }
        }
        const CompileResult result = compile(context, spec);
        if (!result.binary) {
            throw Error::badInput(fmt::format("kernel '{}' does not compile for {}:\n{}", spec.name, context.info.id,
                                              trimmed(result.log)),
                                  {spec.file});
        }
        auto loaded = loadBinary(context, *result.binary, spec.language);
        loaded->hash = contentHash(spec.sourceHash + spec.name + shellLine(spec.options));
        return loaded;
    }

private:
    static CompileResult compile(DeviceContext& context, const KernelSpec& spec) {
        const DeviceInfo& device = context.info;
        const CompileCache cache(kernelCacheFolder());
        if (auto cached = cache.find(device, spec)) {
            return *cached;
        }
        profiling::Action action(&context.machine.profiler,
                                 {.operation = profiling::Operation::Compile, .name = "compile"});
        action.enter(profiling::Executing, dumpJson({{"kernel", spec.name}, {"device", device.id}}));
        CompileResult result;
        try {
            // hiprtc aborts a process in which PoCL also compiles.
            result = device.architecture.starts_with("gfx") && device.backend == "hip"
                         ? compileResultFromJson(
                               Worker(".", {}, Worker::Purpose::Compiling)
                                   .ask({{"do", "compile"}, {"device", toJson(device)}, {"kernel", toJson(spec)}}))
                         : makeCompiler(device)->compile(spec);
        } catch (const WorkerLost& lost) {
            result.log = "The compiler " + lost.cause + ".\n" + lost.output;
        }
        action.enter(result.binary ? profiling::Completed : profiling::Failed);
        cache.store(device, spec, result);
        return result;
    }

    KernelSpec spec_;
    std::string deviceType_;
};

} // namespace

std::unique_ptr<Code> makeSourceCode(const runtime::Variant& variant, const std::string& kernel,
                                     std::optional<Language> language) {
    return std::make_unique<SourceCode>(variant, kernel, language);
}

std::unique_ptr<Executable> loadBinary(DeviceContext& context, const Binary& binary, Language language,
                                       const std::optional<Launch>& launch) {
    return std::make_unique<LoadedKernel>(context, binary, language, launch);
}

} // namespace tutti::tasks
