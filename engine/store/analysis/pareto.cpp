#include "store/analysis/pareto.h"

#include "core/lists.h"
#include "core/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {

Selection paretoFront(const Ranking& ranking, const Selection& selection, std::span<const Objective> others) {
    std::vector<const double*> columns = listOf(
        others, [&](const Objective& objective) { return ranking.set->metric(objective.column)->values.data(); });
    const auto noWorse = [&](Rank one, Rank other) { // False if either lacks a value.
        for (std::size_t i = 0; i < columns.size(); ++i) {
            if (!(others[i].costOf(columns[i][ranking.rows[one]]) <=
                  others[i].costOf(columns[i][ranking.rows[other]]))) {
                return false;
            }
        }
        return true;
    };
    // Each result is no better in the first objective than those before it, so it can only displace its equals in that.
    Selection front;
    for (const Rank rank : ranking.scored(selection)) {
        const auto rivals = others.size() == 1 && !front.empty() ? front.rbegin() + 1 : front.rend();
        if (std::any_of(front.rbegin(), rivals, [&](Rank member) { return noWorse(member, rank); }) ||
            !noWorse(rank, rank)) {
            continue;
        }
        const auto equals = std::find_if(front.rbegin(), front.rend(), [&](Rank member) {
                                return ranking.values[member] != ranking.values[rank];
                            }).base();
        front.erase(std::remove_if(equals, front.end(), [&](Rank member) { return noWorse(rank, member); }),
                    front.end());
        front.push_back(rank);
        if (others.size() > 1 && front.size() > maxFrontSize) {
            throw Error::badInput(fmt::format("the Pareto front has more than the limit of {} results; give fewer "
                                              "objectives, or limits",
                                              withThousands(maxFrontSize)),
                                  {ranking.set->file});
        }
    }
    return front;
}

} // namespace tutti
