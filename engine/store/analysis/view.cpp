#include "store/analysis/view.h"

#include "core/lists.h"
#include "store/analysis/tables.h"
#include "store/column_names.h"

#include <algorithm>

namespace tutti {

ResultView::ResultView(std::shared_ptr<const Ranking> ranked, std::vector<Limit> kept, std::vector<Brush> brushed)
    : ranking(std::move(ranked)), limits(std::move(kept)), brushes(std::move(brushed)),
      selection(ranking->select(limits, brushes)) {
    const auto merit = [this, ties = set().applicable({set().goal.objectives})](Rank rank) {
        return std::pair(set().costs(ranking->rows[rank], ties), set().times()[ranking->rows[rank]]);
    };
    constexpr std::size_t mostTies = 10'000;
    const std::span<const Rank> scored = ranking->scored(selection);
    for (std::size_t i = 0;
         i < std::min(scored.size(), mostTies) && ranking->values[scored[i]] == ranking->values[scored[0]]; ++i) {
        if (!winner || merit(scored[i]) < merit(*winner)) {
            winner = scored[i];
        }
    }
    if (set().defaultRow) {
        baseline = ranking->ranks[*set().defaultRow];
    }
}

std::vector<Row> ResultView::rows() const {
    std::vector<Row> all(selection.size());
    std::ranges::transform(selection, all.begin(), [this](Rank rank) { return ranking->rows[rank]; });
    return all;
}

const Brush* ResultView::brushOn(std::size_t column) const {
    return findBy(brushes, &Brush::column, column);
}

Selection ResultView::selectionIgnoring(std::initializer_list<std::size_t> columns) const {
    std::vector<Brush> others = brushes;
    std::erase_if(others, [&](const Brush& brush) { return contains(columns, brush.column); });
    return others.size() == brushes.size() ? selection : ranking->select(limits, others);
}

std::vector<Brush> ResultView::toggled(std::span<const Brush> others) const {
    std::vector<Brush> next = brushes;
    const bool present = std::ranges::all_of(others, [&](const Brush& one) { return contains(brushes, one); });
    for (const Brush& other : others) {
        std::erase_if(next, [&](const Brush& brush) { return brush.column == other.column; });
        if (!present) {
            next.push_back(other);
        }
    }
    return next;
}

std::vector<Brush> ResultView::brushesFor(const Ranking& other) const {
    std::vector<Brush> moved;
    for (const Brush& brush : brushes) {
        const BinnedColumn& from = ranking->columns[brush.column];
        const std::optional<std::size_t> column = other.column(from.name);
        if (!column || brush.last >= from.count()) {
            continue;
        }
        const BinnedColumn& to = other.columns[*column];
        const std::size_t first = std::ranges::find(to.lowest, from.lowest[brush.first]) - to.lowest.begin();
        const std::size_t last = std::ranges::find(to.highest, from.highest[brush.last]) - to.highest.begin();
        if (first <= last && last < to.count()) {
            moved.push_back({*column, first, last});
        }
    }
    return moved;
}

std::pair<std::size_t, std::size_t> ResultView::leadingColumns() const {
    constexpr std::size_t enough = 20'000;
    std::vector<std::size_t> columns;
    for (const Influence& influence : importanceOf(*ranking, sampleOf(selection, enough))) {
        if (!influence.other) {
            columns.push_back(influence.column);
        }
    }
    for (std::size_t column = 0; column < ranking->parameters; ++column) {
        addOnce(columns, column);
    }
    for (const std::size_t values : {3, 4}) { // A map of switches shows little.
        std::ranges::stable_partition(columns,
                                      [&](std::size_t column) { return ranking->columns[column].count() >= values; });
    }
    columns.insert(columns.end(), 2, ranking->column(ranking->objective.column).value_or(0));
    return {columns[0], columns[1]};
}

std::string ResultView::describe(Rank rank) const {
    return describeResult(set(), ranking->rows[rank], goal()) + '\n' +
           describeConfiguration(set(), ranking->rows[rank]);
}

std::vector<Objective> rivalObjectives(const Ranking& ranking) {
    const auto isRival = [&](const std::string& name) {
        const std::optional<std::size_t> column = ranking.column(name);
        return column && *column >= ranking.parameters && name != ranking.objective.column;
    };
    std::vector<Objective> rivals = ranking.set->goal.objectives;
    std::erase_if(rivals, [&](const Objective& one) { return !isRival(one.column); });
    std::vector<std::string> others{timeColumn, errorColumn, "registers"};
    std::ranges::transform(ranking.columns, std::back_inserter(others), &BinnedColumn::name);
    // Costs come first, since a rate is mostly the time over again. Those named here say nothing of the kernel.
    std::ranges::stable_partition(others, [](const std::string& name) {
        return !isAnyOf(name, {tuningColumn, coldTimeColumn, warmTimeColumn}) && isBetterHigh(name) == false;
    });
    if (const auto first = std::ranges::find_if(others, isRival); rivals.empty() && first != others.end()) {
        rivals.push_back({*first, isBetterHigh(*first).value_or(false)});
    }
    return rivals;
}

} // namespace tutti
