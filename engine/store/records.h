// What the database holds: experiments, and their results.
#pragma once

#include "core/duration.h"
#include "device/device_info.h"

#include <array>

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
    std::size_t spaceSize = 0;
    std::string startedAt; ///< UTC, set by the database.
};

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

    bool verified() const { return conditions.contains("reference"); }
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

/// Without its samples and log, so that many fit in memory.
struct Result {
    std::int64_t id = 0; ///< Rises in the order of first measurement.
    Configuration configuration;
    Status status = Status::Ok;
    bool finalist = false; ///< It was measured again at the end of a sweep.
    Timing timing;

    bool ok() const { return status == Status::Ok; }
};

struct FullResult : Result {
    std::vector<Nanoseconds> samples;
    std::string log;
    std::string launch;
    /// The median of the first samples, if they were good. It is what a strategy is told, then and in any rerun, so
    /// that measuring finalists again does not change the rerun's choices.
    std::optional<Nanoseconds> firstTime;
    /// After a time-out, the limit that it met; the other is 0.
    Nanoseconds runLimit{};
    Nanoseconds compileLimit{};
};

} // namespace tutti
