// Runs a scenario on the host's cores as if they were a GPU's CUs. Each has a thread, which runs one workgroup at a
// time and between workgroups goes to whichever kernel the simulator's rules give it.
#pragma once

#include "core/fields.h"
#include "device/device.h"
#include "partition/simulation/simulator.h"

namespace tutti {

/// Calls a kernel's function, which asks `next` for its workgroups.
using WorkgroupBody = std::function<void(std::size_t kernel, const Kernel::NextWorkgroup& next)>;

/// What one pass over a scenario's real kernels did. Only a pass on cores has more than its runs.
struct PassRecord {
    std::vector<std::vector<partition::Run>> runs;           ///< By kernel.
    std::vector<std::vector<std::int64_t>> workgroupsByCore; ///< Likewise.
    std::size_t handOvers = 0;

    TUTTI_FIELDS(runs, workgroupsByCore, handOvers)
};

/// The scenario's numbers of workgroups must be the kernels' own.
PassRecord runOnCores(Device& host, partition::Scenario scenario, const partition::Layout& layout,
                      partition::QuotaRule rule, const WorkgroupBody& body);

} // namespace tutti
