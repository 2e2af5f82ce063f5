#include "tune/explain/causes.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/capabilities.h"

#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr double leastCostWorthNaming = 0.1;

struct Symptoms {
    const VariantProfile& profile;
    const Experiment& experiment;
    const Counts& counts = profile.counts;
    std::optional<ShareOfLimit> limit = ShareOfLimit::of(experiment, profile.result);

    bool onGpu() const { return experiment.device.type != DeviceType::Cpu; }
    double share(InstructionKind kind) const { return profile.mix ? (*profile.mix)[kind] : 0; }
    /// Events for each cycle of a compute unit.
    double perCycle(double events) const { return counts.cycles > 0 ? events / *counts.cycles : 0; }
    std::string type() const { return experiment.roofline ? experiment.roofline->type : ""; }
    bool waitsOnLatency() const {
        if (counts.computeBusy && counts.memoryBusy) {
            return std::max(*counts.computeBusy, *counts.memoryBusy) < 0.6;
        }
        return !limit || limit->share < 0.5;
    }
};

using Found = std::optional<Cause>;

/// A warp that reads neighbouring elements of n bytes touches n sectors. The memory gives a unit about half a sector
/// in a cycle, and fewer if they are scattered.
Found uncoalescedAccess(const Symptoms& symptoms) {
    const Counts& counts = symptoms.counts;
    const std::optional<InstructionMix>& mix = symptoms.profile.mix;
    double wasted = 0;
    double all = 0;
    std::vector<std::string> evidence;
    const auto weigh = [&](const char* access, std::optional<double> requests, std::optional<double> sectors,
                           int width) {
        const double needed = width > 0 ? width : 16;
        all += sectors.value_or(0);
        if (requests > 0 && sectors > 1.5 * needed * *requests) {
            wasted += *sectors - needed * *requests;
            evidence.push_back(fmt::format("A warp's {} touches {:.1f} sectors of 32 bytes, where {} would do.", access,
                                           *sectors / *requests, needed));
        }
    };
    weigh("load", counts.loadRequests, counts.loadSectors, mix ? mix->widestLoad : 0);
    weigh("store", counts.storeRequests, counts.storeSectors, mix ? mix->widestStore : 0);
    if (evidence.empty()) {
        return std::nullopt;
    }
    return Cause{"uncoalesced_access", "uncoalesced access", std::min(wasted / all, 4 * symptoms.perCycle(wasted)),
                 join(evidence, " "),
                 "Coalesce the accesses to global memory: let neighbouring threads touch neighbouring addresses, or go "
                 "through shared memory."};
}

/// Each conflict holds the unit's shared memory for a cycle.
Found bankConflicts(const Symptoms& symptoms) {
    const Counts& counts = symptoms.counts;
    if (!(counts.sharedPasses > 0) || !(counts.bankConflicts > 0.2 * *counts.sharedPasses)) {
        return std::nullopt;
    }
    return Cause{"bank_conflicts", "bank conflicts", symptoms.perCycle(*counts.bankConflicts),
                 fmt::format("{} of shared memory's passes are repeats that bank conflicts cause.",
                             formatPercent(*counts.bankConflicts / *counts.sharedPasses)),
                 "Remove the bank conflicts in shared memory: pad each row by one element, or swizzle the index."};
}

