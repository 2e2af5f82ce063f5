// Reads a database, also while a sweep writes it.
#pragma once

#include "core/sqlite.h"
#include "search/search.h"
#include "store/eligibility.h"
#include "store/records.h"

namespace tutti {

/// Every read is short and holds no lock afterwards, so that a writer never waits long.
class ResultReader {
public:
    /// With `spaces`, results that a space no longer has are passed over.
    explicit ResultReader(const Path& path, PresentSpaces spaces = {});

    /// For each kernel, device and size, the experiment swept last. The latest comes last.
    /// With `superseded`, also those that it replaced.
    std::vector<Experiment> experiments(bool superseded = false) const;
    /// Those of one kernel, device and size, with the superseded ones.
    std::vector<Experiment> experimentsLike(const Experiment& experiment) const;
    /// How many results belong to experiments that later ones have replaced.
    std::size_t supersededResults() const;

    /// Up to `most` results added or changed since `revision`, which starts at 0 and is moved past them.
    std::vector<Result> changes(const Experiment& experiment, std::int64_t& revision, std::size_t most) const;
    /// In the order of first measurement.
    std::vector<Result> results(const Experiment& experiment) const;
    FullResult details(const Experiment& experiment, std::int64_t id) const;
    /// Its id, or 0 if the configuration has no result.
    std::int64_t find(const Experiment& experiment, const NamedValues& configuration) const;
    /// Calls `read(after, last)` for ranges of ids that cover the experiment's. Each makes one short read.
    void forEachBatchOfIds(const Experiment& experiment,
                           const std::function<void(std::int64_t, std::int64_t)>& read) const;
    /// What decides which of its results may win.
    Eligibility eligibility(const Experiment& experiment) const { return {database_, experiment, spaces_}; }
    /// Of its last sweep, as places among its results, if that was noted.
    std::optional<SearchPath> path(const Experiment& experiment) const;

    const sql::Database& database() const { return database_; }

private:
    std::vector<Experiment> experimentsWhere(const std::string& condition,
                                             const std::vector<sql::Parameter>& parameters) const;

    sql::Database database_;
    PresentSpaces spaces_;
};

} // namespace tutti
