// One search of a running program's space: which rank tries what in each iteration, and who wins.
#pragma once

#include "search/search.h"
#include "store/records.h"

#include <set>
#include <unordered_map>

namespace tutti::online {

/// All that is known of a configuration.
struct Tried {
    Status status = Status::Ok;
    std::vector<double> costs;
    std::vector<Nanoseconds> times;
    std::string log;
    bool finalist = false;

    /// The median, or failedCost.
    double cost() const;
};

class OnlineSearch {
public:
    struct Plan {
        std::size_t ranks = 1;
        std::size_t samples = 1;
        std::size_t warmup = 0;
        bool endsAtCollapse = false; ///< Of a simplex, which would otherwise start again.
        bool loadsCode = false; ///< A rank's first iteration in new code then pays for loading it, and is not counted.
    };

    class Owner {
    public:
        virtual ~Owner() = default;

        /// What is known without running it: a stored result, or a failure to build.
        virtual std::optional<Tried> recall(Row row) = 0;
        /// Whether it can run now. Asking has it built.
        virtual bool isReady(Row row) = 0;
        virtual void record(Row row, const Tried& tried) = 0;
    };

    OnlineSearch(const StrategyMaker& strategy, const SearchProblem& problem, Plan plan, Owner& owner);

    /// What each rank runs next. A rank with nothing to measure gets nothing.
    std::vector<std::optional<Row>> deal();
    /// A rank that reports nothing is dealt the same again.
    void takeCost(std::size_t rank, double cost, Nanoseconds time);
    void takeFailure(std::size_t rank, const std::string& reason);

    bool finished() const { return inFinal_ && finalTurns_.empty() && finalists_.empty(); }
    /// The best so far, among the finalists once there are any.
    std::optional<Row> best() const { return best_; }
    bool inFinal() const { return inFinal_; }
    const Tried& tried(Row row) const { return tried_.at(row); }
    const SearchPath& path() const { return search_.path(); }

private:
    struct Turn {
        Row row = 0;
        std::size_t warmups = 0;
        std::size_t samples = 0;
    };

    void advance();
    void tellWhatIsKnown();
    bool searchHasEnded() const;
    void beginFinal();
    void beginRound();
    void endFinal();
    bool isDealt(Row row) const;
    void conclude(Row row);

    Search search_;
    Plan plan_;
    Owner& owner_;
    std::vector<std::optional<Turn>> turns_;
    std::unordered_map<Row, Tried> tried_;
    std::set<std::pair<std::size_t, Row>> warmed_; ///< By rank.
    std::optional<Row> best_;
    bool inFinal_ = false;
    std::size_t round_ = 0;
    std::vector<Row> finalists_;
    std::deque<Row> finalTurns_;
};

} // namespace tutti::online
