// What the database holds: experiments, and their results.
#pragma once

#include "core/duration.h"
#include "core/fields.h"
#include "device/dependencies.h"
#include "device/device_info.h"
#include "hardware/occupancy.h"
#include "space/count.h"
#include "store/goal.h"
#include "store/roofline.h"
#include "store/speed_up.h"
#include "store/verification.h"

#include <array>
#include <map>
#include <span>

namespace tutti {

enum class Status : std::uint8_t { Ok, CompileError, RuntimeError, Timeout, WrongResult };

inline constexpr std::array<Status, 5> allStatuses{Status::Ok, Status::CompileError, Status::RuntimeError,
                                                   Status::Timeout, Status::WrongResult};

/// "compile_error", as in JSON and the database.
const char* nameOf(Status status);
/// "compile error", for people.
const char* labelOf(Status status);
Status statusFromName(std::string_view name);

/// How the latest sweep of an experiment searched.
struct SearchRecord {
    std::string strategy;
    std::size_t budget = 0;
    std::uint64_t seed = 0;
    Tally spaceSize;
    std::string startedAt; ///< UTC, set by the database.
    Goal goal;
    std::vector<std::string> settings; ///< Each NAME=VALUE of --set.
};

/// Another implementation that the winner is compared with, such as a vendor's library. It is verified like a variant,
/// and measured in turns with the finalists.
struct Baseline {
    std::string name;
    std::string identity; ///< The hash of its code and its launch.
    Nanoseconds time{};
    std::vector<Nanoseconds> rounds;
    std::string failure; ///< Why it has no time.
    std::string note;    ///< On how far to trust the time.

    /// The speed of a variant with that time, as a share of the baseline's. Nothing if the baseline has no time.
    std::optional<SpeedUp> shareFor(const RepeatedTime& variant, Nanoseconds timerStep) const;
};

Json toJson(const Baseline& baseline);
Baseline baselineFromJson(const Json& json);

/// The winner of another version of a kernel, at the same size and on the same device.
struct EarlierRun {
    std::string startedAt;
    bool isChosen = false;            ///< The user made it the baseline. Otherwise it is the run before.
    std::vector<std::string> changes; ///< What differs, such as "the source" and "the compiler".
    NamedValues winner;
    Nanoseconds time{};
    std::vector<Nanoseconds> rounds;

    /// Above 1 if the kernel has become faster.
    SpeedUp changeTo(const RepeatedTime& now, Nanoseconds timerStep) const;
    /// "30.1× slower than the run before (29.0 to 31.2), which took 1.2 ms; the source has changed".
    std::string describe(const SpeedUp& change) const;
    /// "the run before" or "the baseline run".
    const char* title() const { return isChosen ? "the baseline run" : "the run before"; }
};

Json toJson(const EarlierRun& run);
EarlierRun earlierRunFromJson(const Json& json);

/// One kernel at one size on one device, under conditions that make its results comparable and reusable.
struct Experiment {
    std::int64_t id = 0;
    std::string project;
    std::string kernel;
    DeviceInfo device;
    NamedValues size;
    std::vector<std::string> parameters;
    std::optional<Configuration> defaultConfiguration;
    double flops = 0; ///< Of one launch; 0 if the project does not say.
    double bytes = 0;
    /// Source hash, options, arguments, reference and timing method. With the kernel, size, parameters and device,
    /// this is all that must match for a result to be reused.
    Json conditions;
    SearchRecord search;

    std::optional<CheckReport> check;
    std::optional<Baseline> baseline;
    std::optional<Roofline> roofline;
    std::optional<EarlierRun> earlier; ///< With which its winner is compared.

    /// Whether its results went through the present checks, rather than those of release 0.1.0.
    bool hasPresentChecks() const { return conditions.contains("checks"); }
    /// Of a result that worked. One that has run in its graph is verified by that, if by nothing else.
    Verification verification(bool graphChecked = false) const;
    bool verified() const { return verification().verified; }
    /// Whether each timed launch began with empty caches. A whole program has no such state.
    std::optional<bool> coldCaches() const;
    /// Two times may differ by this much through the timer alone.
    Nanoseconds timerStep() const { return Nanoseconds(device.type == DeviceType::Gpu ? 200 : 0); }
    /// "sgemm, M=4096 N=4096 on cuda:0 (NVIDIA H100)".
    std::string title() const;
};

struct Timing {
    Nanoseconds median{};
    Nanoseconds lowerQuartile{};
    Nanoseconds upperQuartile{};
    std::size_t samples = 0;

