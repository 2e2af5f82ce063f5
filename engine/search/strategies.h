// The built-in strategies, by name.
#pragma once

#include "search/strategy.h"

#include <memory>

namespace tutti {

struct StrategyKind {
    const char* name;
    const char* description;
    std::unique_ptr<Strategy> (*make)(const SearchProblem& problem);
};

/// The default comes first.
std::span<const StrategyKind> strategyKinds();

/// Refuses an unknown name, and lists the known ones.
const StrategyKind& findStrategy(const std::string& name);

std::unique_ptr<Strategy> makeExhaustiveSearch(const SearchProblem& problem);
std::unique_ptr<Strategy> makeRandomSearch(const SearchProblem& problem);
std::unique_ptr<Strategy> makeParallelRankOrdering(const SearchProblem& problem);
std::unique_ptr<Strategy> makeLearnedSearch(const SearchProblem& problem);

} // namespace tutti
