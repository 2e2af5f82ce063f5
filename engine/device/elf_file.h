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

    std::optional<std::string_view> section(std::string_view name) const;
    std::vector<std::string> neededLibraries() const;
    /// The symbols that a function refers to, directly or not, in an object that has a section for each function.
    std::set<std::string> symbolsReachedFrom(std::string_view function) const;

private:
    std::string_view contentsOf(std::size_t section) const;
    std::string_view textAt(std::size_t section, std::size_t offset) const;
    template <typename Record>
    std::vector<Record> recordsOf(std::size_t section) const;

    std::string_view bytes_;
    std::vector<Elf64_Shdr> sections_;
    std::size_t names_ = 0; ///< The section that holds the sections' names.
};

} // namespace tutti
