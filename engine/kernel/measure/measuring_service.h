// The requests with which a MeasuringWorker has variants verified and timed.
//
// The worker holds the buffers from PrepareBuffers on. While a variant is launching, it holds its parent to the user's
// time limit, and otherwise to a patient one.
#pragma once

#include "kernel/measure/journal.h"
#include "kernel/measure/measurement.h"
#include "kernel/variant.h"
#include "kernel/verify/verifier.h"
#include "worker/services.h"

namespace tutti {

struct MeasureOptions {
    std::size_t samples = 0;
    Nanoseconds limit{}; ///< For one run of a variant.
    bool flushCache = false;
    bool recordError = false;

    TUTTI_FIELDS(samples, limit, flushCache, recordError)
};

/// Opens the device, and fills the buffers.
struct PrepareBuffers {
    DeviceInfo device;
    std::vector<ArgumentSpec> arguments;
    MeasureOptions options;
    bool keepsJournal = false;
    /// If there is one, it takes the place of the arguments, and the next request is already for a variant.
    std::optional<SavedVerifier> saved;

    TUTTI_FIELDS(device, arguments, options, keepsJournal, saved)
};

/// Writes the inputs and the right answers to a file that exists already, for the workers that will replace this one.
struct SaveVerifier {
    using Reply = SavedVerifier;
    std::string file;

    TUTTI_FIELDS(file)
};

/// Takes the reference's outputs as the right answer, for the first inputs or for a second set.
struct RunReference {
    using Reply = bool; ///< Whether the worker is still fit for use.
    Variant reference;
    bool secondInputs = false;

    TUTTI_FIELDS(reference, secondInputs)
};

struct ReportCheck {
    struct Reply {
        CheckReport report;
        std::vector<JournalEntry> journal;

        TUTTI_FIELDS(report, journal)
    };
};

/// Writes the right answers to files that exist already. The paths are by the argument's place.
struct SaveAnswers {
    using Reply = std::vector<LongSum>; ///< For each argument.
    std::map<std::size_t, std::string> first;
    std::map<std::size_t, std::string> second;

    TUTTI_FIELDS(first, second)
};

struct Judgement {
    Measurement measurement;
    bool usable = true; ///< Whether the worker is fit for another variant.
    std::vector<JournalEntry> journal;

    TUTTI_FIELDS(measurement, usable, journal)
};

/// Loads a variant, runs it once untimed, and checks it.
struct VerifyVariant {
    using Reply = Judgement;
    Variant variant;

    TUTTI_FIELDS(variant)
};

/// Takes the timed samples of that variant, checks the last one's work, and then checks a run on the second inputs.
struct SampleVariant {
    using Reply = Judgement;
    std::size_t count = 0;
    bool otherCaches = false; ///< It is also timed with the caches in the other state.
    bool suspect = false;     ///< It is also timed with fresh buffers, even if one such call shows nothing odd.
    Nanoseconds warmUp{};

    TUTTI_FIELDS(count, otherCaches, suspect, warmUp)
};

/// Gives only metrics, and the counters that are missing. With no variant, it just tries to open the counters.
struct CountEvents {
    using Reply = Measurement;
    std::vector<std::string> counters;
    std::optional<Variant> variant;

    TUTTI_FIELDS(counters, variant)
};

void addMeasuringService(Services& services);

} // namespace tutti
