#include "space/compiler/nest.h"

#include "space/compiler/assembler.h"
#include "space/compiler/loop_order.h"
#include "space/compiler/solver.h"

#include <algorithm>

namespace tutti::lanai {
namespace {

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
    empty = std::ranges::find(filters, Graph::one) != filters.end();
    Planner(model, *this, std::move(filters)).plan(lenient ? Graph::zero : model.graph.combine(Op::Max, failures));
}

} // namespace tutti::lanai