Found spills(const Symptoms& symptoms) {
    const KernelResources& used = symptoms.profile.result.resources;
    const double share = symptoms.share(InstructionKind::Local);
    const bool spilled = used.spillBytes > 0;
    if (!spilled && share == 0 && !(symptoms.counts.localSectors > 0)) {
        return std::nullopt;
    }
    double cost = (symptoms.onGpu() ? 4 : 1.5) * share;
    if (symptoms.counts.localSectors) {
        cost = symptoms.perCycle(*symptoms.counts.localSectors);
    } else if (!symptoms.profile.mix || (spilled && share == 0)) { // PTX comes before the spills.
        cost = std::min(0.6, 0.1 + static_cast<double>(used.spillBytes.value_or(0)) / 500);
    }
    const std::string traffic = share > 0 ? fmt::format(" {} of the instructions go to {}.", formatPercent(share),
                                                        symptoms.onGpu() ? "local memory" : "the stack")
                                          : "";
    if (spilled || !symptoms.onGpu()) {
        return Cause{
            "spills", "register spills", cost,
            trimmed((spilled ? fmt::format("Each thread spills {}, at {} registers.", counted(*used.spillBytes, "byte"),
                                           used.registers.value_or(0))
                             : "") +
                    traffic),
            "Stop the register spills: keep fewer values in each thread, unroll less, or allow more registers."};
    }
    return Cause{"spills", "an array spilled to local memory", cost, "A thread's array is not in registers." + traffic,
                 "Keep the array from spilling to local memory: index it by constants, in fully unrolled loops."};
}

Found tooFewBlocks(const Symptoms& symptoms) {
    const std::optional<Filling>& filling = symptoms.profile.filling;
    if (!filling) {
        return std::nullopt;
    }
    Cause cause{"too_few_blocks", "too few blocks"};
    cause.advice = "Launch more blocks, since there are too few to fill the device: give each less work, or split the "
                   "longest loop among several.";
    const std::string launch = fmt::format("It launches {} for {} compute units",
                                           counted(std::llround(filling->blocks), "block"), filling->computeUnits);
    if (filling->blocks < filling->computeUnits) {
        cause.cost = 1 - filling->blocks / filling->computeUnits;
        cause.evidence = launch + ".";
        return cause;
    }
    const double present = symptoms.profile.result.occupancy.value_or(1) * filling->waves.value_or(1);
    if (!(filling->waves < 0.5) || present > 0.25 || !symptoms.waitsOnLatency()) {
        return std::nullopt;
    }
    cause.cost = 0.7 - 2 * present;
    cause.evidence = fmt::format("{}, which fill {} of their warp slots.", launch, formatPercent(present));
    return cause;
}

/// A unit with few blocks left runs each of them faster, so the last wave costs less than its gaps.
Found partialLastWave(const Symptoms& symptoms) {
    const std::optional<Filling>& filling = symptoms.profile.filling;
    if (!filling || !filling->waves || filling->blocks < filling->computeUnits) {
        return std::nullopt;
    }
    const auto gaps = [](double turns) { return 1 - turns / std::ceil(turns); };
    const double each = filling->blocks / filling->computeUnits;
    return Cause{
        "last_wave", "a part-filled last wave",
        std::max(gaps(each), *filling->waves > 1 ? 0.5 * gaps(*filling->waves) : 0),
        fmt::format("The grid has {:.2f} blocks for each compute unit, and makes {:.2f} waves.", each, *filling->waves),
        "Fill the last wave: choose a tile whose blocks divide evenly among the compute units, or use smaller "
        "blocks."};
}

Found lowOccupancy(const Symptoms& symptoms) {
    const std::optional<double> occupancy = symptoms.profile.result.occupancy;
    const std::optional<Filling>& filling = symptoms.profile.filling;
    if (!occupancy || *occupancy > 0.5 || !filling || filling->waves < 1 || !symptoms.waitsOnLatency() ||
        symptoms.share(InstructionKind::Tensor) > 0) {
        return std::nullopt;
    }
    const bool smallBlocks = filling->occupancyLimit == "blocks";
    return Cause{"low_occupancy", "low occupancy", 0.6 - *occupancy,
                 fmt::format("The occupancy is {}, limited by {}, and no unit is near its peak.",
                             formatPercent(*occupancy),
                             smallBlocks ? "the number of blocks that a compute unit holds" : filling->occupancyLimit),
                 fmt::format("Raise the occupancy, to hide latency: {}.",
                             smallBlocks ? "use larger blocks" : "use less of the " + filling->occupancyLimit)};
}

