// One kernel's results on several devices or at several sizes, side by side.
#pragma once

#include "store/analysis/ranking.h"

namespace tutti {

using SharedResults = std::shared_ptr<const ResultSet>;

/// How one configuration does in each of the sets.
struct Placing {
    std::vector<std::optional<Row>> rows;
    /// The best time there over its own: 0 if it failed or is past a limit, and NaN if it was not measured.
    std::vector<double> efficiencies;
    std::size_t working = 0; ///< In how many sets its efficiency is above 0.
    /// The harmonic mean of those efficiencies.
    double portability = 0;
};

struct Portability {
    std::vector<SharedResults> sets;
    std::vector<std::optional<Placing>> winners; ///< Of each set.
    /// The best few: those that work in the most sets, by their portability.
    std::vector<Placing> portable;

    NamedValues configurationOf(const Placing& placing) const;
};

/// The first set, and the others that have its parameters and are not known to be of another kernel.
std::vector<SharedResults> comparableWith(const SharedResults& first, std::span<const SharedResults> all);

/// The most portable are chosen among `rows` of the first set. A limit holds in each set that has its column.
Portability portabilityOf(std::vector<SharedResults> sets, std::span<const Row> rows,
                          std::span<const Limit> limits = {});

/// For each set, only the parts of its title that tell it from the others.
std::vector<std::string> distinctTitles(std::span<const SharedResults> sets);

} // namespace tutti
