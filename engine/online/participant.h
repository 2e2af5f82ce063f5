// One rank's part in online tuning: it holds the current configuration, and keeps its calls in order.
#pragma once

#include "online/coordinator.h"

#include <atomic>
#include <thread>

namespace tutti::online {

/// The ranks that search together.
struct Group {
    int rank = 0;
    int ranks = 1;
    tutti_collective gather = nullptr;
    tutti_collective scatter = nullptr;
    std::int64_t context = 0;

    /// Only rank 0 gets them.
    void gatherReports(const Report& own, std::vector<Report>& all) const;
    /// Rank 0 gives one for each rank.
    std::string scatterCues(const std::vector<std::string>& cues) const;
};

class Participant {
public:
    explicit Participant(std::string name) : setup_(std::move(name)) {}
    Participant(const Participant&) = delete;
    Participant& operator=(const Participant&) = delete;
    ~Participant();

    /// Refuses a change after the start.
    Setup& setup();
    void join(Group group);
    void start();

    void fetch();
    const Value& value(const char* name) const { return values_[placeOf(name)].value; }
    const std::string& text(const char* name) const { return texts_[placeOf(name)]; }
    /// Null while the fallback serves.
    std::pair<const Code&, const Libraries::Entry*> code(const char* name, bool onGpu) const;
    /// With no cost, it is the time since the fetch.
    void report(std::optional<double> cost);
    void reject(const std::string& reason);

    bool converged() const { return window_ > 0; }
    const std::string& configuration() const { return configuration_; }
    std::string warnings();
    /// As the program exits: takes the last report, and waits for the results to be stored.
    void flush();

private:
    enum class Phase { Declaring, Refused, BetweenIterations, InIteration, CostRefused };

    void requireStart() const;
    void close(bool exiting);
    void endIteration();
    std::size_t placeOf(const char* name) const;
    void warn(const std::string& text);
    void reportWindow();
    void round();
    void follow(const Cue& cue);

    Setup setup_;
    Group group_;
    std::atomic<std::thread::id> thread_; ///< That fetched last.
    Phase phase_ = Phase::Declaring;
    std::mutex warningsMutex_;
    std::string warnings_;
    Libraries libraries_;
    std::optional<Coordinator> coordinator_;

    NamedValues values_;
    std::vector<std::string> texts_;
    std::string configuration_;
    std::vector<const Libraries::Entry*> entries_;
    std::optional<std::string> unusable_; ///< Why the code of the last cue did not load here.

    Stopwatch iteration_;
    bool fetchedBefore_ = false;
    Report report_;
    std::vector<Report> reports_;
    std::size_t window_ = 0;     ///< Once converged, the iterations between rounds.
    std::size_t sinceRound_ = 0; ///< It counts fetches, so that it is the same on every rank.
    std::vector<double> costs_;
};

} // namespace tutti::online
