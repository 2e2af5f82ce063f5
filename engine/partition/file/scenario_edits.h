// The changes that tables and the pointer make to a scenario. Each keeps what refers to the changed thing right.
#pragma once

#include "partition/model/scenario.h"

namespace tutti {

/// One of a scenario's lists, by its key: "kernels", "sub_devices" or "pipes".
struct ScenarioList {
    std::string key;

    /// Sets a key of one entry to what a person typed. Nothing typed removes the key. Throws if the scenario could
    /// then not be read.
    partition::Scenario withValue(const partition::Scenario& scenario, std::size_t row, const std::string& name,
                                  const std::string& typed) const;
    /// With a new last entry, modelled on `row` if there is one.
    partition::Scenario withNewRow(partition::Scenario scenario, std::optional<std::size_t> row) const;
    partition::Scenario withoutRow(partition::Scenario scenario, std::size_t row) const;
};

/// Makes a fixed sub-device end as near as it can before CU `end`. The next fixed one, or else the pool, gives or
/// takes.
void moveBoundary(partition::Scenario& scenario, std::size_t subDevice, std::int64_t end);

/// What a new scenario file holds.
std::string_view newScenarioText();

} // namespace tutti
