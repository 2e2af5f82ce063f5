// A cubin is an ELF file. Its section .nv.info.KERNEL is a list of attributes: a byte for the form, a byte for the
// kind, and two bytes that are the value or, in the sized form, the length of what follows. `cuobjdump -elf` shows
// them.
#include "device/cuda/cubin.h"

#include "device/elf_file.h"
#include "device/symbol_names.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>

namespace tutti::cuda {
namespace {

struct AttributeHead {
    std::uint8_t form;
    std::uint8_t kind;
    std::uint16_t length;
};

struct ParameterAttribute {
    std::uint32_t index;
    std::uint16_t ordinal;
    std::uint16_t offset;
    std::uint32_t packedSize;
};

struct FunctionAttribute {
    std::uint32_t symbol;
    std::uint32_t value;
};

constexpr std::uint8_t sizedForm = 4;
constexpr std::uint8_t parameterKind = 0x17;      ///< EIATTR_KPARAM_INFO: the size is in the top 14 bits.
constexpr std::uint8_t largeParameterKind = 0x45; ///< EIATTR_KPARAM_INFO_V2: it is in the low 16.
constexpr std::uint8_t frameSizeKind = 0x11;      ///< EIATTR_FRAME_SIZE. It and the next are in the section .nv.info.
constexpr std::uint8_t registerCountKind = 0x2f;  ///< EIATTR_REGCOUNT.

/// Calls `visit` with the kind and the start of each attribute in the sized form.
template <typename Record, typename Visit>
void forEachAttribute(std::string_view attributes, Visit visit) {
    std::size_t offset = 0;
    while (const auto head = recordAt<AttributeHead>(attributes, offset)) {
        offset += sizeof(AttributeHead);
        if (head->form != sizedForm) {
            continue;
        }
        if (const auto record = recordAt<Record>(attributes, offset)) {
            visit(head->kind, *record);
        }
        offset += head->length;
    }
}

/// The most that any function uses whose symbol's number passes the test.
template <typename Test>
KernelResources resourcesOfThose(const ElfFile& file, Test counts) {
    KernelResources resources{.sharedBytes = 0};
    forEachAttribute<FunctionAttribute>(
        file.section(".nv.info").value_or(""), [&](std::uint8_t kind, const FunctionAttribute& attribute) {
            if ((kind == registerCountKind || kind == frameSizeKind) && counts(attribute.symbol)) {
                auto& amount = kind == registerCountKind ? resources.registers : resources.spillBytes;
                amount = std::max<std::int64_t>(amount.value_or(0), attribute.value);
            }
        });
    return resources;
}

} // namespace

KernelResources resourcesOfOnlyKernel(std::string_view code) {
    return resourcesOfThose(ElfFile(code), [](std::size_t /*symbol*/) { return true; }); // Also what it calls.
}

std::optional<KernelResources> resourcesOf(std::string_view code, std::string_view kernel) {
    const ElfFile file(code);
    const std::vector<ElfFile::Symbol> symbols = file.symbols();
    const std::size_t number = std::ranges::find(symbols, kernel, &ElfFile::Symbol::name) - symbols.begin();
    if (number == symbols.size() || symbols[number].type != STT_FUNC) {
        return std::nullopt;
    }
    KernelResources resources = resourcesOfThose(file, [number](std::size_t symbol) { return symbol == number; });
    // From sm_90 on, the section also counts what the driver reserves for each block.
    const std::size_t reserved = file.section(".nv.shared.reserved.0") ? 1024 : 0;
    const std::size_t shared = file.sizeOfSection(std::string(".nv.shared.").append(kernel));
    resources.sharedBytes = static_cast<std::int64_t>(shared - std::min(shared, reserved));
    return resources;
}

std::vector<Variable> variablesIn(std::string_view code) {
    const ElfFile file(code);
    std::vector<Variable> variables;
    for (const ElfFile::Symbol& symbol : file.symbols()) {
        const bool isConstant = symbol.section == ".nv.constant3";
        const bool isCompilers = std::ranges::any_of(std::array{"$", "__", "_ZT", "_ZZ", "_ZG"},
                                                     [&](const char* start) { return symbol.name.starts_with(start); });
        if (symbol.type != STT_OBJECT || symbol.size == 0 || isCompilers ||
            !(isConstant || symbol.section.starts_with(".nv.global"))) {
            continue;
        }
        const std::string_view all = symbol.section == ".nv.global" ? "" : file.section(symbol.section).value_or("");
        variables.push_back({std::string(symbol.name), plainName(std::string(symbol.name)), isConstant, symbol.size,
                             all.substr(std::min(symbol.offset, all.size()), symbol.size)});
    }
    return variables;
}

std::optional<std::vector<std::size_t>> parameterSizes(std::string_view code, std::string_view kernel) {
    const std::optional<std::string_view> attributes = ElfFile(code).section(std::string(".nv.info.").append(kernel));
    if (!attributes) {
        return std::nullopt;
    }
    std::map<std::size_t, std::size_t> byOrdinal;
    forEachAttribute<ParameterAttribute>(*attributes, [&](std::uint8_t kind, const ParameterAttribute& parameter) {
        if (kind == parameterKind) {
            byOrdinal[parameter.ordinal] = parameter.packedSize >> 18;
        } else if (kind == largeParameterKind) {
            byOrdinal[parameter.ordinal] = parameter.packedSize & 0xffff;
        }
    });
    std::vector<std::size_t> sizes;
    for (const auto& [ordinal, size] : byOrdinal) {
        if (ordinal != sizes.size()) {
            return std::nullopt;
        }
        sizes.push_back(size);
    }
    return sizes;
}

} // namespace tutti::cuda
