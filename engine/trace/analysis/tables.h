// An analysis as tables, which the window, the terminal, JSON and reports each lay out in their own way.
#pragma once

#include "trace/analysis/analysis.h"

#include <variant>

namespace tutti::trace {

struct Table {
    enum class Format { Text, Count, Time, Change, Share, Bytes, Rate, Ratio };

    struct Column {
        std::string title;
        std::string key; ///< In JSON.
        Format format;
    };
    /// Nothing if it is unknown.
    using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;
    struct Row {
        std::vector<Cell> cells;
        std::optional<Evidence> evidence;
    };

    /// The first holds the rows' names.
    std::vector<Column> columns;
    std::vector<Row> rows;

    std::string text(std::size_t row, std::size_t column) const;
};

/// Rows are in the order of `names`. Shares are of their self time together.
Table statisticsTable(const Trace& trace, const std::vector<NameStatistics>& names, bool withKinds);
Table deviceTable(const Analysis& analysis);
Table copyTable(const Trace& trace, const Analysis& analysis);
Table pathTable(const Trace& trace, const Analysis& analysis);
/// Its evidence lies in `after`.
Table comparisonTable(const Trace& after, const Comparison& comparison);

std::string describePath(const CriticalPath& path);
/// Over all devices: how much of the time spent copying is hidden behind kernels.
std::string describeOverlap(const Analysis& analysis);

} // namespace tutti::trace
