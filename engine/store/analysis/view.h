// The part of a ranking that is being looked at. All the views of a page or a report share one.
#pragma once

#include "store/analysis/ranking.h"

namespace tutti {

struct ResultView {
    /// The limits must be resolved. A column has one brush at most.
    explicit ResultView(std::shared_ptr<const Ranking> ranked, std::vector<Limit> kept = {},
                        std::vector<Brush> brushed = {});
    /// Of all that keep the goal's limits, by its first objective.
    ResultView(const std::shared_ptr<const ResultSet>& results, const Goal& wanted)
        : ResultView(std::make_shared<const Ranking>(results, wanted.objectives.front()), wanted.limits) {}

    std::shared_ptr<const Ranking> ranking;
    std::vector<Limit> limits;
    std::vector<Brush> brushes;
    Selection selection;
    std::optional<Rank> winner;   ///< Of the selection.
    std::optional<Rank> baseline; ///< The default configuration, selected or not.

    const ResultSet& set() const { return *ranking->set; }
    Goal goal() const { return {{ranking->objective}, limits}; }
    /// Of the selection.
    std::vector<Row> rows() const;
    const Brush* brushOn(std::size_t column) const;
    /// The selection as it would be with no brush on these columns, so that a plot can show what its own brush hides.
    Selection selectionIgnoring(std::initializer_list<std::size_t> columns) const;
    /// The brushes with these in place of any on their columns. If they are all there already, without them.
    std::vector<Brush> toggled(std::span<const Brush> others) const;
    /// The brushes that mean the same in another ranking.
    std::vector<Brush> brushesFor(const Ranking& other) const;
    /// Two columns to map: of the parameters with several values, those that matter most. The objective fills in.
    std::pair<std::size_t, std::size_t> leadingColumns() const;
    /// Its outcome and, on a second line, its configuration.
    std::string describe(Rank rank) const;
};

using SharedView = std::shared_ptr<const ResultView>;

/// What to weigh against the ranking's objective: the set's other objectives, or else a column of errors or registers,
/// or else any other that varies, in the direction that its name suggests.
std::vector<Objective> rivalObjectives(const Ranking& ranking);

} // namespace tutti
