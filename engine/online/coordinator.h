// Rank 0's part in online tuning: it searches, settles on the winner, watches it, and searches again.
#pragma once

#include "online/code_server.h"
#include "online/problem.h"
#include "online/report.h"
#include "online/result_saver.h"

#include <set>

namespace tutti::online {

class Coordinator : OnlineSearch::Owner {
public:
    /// Waits for the first variant, unless every function has a fallback. `warn` may be called from another thread.
    Coordinator(const Setup& setup, std::size_t ranks, Libraries& libraries,
                std::function<void(const std::string&)> warn);

    /// Gives each rank the encoded Cue for its next iteration, or an empty string where the last one stands.
    const std::vector<std::string>& round(std::span<const Report> reports);
    /// Takes rank 0's last report. In a program that is `exiting`, the search goes no further than to store it.
    void close(const Report& report, bool exiting);
    /// Waits for the results to be stored.
    void flush() { saver_.flush(); }
    /// Rank 0's iteration has ended.
    void resumeBuilding();

private:
    /// What a rank was last told.
    struct RankState {
        std::optional<std::tuple<Row, bool, std::size_t>> cue; ///< With whether it has code, and the window.
        std::set<std::string> binaries;
    };

    std::optional<Tried> recall(Row row) override;
    bool isReady(Row row) override;
    void record(Row row, const Tried& tried) override;

    void resume(const std::optional<Stored>& stored);
    void buildFirst();
    void beginSearch(Row from, const Json& mark);
    void take(std::span<const Report> reports);
    void step(std::span<const Report> reports);
    void settle();
    void watch(std::span<const Report> reports);
    void searchAgain();
    FullResult resultOf(Row row, const Tried& tried);
    void saveWinner();
    std::optional<CodeServer::Build> buildOf(Row row);
    std::string cueFor(RankState& state, std::optional<Row> dealt);

    const Setup& setup_;
    std::function<void(const std::string&)> warn_;
    Problem problem_;
    Experiment experiment_;
    ResultSaver saver_;
    std::optional<CodeServer> server_;
    std::unordered_map<Row, Tried> known_;
    std::optional<OnlineSearch> search_; ///< Nothing once it has ended.
    bool searchedAgain_ = false;
    bool opened_ = false;
    bool givenUp_ = false;
    bool warnedOfBuild_ = false;

    Row wanted_ = 0;           ///< What idle ranks should run: the best so far.
    std::optional<Row> built_; ///< The latest such whose code is ready.
    Tried winner_;
    std::optional<double> settledCost_;
    bool settledCostIsSteady_ = false; ///< It is from a window, and not from a final.
    std::size_t window_;

    std::vector<RankState> ranks_;
    std::vector<std::optional<Row>> dealt_;
    std::vector<std::string> cues_;
};

} // namespace tutti::online
