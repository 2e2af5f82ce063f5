// Pointers inside a buffer, in a form that means the same in every process.
//
// One is a 64-bit word at a multiple of 8 bytes. Its top 16 bits are a mark. The next 8 count along the buffer's
// ArgumentSpec::pointsInto, and the low 40 are the bytes from the start of that target. Projects store this form.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>

namespace tutti {

struct StoredPointer {
    static constexpr std::uint64_t mark = 0x7e57;

    std::size_t target = 0;
    std::size_t offset = 0;

    static bool isOne(std::uint64_t word) { return word >> 48 == mark; }
    static StoredPointer in(std::uint64_t word) { return {word >> 40 & 0xff, word & ((std::uint64_t{1} << 40) - 1)}; }
    std::uint64_t word() const { return mark << 48 | target << 40 | offset; }
};

/// Replaces each whole 64-bit word with what `change` gives for it.
template <typename Change>
void changeWords(std::span<std::byte> bytes, Change change) {
    std::uint64_t word = 0;
    for (std::size_t position = 0; position + sizeof word <= bytes.size(); position += sizeof word) {
        std::memcpy(&word, &bytes[position], sizeof word);
        word = change(word);
        std::memcpy(&bytes[position], &word, sizeof word);
    }
}

} // namespace tutti
