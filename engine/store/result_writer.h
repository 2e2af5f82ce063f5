// A sweep's side of the database.
#pragma once

#include "core/sqlite.h"
#include "search/search.h"
#include "store/database_keeper.h"
#include "store/records.h"

#include <mutex>

namespace tutti {

/// One of a kernel's files, as it was when the kernel was tuned.
struct StoredSource {
    std::string name;
    std::string hash;
    std::optional<std::string> text; ///< Nothing if it is too large to keep, or is not text.
};

/// Safe from several threads. Each call is committed before it returns.
class ResultWriter {
public:
    /// Creates the database if need be.
    explicit ResultWriter(const Path& path, const std::stop_token& stop = {});

    /// Finds the stored experiment with the same conditions, or adds one, and sets `id`. It becomes the current one
    /// for its kernel, device and size; those that it replaces stay stored, and return if their conditions do.
    void begin(Experiment& experiment);

    std::optional<FullResult> find(const Experiment& experiment, const Configuration& configuration);
    /// Adds the result or replaces the configuration's earlier one, and sets `id` and `timing`.
    void save(const Experiment& experiment, FullResult& result);

    /// Stores whatever `change` does to the results' metrics, `passedOver` and `disturbed`.
    void revise(const Experiment& experiment, const std::function<void(Result&)>& change);
    /// In the order of first measurement.
    std::vector<Result> results(const Experiment& experiment);

    /// Stores it, and sets the experiment's `check`. It finds out whether an edit has changed the default's outputs.
    void noteCheck(Experiment& experiment, CheckReport report);

    /// Each stores it, and sets that member of the experiment.
    void noteBaseline(Experiment& experiment, std::optional<Baseline> baseline);
    void noteRoofline(Experiment& experiment, std::optional<Roofline> roofline);
    void noteEarlierRun(Experiment& experiment, std::optional<EarlierRun> run);

    void noteExplanation(const Experiment& experiment, const Json& explanation) {
        note(experiment, "explanation", explanation);
    }
    void noteSources(const Experiment& experiment, std::span<const StoredSource> sources);
    /// Of the runs of one kernel at one size on one device, at most one is the baseline.
    void markBaselineRun(const Experiment& experiment, bool chosen);

    /// What was noted to guide the experiment's searches, or null before the first.
    Json priors(const Experiment& experiment);
    void notePriors(const Experiment& experiment, const Json& priors) { note(experiment, "priors", priors); }
    /// `idAt` gives the id of the result at a place among the path's rows.
    void notePath(const Experiment& experiment, const SearchPath& path,
                  const std::function<std::int64_t(std::size_t)>& idAt);

    /// Throws if the database has been deleted or replaced, as every call that writes does.
    void checkInPlace();

private:
    /// Null empties the column.
    void note(const Experiment& experiment, const char* column, const Json& value);
    /// Takes over the experiment that release 0.1.0 stored under the same conditions, if there is one. Its results stay
    /// in view, and are passed over until they have been measured again.
    void adoptUncheckedResults(const Experiment& experiment);
    bool changesDefaultOutputs(const Experiment& experiment, const CheckReport& report);

    std::mutex mutex_;
    sql::Database database_;
    DatabaseKeeper keeper_;
};

} // namespace tutti
