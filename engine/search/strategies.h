// The built-in strategies, by name.
#pragma once

#include "plugin/plugin.h"
#include "search/strategy.h"

namespace tutti {

struct BuiltInStrategy {
    Plugin form; ///< Its name, description and parameters, as a plugin would give them.
    std::unique_ptr<Strategy> (*make)(const SearchProblem& problem, const NamedValues& parameters);
};

/// The default comes first.
const std::vector<BuiltInStrategy>& builtInStrategies();

/// The text is a name, perhaps with parameters: "pro:vertices=3". Null if it is no built-in strategy's.
const BuiltInStrategy* findBuiltInStrategy(const std::string& text);
/// Refuses an unknown name, and lists the known ones, with `others`.
StrategyMaker builtInStrategy(const std::string& text, std::vector<std::string> others = {});

std::unique_ptr<Strategy> makeExhaustiveSearch(const SearchProblem& problem);
std::unique_ptr<Strategy> makeLearnedSearch(const SearchProblem& problem);
std::unique_ptr<Strategy> makeRandomSearch(const SearchProblem& problem);
std::unique_ptr<Strategy> makeParallelRankOrdering(const SearchProblem& problem, const NamedValues& parameters);

} // namespace tutti
