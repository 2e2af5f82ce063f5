// The counters that Tutti chooses in order to explain a kernel, and what they come to.
#pragma once

#include "store/records.h"

namespace tutti {

/// Those that tell a launch's work and which units are busy. Only NVIDIA's GPUs have them.
std::vector<std::string> workCounters(const DeviceInfo& device);
/// Those, and the ones that tell why a kernel is slow.
std::vector<std::string> explainingCounters(const DeviceInfo& device);

/// Of one launch. Each is missing unless it was counted.
struct Counts {
    std::optional<double> computeBusy; ///< These two are shares of the peak.
    std::optional<double> memoryBusy;
    std::string busiestMemoryUnit;
    std::optional<double> memoryBytes;
    std::optional<double> singleFlops;
    std::optional<double> doubleFlops;

    std::optional<double> cycles;       ///< Summed over the compute units or threads.
    std::optional<double> instructions; ///< On a GPU, of whole warps.
    std::optional<double> activeLanes;  ///< In the mean warp's instruction.
    /// A request is one warp's access to global memory, and a sector is 32 bytes.
    std::optional<double> loadRequests;
    std::optional<double> loadSectors;
    std::optional<double> storeRequests;
    std::optional<double> storeSectors;
    std::optional<double> localSectors;
    std::optional<double> bankConflicts;
    std::optional<double> sharedPasses; ///< Of shared memory, with those that conflicts add.
    std::optional<double> cacheMisses;  ///< These two are a CPU's.
    std::optional<double> mispredictedBranches;

    static Counts in(const Metrics& metrics);
};

} // namespace tutti
