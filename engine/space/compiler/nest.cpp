// Chooses the order of the loops, and gives each loop its values and its filters.
#include "space/compiler/nest.h"

#include "core/lists.h"
#include "space/compiler/assembler.h"
#include "space/compiler/solver.h"

#include <algorithm>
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

/// The parameters that need loops, outermost first. Each follows those that its values depend on. Parameters that
/// filters tie together are kept together, so that filters are decided early and outer values are soon forgotten.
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

class Planner {
public:
    Planner(Model& model, Nest& nest, std::vector<NodeId> filters)
        : model_(model), graph_(model.graph), nest_(nest), filters_(std::move(filters)), assembler_(graph_, nest) {}

    void plan(NodeId failure) {
        for (const std::size_t parameter : orderLoops(model_, filters_)) {
            nest_.loops.push_back({.parameter = parameter});
            addValues(nest_.loops.back());
            known_.set(parameter);
            addFiltersOf(nest_.loops.back());
        }
        nest_.failure = assembler_.provide(failure);
        assembler_.findContexts();
    }

private:
    void addValues(Loop& loop) {
        const Model::Parameter& parameter = model_.parameters[loop.parameter];
        loop.failure = assembler_.provide(parameter.values.failure);
        if (const auto& progression = graph_[parameter.values.value].progression) {
            loop.first = assembler_.provide(progression->first);
            loop.step = assembler_.provide(progression->step);
            loop.length = assembler_.provide(progression->length);
        } else {
            loop.list = assembler_.provide(parameter.values.value);
        }
        loop.boxed = graph_[parameter.node].boxed;
        loop.value = assembler_.declare(parameter.node, loop.list);
    }

    void addFiltersOf(Loop& loop) {
        Solver solver(graph_, loop.parameter, known_);
        std::vector<NodeId> decided;
        for (const NodeId filter : filters_) {
            const ParameterSet& needs = graph_[filter].parameters;
            if (needs[loop.parameter]) {
                for (const NodeId flag : (needs & ~known_).none() ? std::vector{filter} : solver.implied(filter)) {
                    addFilters(graph_, flag, decided);
                }
            }
        }
        for (std::size_t i = 0; i < decided.size() && !loop.list; ++i) {
            if (const auto sides = solver.inequalities(decided[i])) {
                decided[i] = sides->first;
                decided.push_back(sides->second);
            }
        }
        // Cheap ones first, which also spares the interpreter what they remove.
        std::ranges::stable_sort(decided, {}, [this](NodeId filter) { return assembler_.costOf(filter); });
        for (const NodeId filter : decided) {
            const Trend trend = loop.list ? Trend::Unknown : solver.trend(filter);
            if (trend == Trend::Unknown && !loop.list) {
                solve(solver, filter, loop);
            }
            assembler_.addFilter(filter, trend == Trend::Rising    ? loop.tooHigh
                                         : trend == Trend::Falling ? loop.tooLow
                                                                   : loop.body);
        }
    }

    void solve(Solver& solver, NodeId filter, Loop& loop) {
        if (const auto line = loop.root ? std::nullopt : solver.root(filter)) {
            loop.root = {assembler_.provide(line->slope), assembler_.provide(line->offset)};
        } else if (const auto multiple = loop.root ? std::nullopt : solver.multiple(filter)) {
            loop.multiples.push_back(assembler_.provide(*multiple));
        } else if (const auto congruence = loop.root || loop.congruence ? std::nullopt : solver.congruence(filter)) {
            loop.congruence = {assembler_.provide(congruence->first.slope),
                               assembler_.provide(congruence->first.offset), assembler_.provide(congruence->second)};
        }
    }

    Model& model_;
    Graph& graph_;
    Nest& nest_;
    std::vector<NodeId> filters_;
    Assembler assembler_;
    ParameterSet known_;
};

} // namespace

Nest::Nest(Model& model, const std::optional<std::set<std::size_t>>& conditions) : lenient(conditions.has_value()) {
    std::vector<NodeId> filters;
    std::vector<NodeId> failures{model.failure};
    for (const NodeId pin : model.pins) {
        addFilters(model.graph, pin, filters);
    }
    for (const auto& [slot, condition] : model.conditions) {
        if (!conditions || conditions->contains(slot)) {
            addFilters(model.graph, condition.value, filters);
            failures.push_back(condition.failure);
        }
    }
    addDivisibilities(model.graph, filters);
    empty = contains(filters, Graph::one);
    Planner(model, *this, std::move(filters)).plan(lenient ? Graph::zero : model.graph.combine(Op::Max, failures));
}

} // namespace tutti::lanai
