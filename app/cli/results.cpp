// tutti results
#include "cli/console.h"
#include "cli/results_options.h"
#include "core/lists.h"
#include "core/text.h"
#include "project/result_files.h"
#include "store/analysis/pareto.h"
#include "store/analysis/tables.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti::cli {
namespace {

Json rowJson(const ResultSet& set, Row row) {
    Json json{{"config", set.table.parameters().empty() ? Json::object() : toJson(set.configuration(row))},
              {timeColumn, set.times()[row]},
              {"row", set.sourceRows[row]},
              {"device", set.subject.device},
              {"verified", nullptr}};
    if (const std::optional<Verification> verification = set.verificationOf(row)) {
        json.update(verification->json());
    }
    for (const MetricColumn& column : set.metrics) {
        const double value = column.values[row];
        const bool whole = value == std::floor(value) && std::abs(value) < 1e15;
        if (!std::isnan(value) && !json.contains(column.name)) {
            json[column.name] = column.name == "throttled" ? Json(value != 0)
                                : whole                    ? Json(std::llround(value))
                                                           : Json(value);
        }
    }
    json.update(speedUpJson(set.speedUp(row)));
    if (set.experiment) {
        json.update(limitJson(*set.experiment, set.shareOfLimit(row)));
    }
    return json;
}

/// What is said of one set, in both forms.
struct Account {
    Json json;
    std::vector<std::string> lines;

    void add(const std::string& heading, const Table& table) {
        lines.push_back("  " + heading + (table.rows.empty() ? "" : '\n' + formatTable(table, 4)));
    }
};

void explain(const Ranking& ranking, const Selection& selection, std::optional<Row> winner, Account& account) {
    const std::vector<Influence> influences = importanceOf(ranking, selection);
    account.json["importance"] = Json::array();
    for (const Influence& influence : influences) {
        std::vector<std::string> names{ranking.columns[influence.column].name};
        if (influence.other) {
            names.push_back(ranking.columns[*influence.other].name);
        }
        account.json["importance"].push_back({{"parameters", names}, {"share", influence.share}});
    }
    if (winner && !influences.empty()) {
        account.add("Why it wins", winnerTable(ranking, selection, ranking.ranks[*winner]));
        account.add(
            "What matters",
            importanceTable(ranking, std::span(influences).first(std::min<std::size_t>(influences.size(), 12))));
    }
    const Failures failures = failuresOf(ranking, ranking.select());
    account.add(describeFailures(failures), failureTable(ranking, failures));
    account.json["failure_regions"] = Json::array();
    for (const auto& [bounds, counts] : failures.regions) {
        account.json["failure_regions"].push_back(
            {{"region", ranking.describe(bounds)}, {"counts", countsJson(counts)}});
    }
}

class Results : public Subcommand {
public:
    std::vector<Option> options() override {
        return input_.after(
            {{"results", "DB_OR_RESULTS", "Databases, projects, or the JSON or CSV of other tuners", &paths_, true},
             {"--csv", "OUT", "Write every result here as CSV", &csvFile_},
             {"--t4", "OUT", "Write every result here as T4", &t4File_},
             {"--analyze", "", "Say why the winner wins, what matters, what fails and what is portable", &analyze_}});
    }

