// What a search strategy implements.
#pragma once

#include "space/configuration_table.h"

#include <limits>
#include <memory>

namespace tutti {

/// The cost of a configuration that failed: worse than any other.
constexpr double failedCost = std::numeric_limits<double>::infinity();

/// One for each objective. Lower is better, and only their order means anything.
using Costs = std::vector<double>;

/// Results from another device or size, placed in the table that is being searched.
struct Prior {
    /// For each of the table's parameters, the level nearest to each result's value.
    std::vector<std::vector<ConfigurationTable::Level>> levels;
    std::vector<double> costs;
    /// Whether the levels are the result's own, and not only near them.
    std::vector<bool> exact;
};

/// A step of a strategy that moves a simplex.
struct SimplexMove {
    enum class Kind { Start, Reflect, Expand, Shrink };

    Kind kind = Kind::Start;
    std::size_t spent = 0; ///< How many rows had been chosen before it.
    std::vector<Row> from; ///< Empty at a start.
    std::vector<Row> to;
};

/// "reflect".
const char* nameOf(SimplexMove::Kind kind);

struct SearchProblem {
    ConfigurationTable* table = nullptr; ///< An open one grows as the strategy looks around in it.
    std::uint64_t seed = 0;
    std::size_t budget = 0;
    /// Rows that are evaluated first, such as the user's default. They are told like any other.
    std::vector<Row> start;
    bool mayEndEarly = false; ///< Then the order matters even if the budget covers the space.
    std::span<const Prior> priors;
    std::size_t batch = 0; ///< How many rows are measured at once, or 0 to leave that to the strategy.
    /// Where runners-up cannot be built ahead, or time is short, even the first choices come several at once.
    bool wantsSeveral = false;
    std::vector<SimplexMove>* moves = nullptr; ///< Where they are noted, if anywhere.
};

/// A strategy proposes rows and is told their costs, each row once and in the order proposed. Its choices may depend
/// on the problem and on those costs only, never on the clock or the machine, so that a rerun repeats them.
class Strategy {
public:
    virtual ~Strategy() = default;

    /// Up to `most` rows that it has neither proposed nor found in `start`. None means that it waits for costs or,
    /// with none owed, that it has finished.
    virtual std::vector<Row> ask(std::size_t most) = 0;
    /// A strategy for one objective follows the first.
    virtual void tell(Row row, const Costs& costs) = 0;
    /// Up to `most` rows that it may well propose soon, likeliest first. Idle compile jobs can build them meanwhile.
    virtual std::vector<Row> runnersUp(std::size_t /*most*/) const { return {}; }
};

using StrategyMaker = std::function<std::unique_ptr<Strategy>(const SearchProblem&)>;

} // namespace tutti
