// A CSV as people and spreadsheets save it, cut into cells: with any usual separator, a title, and empty rows.
#pragma once

#include "core/error.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <vector>

namespace tutti {

/// Equal cells share a code, so that each distinct text need be read only once.
class CsvColumn {
public:
    std::string name;
    std::string unit;                    ///< From a row of units under the header.
    std::vector<std::string_view> texts; ///< Without quotes or spaces round them. Past some thousands, they can repeat.
    std::vector<std::uint32_t> codes;    ///< For each row.

    void add(std::string_view text);
    std::string_view operator[](std::size_t row) const { return texts[codes[row]]; }

private:
    std::vector<std::uint32_t> buckets_ = std::vector<std::uint32_t>(64); ///< Of code + 1.
};

struct CsvTable {
    std::string file;
    char separator = ',';
    int headerLine = 0;
    std::vector<CsvColumn> columns;
    std::vector<int> lines; ///< Of each row.
    /// The row with the fewest cells, and their number.
    std::size_t shortestRow = 0;
    std::size_t shortestWidth = SIZE_MAX;

    /// The cells point into `text`, where quotes are undone.
    static CsvTable parse(std::string& text, const std::string& file, const std::stop_token& stop);
    Location placeOfText(const CsvColumn& column, std::size_t code) const;
};

/// What a column's name says about time.
struct TimeHeading {
    bool plain = false; ///< It says nothing more than "time" and a unit.
    std::optional<double> perSecond;

    /// Nothing for a name that is not a kernel's time.
    static std::optional<TimeHeading> of(const std::string& name);
};

inline bool isAnyOf(const std::string& word, std::initializer_list<std::string_view> list) {
    return std::ranges::count(list, word) > 0;
}

/// In lower case, and parted at all that is no letter or digit, and where a capital follows a small letter.
std::vector<std::string> wordsOfHeading(const std::string& name);

/// Whether the text starts with a header that names a time, over a row of numbers.
bool hasTableOfTimes(std::string_view start);

} // namespace tutti
