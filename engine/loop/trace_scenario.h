// Turns a range of a trace into a scenario.
#pragma once

#include "partition/model/scenario.h"
#include "trace/trace.h"

namespace tutti {

struct TracedScenario {
    /// Its description ends with the assumptions.
    partition::Scenario scenario;
    /// A sentence for each thing that the trace does not tell.
    std::vector<std::string> assumptions;
};

/// The kernels that lie wholly in the range, on the device that is busiest there. Alone on that device, each takes the
/// time that it took in the trace. `preset` names the GPU, which is otherwise guessed. Refuses a range with no kernel,
/// or with too many.
TracedScenario scenarioOfTrace(const trace::Trace& trace, trace::Range range, const std::string& title,
                               const std::string& preset = {});

} // namespace tutti
