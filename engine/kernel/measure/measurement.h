// One go at a configuration, and what it adds to that configuration's result.
#pragma once

#include "core/fields.h"
#include "device/launcher.h"
#include "store/records.h"

namespace tutti {

/// Why each of them cannot be had.
using MissingCounters = std::map<std::string, std::string>;

struct Measurement {
    Status status = Status::Ok;
    std::string log; ///< What went wrong, and what the kernel printed.
    std::vector<Nanoseconds> samples;
    ClockRecord clocks;
    Metrics metrics;
    MissingCounters missing;
    std::optional<std::vector<KernelResources>> resources; ///< Of each step, if the variant compiled.
    Nanoseconds took{};                                    ///< To compile, verify and measure.
    bool disturbed = false;                                ///< Its samples are estimates.
    std::optional<Nanoseconds> otherCacheTime;
    FileHashes headers;
    std::optional<CheckReport> check;     ///< It comes with a device's first measurement.
    std::optional<SeenKernel> mainKernel; ///< Of a launcher: the kernel that took longest.
    std::string timingNote;               ///< On how far to trust a launcher's time. The log has it too.
    std::string codeHash;                 ///< It is empty for code that is built as it runs.
    std::vector<Launch> launches;         ///< Of each step, if the compiler decided them.

    /// Whether it failed for a reason that is not the variant's, such as a full GPU.
    bool isPassingFailure() const;

    TUTTI_FIELDS(status, log, samples, clocks, metrics, missing, resources, took, disturbed, otherCacheTime, headers,
                 check, mainKernel, timingNote, codeHash, launches)
};

/// Adds its samples to the result, or makes that a failure.
void addMeasurement(FullResult& result, const Measurement& measurement);

/// Makes way for new samples. The time that a strategy was told stays.
void dropSamples(FullResult& result);

} // namespace tutti
