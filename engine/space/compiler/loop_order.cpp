#include "space/compiler/loop_order.h"

#include <tuple>

namespace tutti::lanai {
namespace {

/// Parameters that a filter, or one parameter's values, tie together.
struct Tie {
    ParameterSet parameters;
    bool filter = false;
    bool equation = false;
};

/// Lower is sooner.
using Rank = std::tuple<std::size_t, int, int>;

Rank rankOf(std::size_t parameter, const std::vector<Tie>& ties, const ParameterSet& placed) {
    constexpr std::size_t unconnected = maxParameters + 1;
    std::size_t nearest = unconnected + 1; // One that nothing mentions only multiplies the count, so it goes last.
    int solved = 0;
    int decided = 0;
    for (const Tie& tie : ties) {
        if (tie.parameters[parameter]) {
            const std::size_t missing = (tie.parameters & ~placed).count();
            const bool begun = (tie.parameters & placed).any();
            nearest = std::min(nearest, begun ? missing : unconnected);
            solved += begun && missing == 1 && tie.equation ? 1 : 0;
            decided += begun && missing == 1 && tie.filter ? 1 : 0;
        }
    }
    return {nearest, -solved, -decided};
}

} // namespace

std::vector<std::size_t> orderLoops(const Model& model, const std::vector<NodeId>& filters) {
    const Graph& graph = model.graph;
    std::vector<Tie> ties;
    ties.reserve(filters.size() + model.parameters.size());
    for (const NodeId filter : filters) {
        ties.push_back({graph[filter].parameters, true, graph[filter].op == Op::NotEqual});
    }
    std::vector<ParameterSet> needs;
    std::vector<std::size_t> waiting;
    for (const Model::Parameter& parameter : model.parameters) {
        const std::size_t index = needs.size();
        needs.push_back(graph[parameter.values.value].parameters | graph[parameter.values.failure].parameters);
        if (needs.back().any()) {
            ties.push_back({ParameterSet(needs.back()).set(index)});
        }
        if (!parameter.fixed) {
            waiting.push_back(index);
        }
    }

    std::vector<std::size_t> order;
    for (ParameterSet placed; !waiting.empty(); placed.set(order.back())) {
        std::optional<std::pair<Rank, std::size_t>> best; // Of equals, the first declared.
        for (const std::size_t parameter : waiting) {
            if ((needs[parameter] & ~placed).none()) {
                const std::pair candidate(rankOf(parameter, ties, placed), parameter);
                best = std::min(best.value_or(candidate), candidate);
            }
        }
        order.push_back(best->second);
        std::erase(waiting, best->second);
    }
    return order;
}

} // namespace tutti::lanai
