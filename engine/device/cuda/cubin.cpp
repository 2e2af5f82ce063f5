// A cubin is an ELF file. Its section .nv.info.KERNEL is a list of attributes: a byte for the form, a byte for the
// kind, and two bytes that are the value or, in the sized form, the length of what follows. `cuobjdump -elf` shows
// them.
#include "device/cuda/cubin.h"

#include "device/elf_file.h"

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

constexpr std::uint8_t sizedForm = 4;
constexpr std::uint8_t parameterKind = 0x17;      ///< EIATTR_KPARAM_INFO: the size is in the top 14 bits.
constexpr std::uint8_t largeParameterKind = 0x45; ///< EIATTR_KPARAM_INFO_V2: it is in the low 16.

} // namespace

std::optional<std::vector<std::size_t>> parameterSizes(std::string_view code, std::string_view kernel) {
    const std::optional<std::string_view> attributes = ElfFile(code).section(std::string(".nv.info.").append(kernel));
    if (!attributes) {
        return std::nullopt;
    }
    std::map<std::size_t, std::size_t> byOrdinal;
    std::size_t offset = 0;
    while (const auto head = recordAt<AttributeHead>(*attributes, offset)) {
        offset += sizeof(AttributeHead);
        if (head->form != sizedForm) {
            continue;
        }
        const auto parameter = recordAt<ParameterAttribute>(*attributes, offset);
        if (parameter && head->kind == parameterKind) {
            byOrdinal[parameter->ordinal] = parameter->packedSize >> 18;
        } else if (parameter && head->kind == largeParameterKind) {
            byOrdinal[parameter->ordinal] = parameter->packedSize & 0xffff;
        }
        offset += head->length;
    }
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
