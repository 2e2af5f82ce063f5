// Reads a 64-bit ELF file: an object, a shared library or a cubin. Whatever lies outside the file reads as nothing.
#pragma once

#include <elf.h>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace tutti {

template <typename Record>
std::optional<Record> recordAt(std::string_view bytes, std::size_t offset) {
    if (offset > bytes.size() || bytes.size() - offset < sizeof(Record)) {
        return std::nullopt;
    }
    Record record{};
    bytes.copy(reinterpret_cast<char*>(&record), sizeof record, offset);
    return record;
}

class ElfFile {
public:
    /// The bytes must outlive it.
    explicit ElfFile(std::string_view bytes);

    struct Symbol {
        std::string_view name;
        std::string_view section;
        unsigned type = STT_NOTYPE;
        std::size_t offset = 0; ///< In its section, if the file is an object or a cubin.
        std::size_t size = 0;
    };

    std::optional<std::string_view> section(std::string_view name) const;
    /// Also of a section that takes no room in the file. It is 0 if there is none.
    std::size_t sizeOfSection(std::string_view name) const;
    /// In the order of their numbers.
    std::vector<Symbol> symbols() const;
    std::vector<std::string> neededLibraries() const;
    /// The symbols that a function refers to, directly or not, in an object that has a section for each function.
    std::set<std::string> symbolsReachedFrom(std::string_view function) const;

private:
    std::optional<std::size_t> numberOfSection(std::string_view name) const;
    std::string_view contentsOf(std::size_t section) const;
    std::string_view textAt(std::size_t section, std::size_t offset) const;
    template <typename Record>
    std::vector<Record> recordsOf(std::size_t section) const;

    std::string_view bytes_;
    std::vector<Elf64_Shdr> sections_;
    std::size_t names_ = 0; ///< The section that holds the sections' names.
};

} // namespace tutti