    static Timing of(std::vector<Nanoseconds> samples);
    /// Half the interquartile range, as a fraction of the median.
    double spread() const;
};

/// The error, and the project's own metrics.
using Metrics = std::map<std::string, double>;

/// Why a result that worked cannot win.
enum class PassedOver : std::uint8_t {
    No,
    Unchecked,    ///< Release 0.1.0 stored it, and later sweeps have not measured it again.
    OutsideSpace, ///< The space no longer has it.
    Unconfirmed   ///< A running program measured it early on, and then settled on another.
};

/// As in the database. No has no name.
const char* nameOf(PassedOver reason);
/// "not in the space", for people.
const char* labelOf(PassedOver reason);

/// Without its samples and log, so that many fit in memory.
struct Result {
    std::int64_t id = 0; ///< Rises in the order of first measurement.
    Configuration configuration;
    Status status = Status::Ok;
    bool finalist = false; ///< It was measured again at the end of a sweep.
    Timing timing;
    KernelResources resources; ///< Its shared memory includes what the launch adds.
    std::optional<double> occupancy;
    bool throttled = false; ///< During any of its samples.
    Metrics metrics;
    std::vector<Nanoseconds> rounds; ///< The median of each measurement that its samples come from.
    /// Other work slowed its samples, so its time is an estimate. It will be measured again.
    bool disturbed = false;
    bool graphChecked = false; ///< Its graph gave the right answers with it.
    PassedOver passedOver = PassedOver::No;
    /// A finalist's time with cold caches, if the rest had warm, or the reverse.
    std::optional<Nanoseconds> otherCacheTime;

    bool ok() const { return status == Status::Ok; }
    bool canWin() const { return ok() && passedOver == PassedOver::No; }
    RepeatedTime repeatedTime() const { return {timing.median, rounds}; }
};

/// The column of how long a configuration took to compile, verify and measure.
constexpr const char* tuningColumn = "tuning_ms";
/// That of the largest absolute difference between an output and its reference.
constexpr const char* errorColumn = "error";
/// The winner of a running program's search alone has this one: the cost from which drift is measured.
constexpr const char* settledColumn = "settled_cost";
/// In tables and exports, these are 1 where they hold.
constexpr const char* passedOverColumn = "passed_over";
constexpr const char* disturbedColumn = "disturbed";
constexpr const char* graphCheckedColumn = "graph_checked";
constexpr const char* coldCachesColumn = "cold_caches";
/// A finalist's time with the caches in the other state.
constexpr const char* coldTimeColumn = "cold_time_ms";
constexpr const char* warmTimeColumn = "warm_time_ms";

/// What any result may have, and a goal may name.
std::vector<std::string> usualColumns();
/// One of those, a metric, a parameter or the status.
std::optional<Value> valueOf(const Experiment& experiment, const Result& result, const std::string& column);
/// Under the experiment's goal, as a search is told them.
std::vector<double> costsOf(const Experiment& experiment, const Result& result);
/// The places of the `most` best results that can win and meet the goal, best first. Ties go by time, and then by
/// place.
std::vector<std::size_t> bestByGoal(const Experiment& experiment, std::span<const Result> results, std::size_t most);

/// One launch of a variant that has several, or whose launch is not a plain one.
struct StepRecord {
    std::string function;
    std::vector<std::string> arguments; ///< By name.
    std::vector<std::size_t> grid;
    std::vector<std::size_t> block;
    std::size_t sharedBytes = 0;
    std::vector<std::size_t> cluster; ///< Empty for none.
    bool cooperative = false;

    bool operator==(const StepRecord&) const = default;
};

/// What a configuration came to: all that an application needs to build and launch the same variant.
struct VariantRecord {
    std::string function;
    std::vector<std::string> flags; ///< Macros and options or, of a program, the command that builds it.
    std::string launch;             ///< For people.
    std::vector<std::size_t> grid;  ///< Empty on the host.
    std::vector<std::size_t> block;
    std::size_t sharedBytes = 0;
    /// Empty for one plain launch. Otherwise it has them all, and the members above describe the first.
    std::vector<StepRecord> steps;
    NamedValues lengths; ///< In numbers, of scratch and of the buffers that depend on parameters.

    bool operator==(const VariantRecord&) const = default;
};

Json toJson(const VariantRecord& variant);
VariantRecord variantRecordFromJson(const Json& json);

/// A GPU's clocks while it took a result's samples.
struct ClockRecord {
    std::optional<std::int64_t> coreMegahertz; ///< The lowest seen.
    std::optional<std::int64_t> memoryMegahertz;
    std::vector<std::size_t> throttledSamples;

    TUTTI_FIELDS(coreMegahertz, memoryMegahertz, throttledSamples)
};

struct FullResult : Result {
    std::vector<Nanoseconds> samples;
    std::string log;
    VariantRecord variant;
    ClockRecord clocks;
    /// The median of the first samples, if they were good. It is what a strategy is told, then and in any rerun, so
    /// that measuring finalists again does not change the rerun's choices.
    std::optional<Nanoseconds> firstTime;
    /// After a time-out, the limit that it met; the other is 0.
    Nanoseconds runLimit{};
    Nanoseconds compileLimit{};
    Nanoseconds tuningTime{}; ///< Of its first compilation and measurement.
    FileHashes headers;       ///< Those that only the compiler found. It is reused while they stay the same.
};

} // namespace tutti