Found idleLanes(const Symptoms& symptoms) {
    const auto lanes = static_cast<double>(symptoms.experiment.device.limits.warpSize);
    const std::optional<Filling>& filling = symptoms.profile.filling;
    if (const double threads = filling ? filling->threadsPerBlock : lanes; std::fmod(threads, lanes) != 0) {
        return Cause{"partial_warps", "part-filled warps", 0.8 * (1 - threads / (std::ceil(threads / lanes) * lanes)),
                     fmt::format("A block has {} threads, and a warp has {}.", threads, lanes),
                     "Make the block a whole number of warps."};
    }
    const std::optional<double> active = symptoms.counts.activeLanes;
    if (!active || *active > 0.75 * lanes) {
        return std::nullopt;
    }
    return Cause{"divergence", "divergent branches", (1 - *active / lanes) * symptoms.counts.computeBusy.value_or(0.5),
                 fmt::format("In the mean instruction, {:.0f} of a warp's {} threads are active.", *active, lanes),
                 "Reduce divergence: let the threads of a warp take the same branches."};
}

Found strayDoubles(const Symptoms& symptoms) {
    const double share = symptoms.share(InstructionKind::DoubleArithmetic);
    const Json arguments = symptoms.experiment.conditions.value("arguments", Json::array());
    if (share == 0 ||
        std::ranges::any_of(arguments, [](const Json& one) { return one.value("type", "") == "float64"; })) {
        return std::nullopt;
    }
    return Cause{"float64", "float64 arithmetic", std::min(0.5, 2 * share) * symptoms.counts.computeBusy.value_or(1),
                 fmt::format("{} of the instructions are float64, although no argument is.", formatPercent(share)),
                 "If double precision is not meant, write constants as 1.0f and call the float functions."};
}

Found contendedAtomics(const Symptoms& symptoms) {
    const double share = symptoms.share(InstructionKind::Atomic);
    if (share < 0.02 || !symptoms.waitsOnLatency()) {
        return std::nullopt;
    }
    return Cause{"atomics", "atomic operations", std::min(0.5, 0.2 + 2 * share),
                 fmt::format("{} of the instructions are atomic, and no unit is near its peak.", formatPercent(share)),
                 "Use fewer atomics: add up within a warp or block first, and publish the sum once."};
}

Found unusedTensorCores(const Symptoms& symptoms) {
    const std::optional<Roofline>& roofline = symptoms.experiment.roofline;
    if (!roofline || !symptoms.profile.mix || symptoms.share(InstructionKind::Tensor) > 0 ||
        !symptoms.type().ends_with("float16") || !roofline->ceilings.tensorCores.contains(symptoms.type()) ||
        roofline->flops.amount < 50 * roofline->bytes.amount) {
        return std::nullopt;
    }
    return Cause{"no_tensor_cores", "unused tensor cores", 0.6,
                 fmt::format("No instruction uses the tensor cores, which reach {} GFLOP/s in {}.",
                             formatRate(roofline->ceilings.tensorCores.at(symptoms.type())), symptoms.type()),
                 "If the work is a matrix product, move it to the tensor cores."};
}

Found scalarCode(const Symptoms& symptoms) {
    const double scalar = symptoms.share(InstructionKind::ScalarArithmetic);
    const double vector = symptoms.share(InstructionKind::Arithmetic);
    if (scalar < 0.05 || scalar < 4 * vector) { // A vectorised loop is followed by a scalar one for its remainder.
        return std::nullopt;
    }
    return Cause{
        "not_vectorised", "scalar code", 0.75,
        fmt::format("{} of the arithmetic instructions work on one number at a time.",
                    formatPercent(scalar / (scalar + vector))),
        "Vectorise the inner loop: make its accesses contiguous, mark pointers `restrict`, or add `#pragma omp "
        "simd`."};
}

