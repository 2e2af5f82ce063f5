// How near a time comes to what its device can do: the work of a launch, set against the device's ceilings.
#pragma once

#include "hardware/ceilings.h"

#include <optional>

namespace tutti {

struct Experiment;
struct Result;

enum class WorkSource : std::uint8_t { Unknown, Buffers, Counters, Project };

/// "buffers", "counters" or "project", as in JSON. Unknown has no name.
const char* nameOf(WorkSource source);
/// "the buffers' sizes" and so on, for people.
const char* labelOf(WorkSource source);

/// An amount of work in one launch, and where the figure comes from.
struct Work {
    double amount = 0;
    WorkSource source = WorkSource::Unknown;
};

/// The one part of the memory system that is no cache.
constexpr const char* mainMemoryUnit = "the memory";

/// What a GPU's counters told of one configuration. The shares are of each unit's peak, over the whole launch.
struct BusyUnits {
    NamedValues configuration;
    double compute = 0;
    double memory = 0;      ///< Of the busiest part of the memory system.
    std::string memoryUnit; ///< Which part that is.
};

struct Roofline {
    Ceilings ceilings;
    Work flops;
    Work bytes;
    double footprint = 0; ///< The bytes of all the buffers, which decide whether they fit a cache.
    std::string type;     ///< In which the kernel computes.
    bool usesTensorCores = false;
    bool mostlyComputes = false; ///< By the winner's machine code, once that has been read.
    std::optional<BusyUnits> busy;

    /// The ceilings that hold for this kernel. That of its arithmetic may not be known.
    double bandwidth(bool coldCaches) const;
    std::optional<double> peakRate() const;
    bool isInCache(bool coldCaches) const;
    /// "the memory's bandwidth" or "the cache's bandwidth", and "the float32 arithmetic rate" or the like.
    std::string bandwidthName(bool coldCaches) const;
    std::string peakRateName() const;
    /// A sentence on where the figures of work come from.
    std::string describeWork() const;
};

Json toJson(const Roofline& roofline);
Roofline rooflineFromJson(const Json& json);

enum class Bound : std::uint8_t { Memory, Compute, Latency };

/// "memory", "compute" or "latency".
const char* nameOf(Bound bound);

struct ShareOfLimit {
    /// BusiestUnit is a peak that counters know, such as that of the L1 cache.
    enum class Nearest : std::uint8_t { Bandwidth, Arithmetic, Launch, BusiestUnit };

    Nearest nearest = Nearest::Launch;         ///< The ceiling that the share is of.
    double share = 0;                          ///< It is above 1 if the time beats that ceiling.
    std::string ceiling;                       ///< Its name.
    std::string rates;                         ///< "1,820 of 4,440 GB/s", or other detail. It may be empty.
    WorkSource workFrom = WorkSource::Unknown; ///< Of the work that is set against that ceiling, if any is.
    Bound bound = Bound::Latency;
    bool mayCompute = false; ///< The bound is latency only because nothing else is known to be near.
    std::string busiest;     ///< What the counters found busy, if that is not the ceiling.
    bool suspect = false;    ///< No cache and no error of measurement explains so short a time.

    /// Nothing unless the experiment has a roofline, and the result a time.
    static std::optional<ShareOfLimit> of(const Experiment& experiment, const Result& result);
    static std::optional<ShareOfLimit> of(const Experiment& experiment, const Configuration& configuration,
                                          Nanoseconds time);

    /// "41% of the memory's bandwidth".
    std::string brief() const;
    /// The same, with the rates and the bound.
    std::string describe() const;
};

/// "41%", "1,250%" or "0.35%".
std::string formatPercent(double share);

/// The keys "bound", "share_of_limit", "limit", "suspect", "flops_from" and "bytes_from". Each is null if unknown.
Json limitJson(const Experiment& experiment, const std::optional<ShareOfLimit>& limit);

} // namespace tutti
