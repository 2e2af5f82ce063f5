// Kernels that have no source: a cubin, or what an OpenCL driver has built. They are launched like any other.
#include "core/lists.h"
#include "core/text.h"
#include "device/cuda/cubin.h"
#include "device/elf_file.h"
#include "device/symbol_names.h"
#include "device/tools.h"
#include "kernel/kinds/kinds.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// By its symbol, or else by its name in the source if only one kernel has that.
std::optional<std::string> entryNamed(std::string_view cubin, const std::string& function) {
    std::vector<std::string> entries;
    for (const ElfFile::Symbol& symbol : ElfFile(cubin).symbols()) {
        if (symbol.type == STT_FUNC && symbol.name == function) {
            return function;
        }
        if (symbol.type == STT_FUNC && FunctionName::of(std::string(symbol.name)).instance() == function) {
            entries.emplace_back(symbol.name);
        }
    }
    return entries.size() == 1 ? std::optional(entries.front()) : std::nullopt;
}

class CodeReader : public Compiler {
public:
    CompileResult compile(const KernelSpec& spec) override {
        Binary binary{readRawFile(spec.file, mostBytes)};
        if (spec.language == Language::OpenCl) {
            binary.entries = listOf(spec.steps, &KernelStep::function);
            return {.binary = std::move(binary), .resources = std::vector<KernelResources>(spec.steps.size())};
        }
        CompileResult result;
        for (const KernelStep& step : spec.steps) {
            const std::optional<std::string> entry = entryNamed(binary.code, step.function);
            if (!entry) {
                return {.log = fmt::format("{} has no kernel called '{}', or several", spec.file, step.function)};
            }
            binary.entries.push_back(*entry);
            result.resources.push_back(cuda::resourcesOf(binary.code, *entry).value_or(KernelResources()));
        }
        const std::vector<cuda::Variable> variables = cuda::variablesIn(binary.code);
        for (const auto& [position, name] : spec.symbols()) {
            const cuda::Variable* variable = findBy(variables, &cuda::Variable::name, name);
            if (variable == nullptr) {
                return {.log = fmt::format("{} has no variable called '{}'", spec.file, name)};
            }
            binary.symbols[position] = variable->symbol;
        }
        result.binary = std::move(binary);
        return result;
    }

    std::string assembly(const KernelSpec& spec) override {
        return spec.language == Language::Cuda ? outputOf({{"nvdisasm", "-c", absolute(Path(spec.file))}})
                                               : disassemble(readRawFile(spec.file, mostBytes));
    }

private:
    static constexpr std::size_t mostBytes = 1024 * mebibyte;
};

class CompiledCodeKind : public ImplementationKind {
public:
    bool handles(const KernelSpec& spec) const override { return languageOfCompiledCode(spec.file) == spec.language; }

    std::unique_ptr<Compiler> makeCompiler(const DeviceInfo& /*device*/) const override {
        return std::make_unique<CodeReader>();
    }

    std::vector<std::string> compileCommand(const DeviceInfo& /*device*/, const KernelSpec& /*spec*/,
                                            const Path& /*folder*/) const override {
        return {};
    }

    std::unique_ptr<LoadedVariant> load(const Variant& variant, Device& device) const override {
        return nativeSourceKind().load(variant, device);
    }
};

} // namespace

const ImplementationKind& compiledCodeKind() {
    static const CompiledCodeKind kind;
    return kind;
}

} // namespace tutti
