// A CSV as people and spreadsheets save it, cut into cells: with any usual separator, a title, and empty rows.
#pragma once

#include "core/error.h"

#include <cstdint>
#include <deque>
#include <optional>
#include <stop_token>
#include <vector>

namespace tutti {

/// Equal cells share a code, so that each distinct text need be read only once.
class CsvColumn {
public:
    /// Unless the program that wrote the file is known, each column's role is guessed.
    enum class Role { Unknown, Parameter, Measurement, Ignored, Kernel, Device, DeviceName, Size, Status };

    explicit CsvColumn(std::string name, Role role = Role::Unknown) : name(std::move(name)), role(role) {}

    std::string name;
    Role role;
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
    std::deque<std::string> madeTexts; ///< Of cells that are not in the file as they stand.

    /// The cells point into `text`, where quotes are undone.
    static CsvTable parse(std::string& text, const std::string& file, const std::stop_token& stop);
    /// In any letter case.
    std::optional<std::size_t> find(std::string_view name) const;
    /// Drops the others. The numbers rise.
    void keepRows(const std::vector<std::size_t>& rows);
    Location placeOfText(const CsvColumn& column, std::size_t code) const;
};

/// What a column's name says about time.
struct TimeHeading {
    bool plain = false; ///< It says nothing more than "time" and a unit.
    std::optional<double> perSecond;

    /// Nothing for a name that is not a kernel's time.
    static std::optional<TimeHeading> of(const std::string& name);
};

/// The names of its header, joined by commas, if that stands over numbers.
std::string headerLineOf(std::string_view start);

/// Whether the text starts with a header that names a time, over a row of numbers.
bool hasTableOfTimes(std::string_view start);

} // namespace tutti
