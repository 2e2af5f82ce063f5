#include "device/elf_file.h"

#include <algorithm>
#include <map>

namespace tutti {

ElfFile::ElfFile(std::string_view bytes) : bytes_(bytes) {
    const auto header = recordAt<Elf64_Ehdr>(bytes, 0);
    if (!header || !bytes.starts_with(ELFMAG) || header->e_ident[EI_CLASS] != ELFCLASS64) {
        return;
    }
    names_ = header->e_shstrndx;
    for (std::size_t index = 0; index < header->e_shnum; ++index) {
        sections_.push_back(
            recordAt<Elf64_Shdr>(bytes, header->e_shoff + index * header->e_shentsize).value_or(Elf64_Shdr()));
    }
}

std::string_view ElfFile::contentsOf(std::size_t section) const {
    if (section >= sections_.size() || sections_[section].sh_offset > bytes_.size()) {
        return {};
    }
    return bytes_.substr(sections_[section].sh_offset, sections_[section].sh_size);
}

std::string_view ElfFile::textAt(std::size_t section, std::size_t offset) const {
    std::string_view text = contentsOf(section);
    text.remove_prefix(std::min(offset, text.size()));
    return text.substr(0, text.find('\0'));
}

template <typename Record>
std::vector<Record> ElfFile::recordsOf(std::size_t section) const {
    std::vector<Record> records;
    while (const auto record = recordAt<Record>(contentsOf(section), records.size() * sizeof(Record))) {
        records.push_back(*record);
    }
    return records;
}

std::optional<std::size_t> ElfFile::numberOfSection(std::string_view name) const {
    for (std::size_t index = 0; index < sections_.size(); ++index) {
        if (textAt(names_, sections_[index].sh_name) == name) {
            return index;
        }
    }
    return std::nullopt;
}

std::optional<std::string_view> ElfFile::section(std::string_view name) const {
    const std::optional<std::size_t> number = numberOfSection(name);
    return number ? std::optional(contentsOf(*number)) : std::nullopt;
}

std::size_t ElfFile::sizeOfSection(std::string_view name) const {
    const std::optional<std::size_t> number = numberOfSection(name);
    return number ? sections_[*number].sh_size : 0;
}

std::vector<ElfFile::Symbol> ElfFile::symbols() const {
    const auto table = std::ranges::find(sections_, SHT_SYMTAB, &Elf64_Shdr::sh_type);
    std::vector<Symbol> all;
    for (const Elf64_Sym& symbol : recordsOf<Elf64_Sym>(table - sections_.begin())) {
        const bool hasSection = symbol.st_shndx < sections_.size();
        all.push_back({textAt(table->sh_link, symbol.st_name),
                       hasSection ? textAt(names_, sections_[symbol.st_shndx].sh_name) : "",
                       static_cast<unsigned>(ELF64_ST_TYPE(symbol.st_info)), symbol.st_value, symbol.st_size});
    }
    return all;
}

std::vector<std::string> ElfFile::neededLibraries() const {
    std::vector<std::string> names;
    const auto dynamic = std::ranges::find(sections_, SHT_DYNAMIC, &Elf64_Shdr::sh_type);
    for (const Elf64_Dyn& entry : recordsOf<Elf64_Dyn>(dynamic - sections_.begin())) {
        if (entry.d_tag == DT_NEEDED) {
            names.emplace_back(textAt(dynamic->sh_link, entry.d_un.d_val));
        }
    }
    return names;
}

std::set<std::string> ElfFile::symbolsReachedFrom(std::string_view function) const {
    const auto table = std::ranges::find(sections_, SHT_SYMTAB, &Elf64_Shdr::sh_type);
    const std::vector<Elf64_Sym> symbols = recordsOf<Elf64_Sym>(table - sections_.begin());
    std::map<std::size_t, std::size_t> relocations; // By the section to which they apply.
    for (std::size_t index = 0; index < sections_.size(); ++index) {
        if (sections_[index].sh_type == SHT_RELA) {
            relocations[sections_[index].sh_info] = index;
        }
    }

    std::vector<std::size_t> pending;
    for (const Elf64_Sym& symbol : symbols) {
        if (textAt(table->sh_link, symbol.st_name) == function) {
            pending.push_back(symbol.st_shndx);
        }
    }
    std::set<std::size_t> reached;
    while (!pending.empty()) {
        const std::size_t section = pending.back();
        pending.pop_back();
        if (section == SHN_UNDEF || !reached.insert(section).second || !relocations.contains(section)) {
            continue;
        }
        for (const Elf64_Rela& relocation : recordsOf<Elf64_Rela>(relocations[section])) {
            if (const std::size_t symbol = ELF64_R_SYM(relocation.r_info); symbol < symbols.size()) {
                pending.push_back(symbols[symbol].st_shndx);
            }
        }
    }

    std::set<std::string> names;
    for (const Elf64_Sym& symbol : symbols) {
        if (reached.contains(symbol.st_shndx)) {
            names.emplace(textAt(table->sh_link, symbol.st_name));
        }
    }
    return names;
}

} // namespace tutti
