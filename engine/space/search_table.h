// Makes the table in which a space is searched, however large the space is.
#pragma once

#include "space/configuration_table.h"

namespace tutti {

struct TableRequest {
    /// How many rows the search may take; nothing for all.
    std::optional<std::size_t> budget;
    bool inOrder = false; ///< It takes the first rows, and needs no others.
    std::uint64_t seed = 0;
    std::optional<Configuration> wanted; ///< To be in the table if it is valid, such as the user's default.
};

struct SearchTable {
    ConfigurationTable table;
    Tally whole;
};

/// All of a space of up to a million configurations, and an open, uniform sample of a larger one. The table depends on
/// the space and the request alone, so that a rerun repeats its choices. The space must outlive it.
SearchTable makeSearchTable(const Enumerator& enumerator, const TableRequest& request);

} // namespace tutti
