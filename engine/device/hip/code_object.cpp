#include "device/hip/code_object.h"

#include "core/json.h"
#include "core/lists.h"
#include "device/elf_file.h"

#include <cstring>
#include <elf.h>

namespace tutti::hip {
namespace {

constexpr Elf64_Word metadataNote = 32; // NT_AMDGPU_METADATA, which holds MessagePack.

template <typename T>
T readAt(std::string_view bytes, std::size_t offset) {
    T value{};
    if (offset <= bytes.size() && sizeof value <= bytes.size() - offset) {
        std::memcpy(&value, bytes.data() + offset, sizeof value);
    }
    return value;
}

std::size_t padded(std::size_t size) {
    return (size + 3) / 4 * 4;
}

Json metadataOf(std::string_view code) {
    if (code.starts_with("__CLANG_OFFLOAD_BUNDLE__")) { // hipcc's wrapping. Its entry for the host is empty.
        code.remove_prefix(std::min(code.find(ELFMAG), code.size()));
    }
    const auto header = readAt<Elf64_Ehdr>(code, 0);
    for (std::size_t i = 0; code.starts_with(ELFMAG) && i < header.e_shnum; ++i) {
        const auto section = readAt<Elf64_Shdr>(code, header.e_shoff + i * sizeof(Elf64_Shdr));
        if (section.sh_type != SHT_NOTE || section.sh_offset > code.size()) {
            continue;
        }
        const std::string_view notes = code.substr(section.sh_offset, section.sh_size);
        for (std::size_t offset = 0; offset < notes.size();) {
            const auto note = readAt<Elf64_Nhdr>(notes, offset);
            const std::size_t body = offset + sizeof note + padded(note.n_namesz);
            if (note.n_type == metadataNote && body <= notes.size()) {
                return Json::from_msgpack(notes.substr(body, note.n_descsz), false, false);
            }
            offset = body + padded(note.n_descsz);
        }
    }
    return {};
}

/// Null if the notes do not have it.
Json notesOn(const std::string& code, const std::string& kernel) {
    const Json metadata = metadataOf(code);
    for (const Json& entry : metadata.is_object() ? metadata.value("amdhsa.kernels", Json::array()) : Json::array()) {
        if (entry.value(".name", "") == kernel) {
            return entry;
        }
    }
    return {};
}

struct ExportedSymbol {
    std::string name;
    Elf64_Addr address;
};

std::vector<ExportedSymbol> exportedSymbols(const ElfFile& file) {
    const std::string_view table = file.section(".dynsym").value_or("");
    const std::string_view names = file.section(".dynstr").value_or("");
    std::vector<ExportedSymbol> symbols;
    for (std::size_t offset = 0; offset < table.size(); offset += sizeof(Elf64_Sym)) {
        const auto symbol = readAt<Elf64_Sym>(table, offset);
        const std::string_view name = names.substr(std::min<std::size_t>(symbol.st_name, names.size()));
        symbols.push_back({std::string(name.substr(0, name.find('\0'))), symbol.st_value});
    }
    return symbols;
}

} // namespace

std::optional<std::string> targetOf(const std::string& code, const std::string& pointer) {
    const ElfFile file(code);
    const std::vector<ExportedSymbol> symbols = exportedSymbols(file);
    const ExportedSymbol* place = findBy(symbols, &ExportedSymbol::name, pointer);
    const std::string_view relocations = file.section(".rela.dyn").value_or("");
    for (std::size_t offset = 0; place != nullptr && offset < relocations.size(); offset += sizeof(Elf64_Rela)) {
        const auto relocation = readAt<Elf64_Rela>(relocations, offset);
        const std::size_t base = ELF64_R_SYM(relocation.r_info); // Symbol 0 stands for the start of the code.
        if (relocation.r_offset == place->address && base < symbols.size()) {
            const auto* target = findBy(symbols, &ExportedSymbol::address, symbols[base].address + relocation.r_addend);
            return target != nullptr ? std::optional(target->name) : std::nullopt;
        }
    }
    return std::nullopt;
}

std::optional<std::vector<std::size_t>> parameterSizes(const std::string& code, const std::string& kernel) {
    const Json notes = notesOn(code, kernel);
    if (notes.is_null()) {
        return std::nullopt;
    }
    std::vector<std::size_t> sizes;
    for (const Json& argument : notes.value(".args", Json::array())) {
        if (!argument.value(".value_kind", "").starts_with("hidden_")) {
            sizes.push_back(argument.value(".size", std::size_t{0}));
        }
    }
    return sizes;
}

KernelResources resourcesOf(const std::string& code, const std::string& kernel) {
    const Json notes = notesOn(code, kernel);
    if (notes.is_null()) {
        return {};
    }
    const auto number = [&](const char* key) { return notes.value(key, std::int64_t{0}); };
    return {number(".vgpr_count"), number(".sgpr_count"), 4 * number(".vgpr_spill_count"),
            number(".group_segment_fixed_size"), number(".wavefront_size")};
}

} // namespace tutti::hip