Found narrowVectors(const Symptoms& symptoms) {
    const auto widest = static_cast<double>(symptoms.experiment.device.limits.vectorBytes);
    const double used = symptoms.profile.mix ? symptoms.profile.mix->vectorBytes : 0;
    if (used == 0 || used >= widest) {
        return std::nullopt;
    }
    return Cause{"narrow_vectors", "narrow vectors",
                 (1 - used / widest) * std::min(0.8, 2 * symptoms.share(InstructionKind::Arithmetic)),
                 fmt::format("Its vectors have {} bits, and the processor's have {}.", 8 * used, 8 * widest),
                 fmt::format("Use wider vectors: in the source, or with `-mprefer-vector-width={}`.", 8 * widest)};
}

Found oneThread(const Symptoms& symptoms) {
    const DeviceInfo& device = symptoms.experiment.device;
    const std::optional<InstructionMix>& mix = symptoms.profile.mix;
    const bool linksLibraries = std::ranges::any_of(symptoms.profile.result.variant.flags,
                                                    [](const std::string& flag) { return flag.starts_with("-l"); });
    if (!capabilitiesOf(device).callsHostFunctions || !mix || mix->startsThreads || linksLibraries ||
        symptoms.profile.result.timing.median < std::chrono::microseconds(50)) {
        return std::nullopt;
    }
    return Cause{"one_thread", "a single thread", 1 - 1 / static_cast<double>(device.limits.computeUnits),
                 fmt::format("The code starts no threads, and the device has {} cores.", device.limits.computeUnits),
                 "Use all the cores: put `#pragma omp parallel for` on the outer loop."};
}

/// Without the cap that the share of the limit puts on them.
std::vector<Cause> allCausesOf(const Symptoms& symptoms) {
    std::vector<Cause> causes;
    for (const auto find :
         {uncoalescedAccess, bankConflicts, spills, tooFewBlocks, partialLastWave, lowOccupancy, idleLanes,
          strayDoubles, contendedAtomics, unusedTensorCores, scalarCode, narrowVectors, oneThread}) {
        if (Found cause = find(symptoms)) {
            cause->cost = std::min(cause->cost, 1.0);
            causes.push_back(std::move(*cause));
        }
    }
    std::ranges::stable_sort(causes, std::greater(), &Cause::cost);
    return causes;
}

} // namespace

std::vector<Cause> causesOf(const VariantProfile& profile, const Experiment& experiment) {
    const Symptoms symptoms{profile, experiment};
    std::vector<Cause> causes = allCausesOf(symptoms);
    // Nothing can gain more than the gap to the limit. Counted work may itself be waste, so it sets no such bound.
    const std::optional<ShareOfLimit>& limit = symptoms.limit;
    const bool isUseful = limit && !limit->suspect && limit->workFrom != WorkSource::Counters;
    std::erase_if(causes, [&](const Cause& cause) {
        const bool raisesLimit = cause.key == "no_tensor_cores";
        return std::min(cause.cost, isUseful && !raisesLimit ? 0.95 - limit->share : 1) < leastCostWorthNaming;
    });
    return causes;
}

std::optional<Cause> causeOfLoss(const VariantProfile& winner, const VariantProfile& other,
                                 const Experiment& experiment) {
    const std::vector<Cause> before = allCausesOf({winner, experiment});
    std::vector<Cause> causes = allCausesOf({other, experiment});
    const double timeRatio = toSeconds(winner.result.timing.median) / toSeconds(other.result.timing.median);
    for (Cause& cause : causes) {
        const Cause* earlier = findBy(before, &Cause::key, cause.key);
        // A cause that the winner has too must have grown as a share, and not only with the time.
        const double had = earlier != nullptr ? earlier->cost : 0;
        cause.cost = cause.cost < had + 0.03 ? 0 : cause.cost - had * timeRatio;
    }
    const auto largest = std::ranges::max_element(causes, {}, &Cause::cost);
    const double lost = 1 - timeRatio;
    return largest != causes.end() && largest->cost >= std::max(0.03, lost / 8) ? std::optional(*largest)
                                                                                : std::nullopt;
}

} // namespace tutti
