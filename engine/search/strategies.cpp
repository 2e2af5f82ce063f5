#include "search/strategies.h"

#include "core/lists.h"
#include "core/text.h"

namespace tutti {
namespace {

std::unique_ptr<Strategy> makeAutomatic(const SearchProblem& problem) {
    return !problem.table->isOpen() && !problem.mayEndEarly && problem.budget >= problem.table->size()
               ? makeExhaustiveSearch(problem)
               : makeLearnedSearch(problem);
}

template <auto Make>
std::unique_ptr<Strategy> withoutParameters(const SearchProblem& problem, const NamedValues& /*parameters*/) {
    return Make(problem);
}

Plugin strategyForm(const char* name, const char* description, std::vector<PluginParameter> parameters = {}) {
    return {
        .name = name, .description = description, .kind = PolicyKind::Strategy, .parameters = std::move(parameters)};
}

} // namespace

const std::vector<BuiltInStrategy>& builtInStrategies() {
    static const std::vector<BuiltInStrategy> all{
        {strategyForm("auto",
                      "Learns from each result where to look next; exhaustive when the budget covers the space."),
         withoutParameters<makeAutomatic>},
        {strategyForm("exhaustive", "Every valid configuration, in order."), withoutParameters<makeExhaustiveSearch>},
        {strategyForm("random", "A uniform sample of the valid configurations."), withoutParameters<makeRandomSearch>},
        {strategyForm("pro", "Parallel Rank Ordering: a simplex that reflects, expands and shrinks.",
                      {{"vertices", "For each parameter that varies", std::int64_t{2}, 1, 1000},
                       {"simplex", "Where the first vertices lie", "spread", {}, {}, {"spread", "random", "default"}},
                       {"step", "Whether its steps follow its success", "adaptive", {}, {}, {"adaptive", "fixed"}}}),
         makeParallelRankOrdering},
    };
    return all;
}

const BuiltInStrategy* findBuiltInStrategy(const std::string& text) {
    return findBy(
        builtInStrategies(), [](const BuiltInStrategy& strategy) { return strategy.form.name; },
        lowerCase(policyNameIn(text)));
}

StrategyMaker builtInStrategy(const std::string& text, std::vector<std::string> others) {
    if (const BuiltInStrategy* strategy = findBuiltInStrategy(text)) {
        return [strategy, values = parametersIn(text, strategy->form)](const SearchProblem& problem) {
            return strategy->make(problem, values);
        };
    }
    std::vector<std::string> names =
        listOf(builtInStrategies(), [](const BuiltInStrategy& strategy) { return strategy.form.name; });
    append(names, std::move(others));
    throw Error::badInput("unknown strategy '" + text + "'; choose from " + join(names, ", "));
}

} // namespace tutti
