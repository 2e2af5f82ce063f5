#include "store/analysis/tables.h"

#include "core/lists.h"
#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

/// For each parameter, the result with another value that differs from the winner in the fewest others. Of equals, the
/// best.
std::map<std::size_t, Rank> nearestWithOtherValues(const Ranking& ranking, const Selection& selection, Rank winner) {
    const ConfigurationTable& table = ranking.set->table;
    const std::vector<ConfigurationTable::Level> own = table.levels(ranking.rows[winner]);
    std::vector<std::size_t> fewest(own.size(), SIZE_MAX);
    std::map<std::size_t, Rank> nearest;
    std::vector<std::size_t> differing;
    for (const Rank rank : ranking.scored(selection)) {
        differing.clear();
        for (std::size_t parameter = 0; parameter < own.size(); ++parameter) {
            if (table.level(ranking.rows[rank], parameter) != own[parameter]) {
                differing.push_back(parameter);
            }
        }
        for (const std::size_t parameter : differing) {
            if (differing.size() < fewest[parameter]) {
                fewest[parameter] = differing.size();
                nearest[parameter] = rank;
            }
        }
    }
    return nearest;
}

std::string describeStoredChanges(const ResultSet& set, Row winner, Row other, std::size_t parameter) {
    const NamedValues before = set.configuration(winner);
    const NamedValues alsoMoved = thoseWhere(set.configuration(other), [&](const NamedValue& one) {
        return one.name != before[parameter].name && !contains(before, one);
    });
    std::vector<std::string> changes;
    if (!alsoMoved.empty()) {
        changes.push_back("also " + toText(alsoMoved));
    }
    for (const char* name : {"registers", "spill_bytes", "shared_bytes", "occupancy"}) {
        const MetricColumn* column = set.metric(name);
        if (column != nullptr && std::abs(column->values[winner] - column->values[other]) > 0) {
            changes.push_back(fmt::format("{} {:g} → {:g}", name, column->values[winner], column->values[other]));
        }
    }
    return join(changes, ", ");
}

} // namespace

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

Table importanceTable(const Ranking& ranking, std::span<const Influence> influences) {
    Table table{{"Parameter or pair", {"Share of the variance", Table::Unit::Figure}}};
    for (const Influence& influence : influences) {
        table.add({nameOf(influence, ranking), formatShare(influence.share)});
    }
    return table;
}

Table winnerTable(const Ranking& ranking, const Selection& selection, Rank winner) {
    const ResultSet& set = *ranking.set;
    const Row best = ranking.rows[winner];
    std::vector<std::pair<Rank, Table::Row>> rows;
    for (const auto& [parameter, rank] : nearestWithOtherValues(ranking, selection, winner)) {
        const Row row = ranking.rows[rank];
        const auto textAt = [&, place = parameter](Row at) {
            return toText(set.table.values(place)[set.table.level(at, place)]);
        };
        const double value = ranking.values[rank];
        rows.emplace_back(rank, Table::Row{set.table.parameters()[parameter], textAt(best), textAt(row),
                                           ranking.logarithmic
                                               ? fmt::format("{:+.1f}%", 100 * (value / ranking.values[winner] - 1))
                                               : fmt::format("{:+.3g}", value - ranking.values[winner]),
                                           describeStoredChanges(set, best, row, parameter)});
    }
    std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.first; });
    const std::string& objective = ranking.objective.column;
    Table table{{"Parameter",
                 {"Winner", Table::Unit::Figure},
                 {"Neighbour", Table::Unit::Figure},
                 {objective == timeColumn ? "Time lost" : "Change in " + objective, Table::Unit::Figure},
                 "What changed"}};
    std::ranges::transform(rows, std::back_inserter(table.rows), [](const auto& row) { return row.second; });
    return table;
}

Table failureTable(const Ranking& ranking, const Failures& failures) {
    Table table{{"Region", {"Failed", Table::Unit::Count}, {"Share", Table::Unit::Figure}, "Results"}};
    for (const auto& [bounds, counts] : failures.regions) {
        table.add({ranking.describe(bounds), counts.failed(),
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

Table frontTable(const Ranking& ranking, const Selection& front, std::span<const Objective> others) {
    Table table{{{ranking.objective.column, Table::Unit::Figure}}};
    for (const Objective& other : others) {
        table.columns.emplace_back(other.column, Table::Unit::Figure);
    }
    for (const Rank rank : front) {
        Table::Row& cells = table.rows.emplace_back();
        for (const Table::Column& column : table.columns) {
            const double value = ranking.set->metric(column.title)->values[ranking.rows[rank]];
            cells.emplace_back(formatMetric(column.title, value));
        }
        cells.emplace_back(describeConfiguration(*ranking.set, ranking.rows[rank]));
    }
    table.columns.emplace_back("Configuration");
    return table;
}

Table portabilityTable(const Portability& portability) {
    const std::vector<std::string> titles = distinctTitles(portability.sets);
    Table table{{"Configuration"}};
    for (const std::string& title : titles) {
        table.columns.emplace_back(title, Table::Unit::Figure);
    }
    table.columns.emplace_back("Portability", Table::Unit::Figure);
    const auto add = [&](const std::string& name, const Placing& placing) {
        Table::Row& cells = table.rows.emplace_back(1, name);
        for (std::size_t i = 0; i < titles.size(); ++i) {
            const ResultSet& set = *portability.sets[i];
            const std::optional<Row> row = placing.rows[i];
            cells.emplace_back(!row                               ? "not measured"
                               : set.statuses[*row] != Status::Ok ? labelOf(set.statuses[*row])
                               : placing.efficiencies[i] == 0
                                   ? "past a limit"
                                   : fmt::format("{} ({})", formatMetric(timeColumn, set.times()[*row]),
                                                 formatShare(placing.efficiencies[i])));
        }
        cells.emplace_back(placing.working == titles.size() ? formatShare(placing.portability) : "–");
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
