// The end of a sweep. It measures doubtful results again, and then the leaders in turns, until the winner is known.
// The task's baseline takes the same turns.
#pragma once

#include "core/statistics.h"
#include "kernel/measure/measure_queue.h"
#include "store/result_writer.h"
#include "tune/candidates.h"
#include "tune/levelling.h"

#include <map>
#include <set>

namespace tutti {

class Finals {
public:
    struct Context {
        const TuningTask& task;
        Candidates& candidates;
        MeasureQueue& queue;
        ResultWriter& writer;
        Experiment& experiment;
        Path folder;
        Nanoseconds searchTime{};
        std::function<bool()> isOutOfTime;
        std::function<void()> beforeMeasuring;
        /// If the kernel belongs to a graph with right answers: what is wrong with the graph in a configuration.
        std::function<std::optional<std::string>(const Configuration&)> faultInGraph;
    };

    /// `results` are the stored ones that can be measured. `measured` has the ids of those that the search measured.
    Finals(Context context, std::vector<Result> results, std::set<std::int64_t> measured);

    void run();

    /// How many stored results it measured again because they were disturbed, or came from release 0.1.0.
    std::size_t remeasured() const { return remeasured_; }
    /// On how far to trust the time of a launcher that it measured, by the result's id. It is usually empty.
    std::string timingNoteOf(std::int64_t id) const { return timingNotes_.contains(id) ? timingNotes_.at(id) : ""; }

private:
    using Places = std::vector<std::size_t>; ///< In results_.

    struct Entrant : Candidates::Candidate {
        std::size_t place = 0;
        FullResult stored;
        Turns turns;
        bool isAnchor = false;  ///< It is measured only to tell how fast the device is now.
        bool isSuspect = false; ///< Its stored time beats the device's limit.
        std::string timingNote;
    };

    double costOf(std::size_t place) const { return costsOf(context_.experiment, results_[place]).front(); }
    Places ranked(std::size_t most) const { return bestByGoal(context_.experiment, results_, most); }
    bool isNear(std::size_t place, std::size_t leader) const { return couldBeBest(costOf(place), costOf(leader)); }
    Entrant entrantAt(std::size_t place) const;
    void save(Entrant& entrant);
    void saveBaseline(const Entrant& entrant);
    /// Whether the task has a baseline whose time is not known.
    bool lacksBaseline() const;

    void remeasureUnchecked();
    void remeasureDisturbed();
    /// Once each, in groups beside the best clean result. Returns whether any is still disturbed.
    bool remeasure(std::span<const std::size_t> places);

    /// The leader, once its graph gives the right answers with it.
    std::optional<std::size_t> leader();
    Places finalists() const;
    bool isConfirmed(std::size_t leader) const;
    void holdFinal();
    /// These two name entrants by their places in `entrants`.
    Places undecidedAmong(const std::vector<Entrant>& entrants) const;
    void measureRounds(std::vector<Entrant>& entrants, Places chosen, std::size_t first, std::size_t count,
                       bool inFinal);
    void take(Entrant& entrant, std::size_t round, Measurement measurement);
    /// Works out each result afresh, from all the rounds so far.
    void updateResults(std::vector<Entrant>& entrants) const;

    Context context_;
    std::vector<Result> results_;
    std::set<std::int64_t> measured_;
    std::map<std::int64_t, std::string> timingNotes_;
    Places latestFinal_;
    std::set<std::size_t> rightInGraph_;
    std::size_t remeasured_ = 0;
    Stopwatch running_;
};

} // namespace tutti
