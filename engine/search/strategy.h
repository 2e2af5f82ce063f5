// What a search strategy implements.
#pragma once

#include "space/configuration_table.h"

#include <limits>

namespace tutti {

/// The cost of a configuration that failed: worse than any time.
constexpr double failedCost = std::numeric_limits<double>::infinity();

struct SearchProblem {
    ConfigurationTable* table = nullptr; ///< An open one grows as the strategy looks around in it.
    std::uint64_t seed = 0;
    std::size_t budget = 0;
    /// Rows that are evaluated first, such as the user's default. They are told like any other.
    std::vector<Row> start;
    bool mayEndEarly = false; ///< Then the order matters even if the budget covers the space.
};

/// A strategy proposes rows and is told their costs, each row once and in the order proposed. Its choices may depend
/// on the problem and on those costs only, never on the clock or the machine, so that a rerun repeats them.
class Strategy {
public:
    virtual ~Strategy() = default;

    /// Up to `most` rows that it has neither proposed nor found in `start`. None means that it waits for costs or,
    /// with none owed, that it has finished.
    virtual std::vector<Row> ask(std::size_t most) = 0;
    virtual void tell(Row row, double cost) = 0;
};

} // namespace tutti