    int run(bool json) override {
        input_.import.withSamples = !t4File_.empty();
        std::vector<ResultSet> read = input_.read(paths_);
        for (const ResultSet& set : read) {
            const bool same = input_.goalFor(set).objectives.front() == input_.goalFor(read.front()).objectives.front();
            oneObjective_ = oneObjective_ && same;
        }
        if (!csvFile_.empty()) {
            exportCsv(read, csvFile_);
        }
        if (!t4File_.empty()) {
            exportT4(read, t4File_);
        }
        Account all{{{"rows", 0}, {"failed", 0}, {"best", nullptr}, {"experiments", Json::array()}}};
        std::vector<SharedResults> sets;
        for (ResultSet& set : read) {
            describe(sets.emplace_back(std::make_shared<ResultSet>(std::move(set))), all);
        }
        if (analyze_ && !sets.empty()) {
            compare(comparableWith(sets.front(), sets), all);
        }
        all.json.update({{"rows", counts_.total()}, {"failed", counts_.failed()}});
        all.lines.push_back(
            fmt::format("{}, {} failed", counted(counts_.total(), "result"), withThousands(counts_.failed())));
        printAnswer(json, all.json, join(all.lines, "\n"));
        return done;
    }

private:
    void describe(const SharedResults& set, Account& all) {
        StatusCounts counts;
        std::ranges::for_each(set->statuses, [&](Status status) { counts.add(status); });
        counts_.add(counts);
        const Goal goal = input_.goalFor(*set);
        const std::optional<Row> winner = set->best(goal);
        const Subject& subject = set->subject;
        Account own{{{"kernel", subject.kernel},
                     {"device", subject.device},
                     {"device_name", subject.deviceName},
                     {"size", subject.size},
                     {"counts", countsJson(counts)},
                     {"goal", toJson(goal)},
                     {"best", winner ? rowJson(*set, *winner) : Json()}}};
        std::vector<Fact> facts{{"results", counts.describe()}};
        if (!goal.isPlain()) {
            facts.push_back({"goal", goal.describe()});
        }
        facts.push_back({"winner", winner ? toText(set->configuration(*winner)) : "none"});
        if (winner) {
            facts.push_back({"time", describeResult(*set, *winner, goal)});
            const std::optional<SpeedUp> change = set->changeSinceEarlierRun(*winner);
            if (set->experiment) {
                append(facts, limitFacts(*set->experiment, set->shareOfLimit(*winner), change));
            }
            if (change) {
                own.json["earlier_run"] = earlierRunJson(*change, set->experiment->earlier.value());
            }
            if (const std::optional<SpeedUp> share = set->shareOfBaseline(*winner)) {
                facts.push_back({"baseline", describeShare(*share, *set->baseline)});
                own.json["baseline"] = baselineJson(*share, *set->baseline);
            }
            if (const std::optional<Verification> verification = set->verificationOf(*winner)) {
                facts.push_back({"check", verification->describe()});
                for (const std::string& note : verification->notes) {
                    facts.push_back({"note", note});
                }
            }
        }
        own.lines = {set->title(), formatFacts(facts, 2)};
        if (analyze_ || goal.objectives.size() > 1) {
            const Ranking ranking(set, goal.objectives.front());
            const Selection selection = ranking.select(goal.limits);
            if (const auto others = std::span(goal.objectives).subspan(1); !others.empty()) {
                const Selection front = paretoFront(ranking, selection, others);
                own.json["pareto"] = Json::array();
                for (const Rank rank : front) {
                    own.json["pareto"].push_back(rowJson(*set, ranking.rows[rank]));
                }
                own.add("Pareto front", frontTable(ranking, front, others));
            }
            if (analyze_) {
                explain(ranking, selection, winner, own);
            }
        }
        const Goal overall = oneObjective_ ? goal : set->resolved(Goal::parse(input_.objectives, input_.limits));
        if (const auto best = set->best(overall); best && set->costs(*best, overall).front() < lowest_) {
            lowest_ = set->costs(*best, overall).front();
            all.json["best"] = rowJson(*set, *best);
        }
        all.json["experiments"].push_back(std::move(own.json));
        append(all.lines, std::move(own.lines));
    }

    void compare(const std::vector<SharedResults>& sets, Account& all) const {
        if (sets.size() < 2) {
            return;
        }
        const Portability portability =
            portabilityOf(sets, Ranking(sets.front(), {}).rows, input_.goalFor(*sets.front()).limits);
        all.lines.emplace_back("Side by side");
        all.add(describePortability(portability), portabilityTable(portability));
        all.json["portable"] = Json::array();
        for (const Placing& placing : portability.portable) {
            all.json["portable"].push_back({{"config", toJson(portability.configurationOf(placing))},
                                            {"portability", placing.portability},
                                            {"efficiencies", placing.efficiencies}});
        }
    }

    ResultsOptions input_;
    std::vector<std::string> paths_;
    std::string csvFile_;
    std::string t4File_;
    bool analyze_ = false;
    bool oneObjective_ = true; ///< Otherwise the best over all the sets is the fastest.
    StatusCounts counts_;
    double lowest_ = HUGE_VAL;
};

} // namespace

std::unique_ptr<Subcommand> makeResultsCommand() {
    return std::make_unique<Results>();
}

} // namespace tutti::cli
