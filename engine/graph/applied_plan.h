// A scenario's division of a device, carried over to a run of a graph.
#pragma once

#include "core/fields.h"
#include "core/table.h"
#include "graph/graph_plan.h"
#include "partition/model/scenario.h"

namespace tutti {

struct GraphRun;

struct AppliedPlan {
    struct Part {
        std::string name;
        std::string device; ///< "cuda:0.1".
        std::int64_t units = 0;
        std::vector<std::size_t> tasks;
        Nanoseconds predictedEnd{};

        TUTTI_FIELDS(name, device, units, tasks, predictedEnd)
    };

    std::string scenario; ///< Its name.
    std::vector<Part> parts;

    /// Puts the parts in the place of their device. A scenario's kernel stands for the task of its name or, if there is
    /// none, for all that launch the kernel of its name. Refuses a scenario that has neither.
    static AppliedPlan of(const GraphPlan& plan, partition::Scenario scenario, std::vector<DeviceInfo>& devices,
                          const std::function<void(const Warning&)>& warn, const std::stop_token& stop);

    Nanoseconds predicted() const;
    /// The last end among one part's tasks, or all of theirs, from the first start among all.
    Nanoseconds measured(const GraphRun& run, const Part* part = nullptr) const;
    /// "The plan's tasks were predicted to take 12 ms, and took 13 ms."
    std::string sentence(const GraphRun& run) const;
    Table table(const GraphRun& run) const;

    TUTTI_FIELDS(scenario, parts)
};

} // namespace tutti
