// An experiment's results from the best down, at some tens of bytes each. Only those that are asked for are read whole.
#pragma once

#include "store/result_reader.h"

namespace tutti {

class MeritOrder {
public:
    /// A result that worked and keeps the goal's limits.
    struct Entry {
        std::uint64_t configuration; ///< A hash of it, which is the same in every experiment.
        double cost;                 ///< In the first objective.
        Nanoseconds time;
        std::int64_t id;
    };

    /// Under the experiment's goal, which must be resolved.
    MeritOrder(const ResultReader& reader, const Experiment& experiment, const std::stop_token& stop = {});

    static std::uint64_t hashOf(const std::vector<std::string>& parameters, const Configuration& configuration);

    /// In the order of bestByGoal(), but with those that are passed over.
    const std::vector<Entry>& entries() const& { return entries_; }
    std::vector<Entry> entries() && { return std::move(entries_); }
    /// With those past the limits.
    std::size_t worked() const { return worked_; }

private:
    std::vector<Entry> entries_;
    std::size_t worked_ = 0;
};

/// The goal, with its columns spelled as the experiment's results have them. Refuses a column that none has.
Goal resolvedFor(const ResultReader& reader, const Experiment& experiment, const Goal& goal);

} // namespace tutti
