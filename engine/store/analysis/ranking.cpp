#include "store/analysis/ranking.h"

#include "core/lists.h"
#include "core/parallel.h"
#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::size_t mostExactValues = 24;

BinnedColumn binParameter(const ResultSet& set, std::size_t parameter, const std::vector<Row>& rows) {
    const std::vector<Value>& values = set.table.values(parameter);
    const std::size_t count = std::min(values.size(), BinnedColumn::maxBins);
    BinnedColumn column{set.table.parameters()[parameter], true, count == values.size()};
    std::vector<std::uint8_t> binOf;
    for (const Value& value : values) {
        binOf.push_back(binOf.size() * count / values.size());
        column.lowest.resize(binOf.back() + 1, value);
        column.highest.resize(binOf.back() + 1);
        column.highest.back() = value;
    }
    column.bins.resize(rows.size());
    std::ranges::transform(rows, column.bins.begin(), [&](Row row) { return binOf[set.table.level(row, parameter)]; });
    return column;
}

BinnedColumn binMetric(const MetricColumn& metric, const std::vector<Row>& rows) {
    BinnedColumn column{metric.name};
    std::vector<double> distinct;
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (const double value : metric.values) {
        column.hasGaps = column.hasGaps || std::isnan(value);
        if (value < low) {
            low = value;
        }
        if (value > high) {
            high = value;
        }
        if (distinct.size() <= mostExactValues && !std::isnan(value) && !contains(distinct, value)) {
            distinct.push_back(value);
        }
    }
    std::ranges::sort(distinct);
    column.exact = distinct.size() <= mostExactValues && (metric.name != timeColumn || distinct.size() < 2);
    column.logarithmic = !column.exact && low > 0 && high > 4 * low;
    const auto scaled = [&](double value) { return column.logarithmic ? std::log(value) : value / 2; }; // No overflow.
    const std::size_t count = column.exact ? distinct.size() : BinnedColumn::maxBins;
    const double start = scaled(low);
    const double width = (scaled(high) - start) / static_cast<double>(count);
    const auto edge = [&](std::size_t bin) {
        const double place = start + width * static_cast<double>(bin);
        return bin == 0 ? low : bin == count ? high : column.logarithmic ? std::exp(place) : 2 * place;
    };
    for (std::size_t bin = 0; bin < count; ++bin) {
        column.lowest.emplace_back(column.exact ? distinct[bin] : edge(bin));
        column.highest.emplace_back(column.exact ? distinct[bin] : edge(bin + 1));
    }
    std::vector<std::uint8_t> byRow(rows.size());
    std::ranges::transform(metric.values, byRow.begin(), [&](double value) -> std::size_t {
        if (std::isnan(value)) {
            return count;
        }
        return column.exact ? std::ranges::lower_bound(distinct, value) - distinct.begin()
               : width > 0  ? std::min(static_cast<std::size_t>((scaled(value) - start) / width), count - 1)
                            : 0;
    });
    column.bins.resize(rows.size());
    std::ranges::transform(rows, column.bins.begin(), [&](Row row) { return byRow[row]; });
    return column;
}

} // namespace

std::string BinnedColumn::label(std::size_t first, std::size_t last) const {
    if (first >= count()) {
        return "none";
    }
    const auto text = [this](const Value& value) {
        return isParameter ? toText(value) : formatMetric(name, *toNumber(value));
    };
    const std::string from = text(lowest[first]);
    const std::string to = text(highest[std::min(last, count() - 1)]);
    return (from == to ? from : from + " to " + to) + (last < count() ? "" : " or none");
}

Ranking::Ranking(std::shared_ptr<const ResultSet> results, const Objective& wanted)
    : set(std::move(results)), objective(set->resolved({{wanted}}).objectives.front()), ranks(set->size()) {
    const std::vector<double>& all = set->metric(objective.column)->values;
    const MetricColumn* passedOver = set->metric(passedOverColumn);
    std::vector<std::pair<double, Row>> order;
    std::vector<Row> unscored;
    for (Row row = 0; row < set->size(); ++row) {
        if (set->statuses[row] == Status::Ok && !std::isnan(all[row]) &&
            (passedOver == nullptr || passedOver->values[row] != 1)) {
            order.emplace_back(objective.costOf(all[row]), row);
        } else {
            unscored.push_back(row);
        }
    }
    std::ranges::stable_sort(order, {}, &std::pair<double, Row>::first);
    for (const auto& [cost, row] : order) {
        rows.push_back(row);
        values.push_back(objective.costOf(cost));
    }
    const auto failures =
        std::ranges::stable_partition(unscored, [this](Row row) { return set->statuses[row] == Status::Ok; });
    firstFailure = set->size() - failures.size();
    append(rows, unscored);
    for (Rank rank = 0; rank < rows.size(); ++rank) {
        ranks[rows[rank]] = rank;
    }
    logarithmic = !values.empty() && values.front() > 0 && values.back() > 0;

    const std::size_t declared = set->table.parameters().size();
    columns.resize(declared + set->metrics.size());
    forEachInParallel(columns.size(), [&](std::size_t i) {
        if (i >= declared) {
            columns[i] = binMetric(set->metrics[i - declared], rows);
        } else if (set->table.values(i).size() > 1) {
            columns[i] = binParameter(*set, i, rows);
        }
    });
    std::erase_if(columns,
                  [this](const BinnedColumn& one) { return one.count() < (one.name == objective.column ? 1 : 2); });
    parameters = std::ranges::count(columns, true, &BinnedColumn::isParameter);
}

std::optional<std::size_t> Ranking::column(const std::string& name) const {
    const auto found =
        std::find_if(columns.rbegin(), columns.rend(), [&](const BinnedColumn& one) { return one.name == name; });
    return found == columns.rend() ? std::nullopt : std::optional<std::size_t>(columns.rend() - found - 1);
}

Selection Ranking::select(std::span<const Limit> limits, std::span<const Brush> brushes) const {
    Selection kept(rows.size());
    std::size_t count = 0;
    const std::vector<std::uint8_t> allowed = set->allowedBy(limits);
    for (Rank rank = 0; rank < rows.size(); ++rank) {
        kept[count] = rank;
        count += limits.empty() ? 1 : allowed[rows[rank]];
    }
    for (const Brush& brush : brushes) {
        const std::uint8_t* bins = columns.at(brush.column).bins.data();
        const std::size_t before = std::exchange(count, 0);
        for (std::size_t i = 0; i < before; ++i) { // Without a branch, which would often be mispredicted.
            const Rank rank = kept[count] = kept[i];
            count += bins[rank] - brush.first <= brush.last - brush.first ? 1 : 0;
        }
    }
    kept.resize(count);
    return kept;
}

std::span<const Rank> Ranking::scored(const Selection& selection) const {
    return {selection.begin(), std::ranges::lower_bound(selection, values.size())};
}

std::string Ranking::describe(std::span<const Brush> brushes) const {
    std::vector<std::string> parts;
    for (const Brush& brush : brushes) {
        const BinnedColumn& one = columns.at(brush.column);
        parts.push_back(fmt::format("{} {}{}", one.name, one.exact && brush.first == brush.last ? "= " : "",
                                    one.label(brush.first, brush.last)));
    }
    return join(parts, ", ");
}

Selection sampleOf(std::span<const Rank> ranks, std::size_t most) {
    Selection sample(std::min(ranks.size(), most));
    for (std::size_t i = 0; i < sample.size(); ++i) {
        sample[i] = ranks[i * ranks.size() / sample.size()];
    }
    return sample;
}

} // namespace tutti
