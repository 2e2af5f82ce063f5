// tutti history
#include "store/history.h"
#include "cli/choice_options.h"
#include "cli/console.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class History : public Subcommand {
public:
    std::vector<Option> options() override {
        return choice_.after(
            {{"input", "PROJECT_OR_DB", "A project, a T1 file, or a database of results", &input_, true},
             {"--diff", "RUN", "Show what that run changed, since the baseline or else the run before it",
              Option::whole(&shown_, 1)},
             {"--from", "RUN", "Another run for the diff to start from", Option::whole(&from_, 1)},
             {"--baseline", "RUN", "Compare later runs with this one from now on", Option::whole(&baseline_, 1)},
             {"--no-baseline", "", "Compare each run with the one before it again", &noBaseline_}});
    }

    int run(bool json) override {
        const Path database = databaseFor(input_);
        if (std::error_code absent; !exists(database, absent)) {
            throw Error::badInput("the project has no results yet; tune it first", {input_});
        }
        if (baseline_) {
            chooseBaselineRun(database, *baseline_, true);
        }
        const ResultReader reader(database);
        const std::vector<Experiment> experiments = thoseWhere(
            reader.experiments(), [choice = choice_.choice()](const Experiment& one) { return choice.allows(one); });
        if (experiments.empty()) {
            throw Error::badInput("it has no results for that kernel, device and size", {database});
        }
        Json answer{{"experiments", Json::array()}};
        std::vector<std::string> paragraphs;
        for (const Experiment& experiment : experiments) {
            if (noBaseline_) {
                chooseBaselineRun(database, experiment.id, false);
            }
            const std::vector<KernelRun> runs = runsLike(reader, experiment);
            const Table table = historyTable(runs);
            answer["experiments"].push_back({{"kernel", experiment.kernel},
                                             {"device", experiment.device.id},
                                             {"size", toJson(experiment.size)},
                                             {"runs", toJson(table)}});
            paragraphs.push_back(experiment.title() + '\n' + formatTable(table, 2));
            if (const std::optional<std::string> diff = diffAmong(reader, runs)) {
                answer["diff"] = *diff;
                paragraphs.push_back(diff->empty() ? "The two runs do not differ." : *diff);
            }
        }
        if ((shown_ || from_) && !answer.contains("diff")) {
            throw Error::badInput("--diff and --from take the numbers of runs of one kernel, device and size, and the "
                                  "first run has none before it",
                                  {database});
        }
        printAnswer(json, answer, join(paragraphs, "\n\n"));
        return done;
    }

private:
    std::optional<std::string> diffAmong(const ResultReader& reader, const std::vector<KernelRun>& runs) const {
        const auto idOf = [](const KernelRun& run) { return run.experiment.id; };
        const KernelRun* later = findBy(runs, idOf, shown_.value_or(0));
        if (later == nullptr) {
            return std::nullopt;
        }
        const KernelRun* earlier = from_ ? findBy(runs, idOf, *from_) : runToCompareWith(runs, *later);
        return earlier != nullptr ? std::optional(differencesBetween(reader, *earlier, *later)) : std::nullopt;
    }

    std::string input_;
    ChoiceOptions choice_;
    std::optional<std::int64_t> shown_;
    std::optional<std::int64_t> from_;
    std::optional<std::int64_t> baseline_;
    bool noBaseline_ = false;
};

} // namespace

std::unique_ptr<Subcommand> makeHistoryCommand() {
    return std::make_unique<History>();
}

} // namespace tutti::cli
