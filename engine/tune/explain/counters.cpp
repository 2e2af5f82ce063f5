#include "tune/explain/counters.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/capabilities.h"
#include "device/counters/meter.h"
#include "store/roofline.h"

namespace tutti {
namespace {

constexpr const char* computeThroughput = "sm__throughput.avg.pct_of_peak_sustained_elapsed";
constexpr const char* memorySystemThroughput = "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed";
constexpr std::pair<const char*, const char*> memoryUnits[] = {
    {"gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", mainMemoryUnit},
    {"lts__throughput.avg.pct_of_peak_sustained_elapsed", "the L2 cache"},
    {"l1tex__throughput.avg.pct_of_peak_sustained_elapsed", "the L1 cache and shared memory"}};
constexpr const char* memoryTraffic = "dram__bytes.sum";
constexpr const char* unitCycles = "sm__cycles_elapsed.sum";
constexpr const char* warpInstructions = "smsp__inst_executed.sum";
constexpr const char* threadInstructions = "smsp__thread_inst_executed.sum";
constexpr const char* sharedConflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum";
constexpr const char* sharedWavefronts = "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum";

std::string operationsCounter(const std::string& operation) {
    return "smsp__sass_thread_inst_executed_op_" + operation + "_pred_on.sum";
}

std::string accessCounter(const std::string& unit, const std::string& space, const std::string& direction) {
    return "l1tex__t_" + unit + "_pipe_lsu_mem_" + space + "_op_" + direction + ".sum";
}

} // namespace

// A GPU that lacks one metric loses only that metric's group.
std::vector<std::string> workCounters(const DeviceInfo& device) {
    if (!capabilitiesOf(device).hasCupti) {
        return {};
    }
    std::vector<std::string> busy{computeThroughput, memorySystemThroughput, memoryTraffic};
    append(busy, listOf<std::string>(memoryUnits, [](const auto& unit) { return unit.first; }));
    return {join(busy, ","),
            join(listOf(std::array{"fadd", "fmul", "ffma", "dadd", "dmul", "dfma"}, operationsCounter), ",")};
}

std::vector<std::string> explainingCounters(const DeviceInfo& device) {
    if (device.hardware == hostHardware) {
        return {"PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_BR_MSP", "perf::CACHE-MISSES"};
    }
    std::vector<std::string> all = workCounters(device);
    if (all.empty()) {
        return all;
    }
    std::vector<std::string> accesses{unitCycles, warpInstructions, threadInstructions, sharedConflicts,
                                      sharedWavefronts};
    for (const char* direction : {"ld", "st"}) {
        append(accesses, {accessCounter("requests", "global", direction), accessCounter("sectors", "global", direction),
                          accessCounter("sectors", "local", direction)});
    }
    all.push_back(join(accesses, ","));
    return all;
}

Counts Counts::in(const Metrics& metrics) {
    // A weighted sum, if all its terms were counted.
    const auto sum = [&](std::initializer_list<std::pair<std::string, double>> terms) -> std::optional<double> {
        double total = 0;
        for (const auto& [counter, weight] : terms) {
            const auto found = metrics.find(columnsOfCounter(counter).front());
            if (found == metrics.end()) {
                return std::nullopt;
            }
            total += weight * found->second;
        }
        return total;
    };
    const auto value = [&](const std::string& counter) { return sum({{counter, 1}}); };
    const auto flops = [&](const std::string& type) {
        return sum({{operationsCounter(type + "add"), 1},
                    {operationsCounter(type + "mul"), 1},
                    {operationsCounter(type + "fma"), 2}});
    };
    Counts counts{.computeBusy = sum({{computeThroughput, 0.01}}),
                  .memoryBusy = sum({{memorySystemThroughput, 0.01}}),
                  .memoryBytes = value(memoryTraffic),
                  .singleFlops = flops("f"),
                  .doubleFlops = flops("d"),
                  .cycles = value(unitCycles) ? value(unitCycles) : value("PAPI_TOT_CYC"),
                  .instructions = value(warpInstructions) ? value(warpInstructions) : value("PAPI_TOT_INS"),
                  .loadRequests = value(accessCounter("requests", "global", "ld")),
                  .loadSectors = value(accessCounter("sectors", "global", "ld")),
                  .storeRequests = value(accessCounter("requests", "global", "st")),
                  .storeSectors = value(accessCounter("sectors", "global", "st")),
                  .localSectors =
                      sum({{accessCounter("sectors", "local", "ld"), 1}, {accessCounter("sectors", "local", "st"), 1}}),
                  .bankConflicts = value(sharedConflicts),
                  .sharedPasses = value(sharedWavefronts),
                  .cacheMisses = value("perf::CACHE-MISSES"),
                  .mispredictedBranches = value("PAPI_BR_MSP")};
    counts.busiestMemoryUnit =
        std::ranges::max(memoryUnits, {}, [&](const auto& unit) { return value(unit.first); }).second;
    if (const std::optional<double> lanes = value(threadInstructions); lanes && counts.instructions > 0) {
        counts.activeLanes = *lanes / *counts.instructions;
    }
    return counts;
}

} // namespace tutti
