// Stores a running program's results, on a thread of its own so that the program never waits for the disk.
#pragma once

#include "online/online_search.h"
#include "store/result_writer.h"

#include <condition_variable>
#include <thread>

namespace tutti::online {

/// The column of a cost that is not a time.
constexpr const char* costColumn = "cost";

/// The latest search for the same work, device and constants.
struct Stored {
    Experiment experiment;
    std::vector<std::pair<NamedValues, Tried>> results;
    std::optional<NamedValues> best;
    /// If its search ended. A final that the program's end cut short counts as held, so that short runs converge.
    std::optional<double> settledCost;
    bool steady = false; ///< It had a winner, with a cost to measure drift from.
};

/// Trouble with the database is one warning, after which nothing more is stored.
class ResultSaver {
public:
    /// With an empty path, nothing is stored. `warn` is called from either thread.
    ResultSaver(Path database, std::function<void(const std::string&)> warn);
    ResultSaver(const ResultSaver&) = delete;
    ResultSaver& operator=(const ResultSaver&) = delete;
    ~ResultSaver() { flush(); }

    /// Waits for what is queued, but only for some seconds if another program holds the database.
    void flush();

    std::optional<Stored> load(const Experiment& like) const;

    /// Later calls are about this experiment.
    void begin(Experiment experiment);
    void save(FullResult result);
    /// With the configuration of each of its rows.
    void notePath(SearchPath path, std::vector<Configuration> configurations);

private:
    using Job = std::function<void(ResultWriter&)>;

    void queue(Job job);
    void work(const std::stop_token& stop);

    Path database_;
    std::function<void(const std::string&)> warn_;
    Experiment experiment_; ///< The thread's.
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<Job> jobs_; ///< The first may be in hand.
    bool storing_;
    std::jthread thread_;
};

} // namespace tutti::online
