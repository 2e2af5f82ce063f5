// The arguments of slices, kept as the JSON text that they came in and taken apart only on demand.
#pragma once

#include "trace/column.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tutti::trace {

/// 0 is none.
using DetailsId = std::uint32_t;

class DetailsStore {
public:
    /// `object` is a JSON object, or empty.
    DetailsId add(std::string_view object);
    DetailsId merge(DetailsId first, DetailsId second);
    std::string_view operator[](DetailsId id) const;

private:
    Column<std::uint64_t> words_; ///< Each text starts at a word, with its length in 32 bits.
};

struct Member {
    std::string key;
    std::string value; ///< A string's text, or any other value's JSON.
};

/// The members of a JSON object, up to the first that is malformed.
std::vector<Member> membersOf(std::string_view object);

/// A finite number, with a decimal point or comma.
std::optional<double> parseNumber(std::string_view text);

/// The text as a JSON string, with its quotes.
std::string jsonString(std::string_view text);

} // namespace tutti::trace
