#include "store/analysis/tables.h"

#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {

std::string formatShare(double share) {
    return fmt::format("{:.{}f}%", 100 * share, (share > 0 && share < 0.095) || (share > 0.995 && share < 1) ? 1 : 0);
}

std::string describeConfiguration(const ResultSet& set, Row row) {
    NamedValues values = set.configuration(row);
    std::erase_if(values, [&](const NamedValue& one) {
        return set.size() > 1 && set.table.values(*set.parameter(one.name)).size() < 2;
    });
    return toText(values);
}

std::string describeResult(const ResultSet& set, Row row, const Goal& goal) {
    if (set.statuses[row] != Status::Ok) {
        return labelOf(set.statuses[row]);
    }
    std::vector<std::string> parts;
    for (const MetricColumn& column : set.metrics) {
        if (const double value = column.values[row];
            !std::isnan(value) && (column.name == timeColumn || goal.mentions(column.name))) {
            parts.push_back((column.name == timeColumn ? "" : column.name + ' ') + formatMetric(column.name, value));
        }
    }
    if (set.metric(coldCachesColumn) != nullptr) {
        parts.emplace_back(set.isFlagged(row, coldCachesColumn) ? "cold caches" : "warm caches");
    }
    if (set.isFlagged(row, disturbedColumn)) {
        parts.emplace_back("disturbed");
    }
    if (set.isFlagged(row, passedOverColumn)) {
        parts.emplace_back("passed over");
    }
    if (row == set.defaultRow) {
        parts.emplace_back("the default");
    } else if (const std::optional<SpeedUp> speedUp = set.speedUp(row)) {
        parts.push_back(speedUp->describe("the default"));
    }
    return join(parts, ", ");
}

TextTable importanceTable(const Ranking& ranking, std::span<const Influence> influences) {
    TextTable table{{"Parameter or pair", "Share of the variance"}};
    for (const Influence& influence : influences) {
        table.push_back({nameOf(influence, ranking), formatShare(influence.share)});
    }
    return table;
}

TextTable winnerTable(const Ranking& ranking, const Selection& selection, Rank winner) {
    const std::span<const Rank> scored = ranking.scored(selection);
    std::vector<std::pair<Rank, std::vector<std::string>>> rows;
    for (const BinnedColumn& column : std::span(ranking.columns).first(ranking.parameters)) {
        const std::size_t parameter = ranking.set->parameter(column.name).value();
        const auto levelOf = [&](Rank rank) { return ranking.set->table.level(ranking.rows[rank], parameter); };
        const auto textOf = [&](Rank rank) { return toText(ranking.set->table.values(parameter)[levelOf(rank)]); };
        const auto rival = std::ranges::find_if(scored, [&](Rank rank) { return levelOf(rank) != levelOf(winner); });
        if (rival != scored.end()) {
            const double value = ranking.values[*rival];
            rows.push_back({*rival,
                            {column.name, textOf(winner), textOf(*rival),
                             ranking.logarithmic ? fmt::format("{:+.1f}%", 100 * (value / ranking.values[winner] - 1))
                                                 : fmt::format("{:+.3g}", value - ranking.values[winner])}});
        }
    }
    std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.first; });
    TextTable table{{"Parameter", "Winner", "Best other", "Its " + ranking.objective.column}};
    std::ranges::transform(rows, std::back_inserter(table), [](const auto& row) { return row.second; });
    return table;
}

TextTable failureTable(const Ranking& ranking, const Failures& failures) {
    TextTable table{{"Region", "Failed", "Share", "Results"}};
    for (const auto& [bounds, counts] : failures.regions) {
        table.push_back({ranking.describe(bounds), withThousands(counts.failed()),
                         formatShare(static_cast<double>(counts.failed()) / static_cast<double>(counts.total())),
                         counts.describe()});
    }
    return table;
}

std::string describeFailures(const Failures& failures) {
    if (failures.counts.failed() == 0) {
        return "Nothing failed.";
    }
    return failures.counts.describe() + ". " +
           (failures.counts[Status::Ok] == 0 ? "Everything failed."
            : failures.regions.empty()       ? "No one or two parameters account for the failures."
            : failures.elsewhere == 0
                ? "These regions hold all the failures."
                : fmt::format("These regions hold all but {}.", counted(failures.elsewhere, "failure")));
}

TextTable frontTable(const Ranking& ranking, const Selection& front, std::span<const Objective> others) {
    TextTable table{{ranking.objective.column}};
    std::ranges::transform(others, std::back_inserter(table[0]), &Objective::column);
    for (const Rank rank : front) {
        std::vector<std::string> cells;
        std::ranges::transform(table[0], std::back_inserter(cells), [&](const std::string& column) {
            return formatMetric(column, ranking.set->metric(column)->values[ranking.rows[rank]]);
        });
        cells.push_back(describeConfiguration(*ranking.set, ranking.rows[rank]));
        table.push_back(std::move(cells));
    }
    table[0].emplace_back("Configuration");
    return table;
}

TextTable portabilityTable(const Portability& portability) {
    const std::vector<std::string> titles = distinctTitles(portability.sets);
    TextTable table{{"Configuration"}};
    table[0].insert(table[0].end(), titles.begin(), titles.end());
    table[0].emplace_back("Portability");
    const auto add = [&](const std::string& name, const Placing& placing) {
        std::vector<std::string>& cells = table.emplace_back(1, name);
        for (std::size_t i = 0; i < titles.size(); ++i) {
            const ResultSet& set = *portability.sets[i];
            const std::optional<Row> row = placing.rows[i];
            cells.push_back(!row                               ? "not measured"
                            : set.statuses[*row] != Status::Ok ? labelOf(set.statuses[*row])
                            : placing.efficiencies[i] == 0
                                ? "past a limit"
                                : fmt::format("{} ({})", formatMetric(timeColumn, set.times()[*row]),
                                              formatShare(placing.efficiencies[i])));
        }
        cells.push_back(placing.working == titles.size() ? formatShare(placing.portability) : "–");
    };
    if (!portability.portable.empty()) {
        add("Most portable", portability.portable.front());
    }
    for (std::size_t i = 0; i < titles.size(); ++i) {
        if (portability.winners[i]) {
            add("Fastest on " + titles[i], *portability.winners[i]);
        }
    }
    return table;
}

std::string describePortability(const Portability& portability) {
    if (portability.portable.empty()) {
        return "No configuration has worked in two of them.";
    }
    const std::size_t count = portability.sets.size();
    const Placing& best = portability.portable.front();
    return fmt::format("The most portable is {}. It reaches {} of the best speed on {} (harmonic mean).",
                       describeConfiguration(*portability.sets[0], best.rows[0].value()), formatShare(best.portability),
                       best.working < count ? fmt::format("{} of the {}", best.working, count)
                       : count == 2         ? "both"
                                            : fmt::format("all {}", count));
}

} // namespace tutti
