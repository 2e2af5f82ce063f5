// The arguments of slices, which give back the JSON text that they came in and are taken apart only on demand.
#pragma once

#include "trace/column.h"
#include "trace/name_map.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tutti::trace {

/// 0 is none.
using DetailsId = std::uint32_t;

/// The arguments of most slices differ from those of many others only in a few ids. So a text is kept as a pattern,
/// which is stored once, and the numbers that fill its holes. That takes about a twentieth of the memory.
class DetailsStore {
public:
    using PatternId = std::uint32_t;

    /// `object` is a JSON object, or empty.
    DetailsId add(std::string_view object);
    DetailsId merge(DetailsId first, DetailsId second);
    std::string operator[](DetailsId id) const;

    /// Texts with one pattern differ only in numbers outside arrays. So their keys and their arrays are the same.
    PatternId patternOf(DetailsId id) const;
    std::size_t patternCount() const { return patterns_.size(); }

    /// Copies texts from one store into another, without spelling them out.
    class Copier {
    public:
        Copier(const DetailsStore& from, DetailsStore& to) : from_(from), to_(to), patterns_(from.patternCount()) {}
        DetailsId operator()(DetailsId id);

    private:
        const DetailsStore& from_;
        DetailsStore& to_;
        std::vector<PatternId> patterns_; ///< In `to_`, or 0 until it is needed.
    };

private:
    struct Pattern {
        std::string_view text; ///< It lies in `patternsByText_`.
        std::uint32_t holes = 0;
        DetailsId only = 0; ///< The one text of a pattern that has no holes.
    };

    PatternId intern(std::string_view text, std::uint32_t holes);
    DetailsId addFilled(PatternId pattern, std::string_view numbers);
    const char* bytesOf(DetailsId id) const { return reinterpret_cast<const char*>(&words_[id - 1]); }

    /// Each text starts at a word. It is its pattern's id and then its numbers, all in seven bits to a byte.
    Column<std::uint16_t> words_;
    std::vector<Pattern> patterns_{1};
    NameMap<PatternId> patternsByText_;
    std::string scratch_;
    std::string numbers_;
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
