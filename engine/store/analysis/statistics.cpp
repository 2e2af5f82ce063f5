#include "store/analysis/statistics.h"

namespace tutti {

Groups groupBy(const Ranking& ranking, const Selection& selection, std::size_t across, std::optional<std::size_t> up,
               Quartiles quartiles) {
    const BinnedColumn& first = ranking.columns.at(across);
    const BinnedColumn& second = ranking.columns.at(up.value_or(across));
    Groups groups{first.count() + 1, up ? second.count() + 1 : 1};
    groups.cells.resize(groups.width * groups.height);
    const auto cellOf = [low = first.bins.data(), high = second.bins.data(),
                         stride = up ? groups.width : 0](Rank rank) { return low[rank] + high[rank] * stride; };
    // From worst to best, so that the last to be written is the best.
    const std::span<const Rank> scored = ranking.scored(selection);
    for (std::size_t i = selection.size(); i-- > scored.size();) {
        Group& group = groups.cells[cellOf(selection[i])];
        ++group.count;
        group.failed += selection[i] >= ranking.firstFailure ? 1 : 0;
        group.best = selection[i];
    }
    for (std::size_t i = scored.size(); i-- > 0;) {
        Group& group = groups.cells[cellOf(scored[i])];
        ++group.scored;
        group.best = scored[i];
    }
    for (Group& group : groups.cells) {
        group.count += group.scored;
    }
    if (quartiles == Quartiles::No) {
        return groups;
    }
    std::vector<std::uint32_t> seen(groups.cells.size());
    for (const Rank rank : scored) {
        const std::size_t cell = cellOf(rank);
        Group& group = groups.cells[cell];
        const std::uint32_t place = seen[cell]++;
        const std::uint32_t last = group.scored - 1;
        if (place == last / 4) {
            group.betterQuartile = rank;
        }
        if (place == last / 2) {
            group.median = rank;
        }
        if (place == last - last / 4) {
            group.worseQuartile = rank;
        }
    }
    return groups;
}

} // namespace tutti
