// tutti replay
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/results_options.h"
#include "core/lists.h"
#include "core/text.h"
#include "store/priors.h"
#include "tune/replays.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Replay : public Subcommand {
public:
    std::vector<Option> options() override {
        return input_.after(
            {{"results", "RESULTS", "A file of results, or a project", &path_, true},
             {"--strategy", "S", "As in tune; may be repeated, to compare several. Default: auto", &strategies_},
             {"--budget", "N", "Configurations in each run", Option::whole(&request_.budget, 1), true},
             {"--seed", "N", "Of the first run. Default: 0", Option::whole(&request_.seed, 0)},
             {"--batch", "N", "As in tune", Option::whole(&request_.batch, 1, 100'000)},
             {"--repeats", "R", "Runs, each with the next seed. Default: 1",
              Option::whole(&request_.repeats, 1, 100'000)},
             {"--prior", "RESULTS", "Results from another device or size, to guide auto; may be repeated", &priors_},
             {"--plugin", "LIBRARY", "A strategy's library or source; may be repeated", &plugins_},
             {"--experiment", "N", "Which of the file's kernels, devices and sizes, from 1",
              Option::whole(&experiment_, 1)}});
    }

    int run(bool json) override {
        const ResultSet set = choose(input_.read({path_}));
        if (strategies_.empty()) {
            strategies_ = {"auto"};
        }
        const Goal goal = input_.goalFor(set);
        const std::vector<StrategyRuns> all = replayAll(set, goal);
        if (!json) {
            printLine(fmt::format("{}: {}, {}", set.title(), counted(set.size(), "result"),
                                  counted(all[0].runs.size(), "run")));
            printLine(formatTable(scoreTable(set, goal, all)));
            return done;
        }
        Json runs = Json::array();
        for (const auto& [strategy, paths] : all) {
            for (const SearchPath& path : paths) {
                const std::vector<std::uint32_t> rows = listOf(path.rows, [&](Row row) { return set.sourceRows[row]; });
                const auto score = scoreOf(set, goal, {&path, 1}, rows.size());
                runs.push_back({{"strategy", strategy}, {"score", score ? Json(*score) : Json()}, {"rows", rows}});
            }
        }
        printLine(dumpJson({{"runs", runs}}));
        return done;
    }

private:
    ResultSet choose(std::vector<ResultSet> sets) const {
        const std::size_t wanted = experiment_.value_or(sets.size() == 1 ? 1 : 0);
        if (wanted >= 1 && wanted <= sets.size() && sets[wanted - 1].size() > 0) {
            return std::move(sets[wanted - 1]);
        }
        std::string cause =
            sets.size() < 2 && wanted < 2 ? "it has no results" : "choose one of its experiments with --experiment:";
        for (std::size_t i = 0; i < sets.size() && (sets.size() > 1 || wanted > 1); ++i) {
            cause += fmt::format("\n  {}  {}", i + 1, sets[i].title());
        }
        throw Error::badInput(cause, {path_});
    }

    /// The options that settle a CSV are used only for a prior that needs them.
    std::vector<ResultSet> readPriors() const {
        std::vector<ResultSet> sets;
        for (const std::string& path : priors_) {
            try {
                append(sets, ResultsOptions().read({path}));
            } catch (const Ambiguity&) {
                append(sets, input_.read({path}));
            }
        }
        return sets;
    }

    std::vector<StrategyRuns> replayAll(const ResultSet& set, const Goal& goal) const {
        RunControl control;
        ProgressBar bar;
        ReplayRequest request = request_;
        request.plugins.assign(plugins_.begin(), plugins_.end());
        request.goal = goal;
        request.priors = priorsFrom(readPriors(), set.table, goal, printWarning);
        request.stop = control.stopToken();
        request.runEnded = [&, ended = std::size_t{0}]() mutable {
            bar.show("Replaying", ++ended, request.repeats * strategies_.size());
        };
        const InterruptHandler interrupts(control);
        return compareStrategies(set, request, strategies_);
    }

    ResultsOptions input_;
    ReplayRequest request_;
    std::string path_;
    std::vector<std::string> strategies_;
    std::vector<std::string> priors_;
    std::vector<std::string> plugins_;
    std::optional<std::size_t> experiment_;
};

} // namespace

std::unique_ptr<Subcommand> makeReplayCommand() {
    return std::make_unique<Replay>();
}

} // namespace tutti::cli
