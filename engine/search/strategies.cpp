#include "search/strategies.h"

#include "core/error.h"
#include "core/text.h"

namespace tutti {
namespace {

std::unique_ptr<Strategy> makeAutomatic(const SearchProblem& problem) {
    return !problem.table->isOpen() && !problem.mayEndEarly && problem.budget >= problem.table->size()
               ? makeExhaustiveSearch(problem)
               : makeLearnedSearch(problem);
}

} // namespace

std::span<const StrategyKind> strategyKinds() {
    static constexpr StrategyKind kinds[] = {
        {"auto", "Learns from each result where to look next; exhaustive when the budget covers the space",
         makeAutomatic},
        {"exhaustive", "Every valid configuration, in order", makeExhaustiveSearch},
        {"random", "A uniform sample of the valid configurations", makeRandomSearch},
        {"pro", "Parallel Rank Ordering: a simplex that reflects, expands and shrinks", makeParallelRankOrdering},
    };
    return kinds;
}

const StrategyKind& findStrategy(const std::string& name) {
    std::vector<std::string> names;
    for (const StrategyKind& kind : strategyKinds()) {
        if (name == kind.name) {
            return kind;
        }
        names.emplace_back(kind.name);
    }
    throw Error::badInput("unknown strategy '" + name + "'; choose from " + join(names, ", "));
}

} // namespace tutti
