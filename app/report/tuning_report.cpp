#include "report/reports.h"

#include "core/lists.h"
#include "core/sqlite.h"
#include "core/text.h"
#include "plots/convergence_plot.h"
#include "report/analysis_report.h"
#include "report/limit_report.h"
#include "report/program_report.h"
#include "store/analysis/tables.h"
#include "store/method.h"
#include "store/result_reader.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::size_t mostRanked = 10;
constexpr int mostExamples = 3;

std::string configurationText(const Experiment& experiment, const Result& result) {
    return toText(withNames(experiment.parameters, result.configuration));
}

void addWinner(Html& html, const ResultReader& reader, const Summary& summary) {
    html.figures(summary.figures());
    for (const std::string& note : summary.notes()) {
        html.paragraph(note);
    }
    if (!summary.best) {
        html.paragraph(summary.counts[Status::Ok] > 0 ? "No configuration meets the goal, so there is no winner."
                                                      : "No configuration worked, so there is no winner.");
        return;
    }
    const Verification verification = summary.verification();
    const bool noReference = !verification.verified && verification.notes.empty();
    html.paragraph("The winner, " + verification.describe() +
                   (noReference ? ", since the project has no reference." : "."));
    const FullResult winner = reader.details(summary.experiment, summary.best->id);
    html.code(configurationText(summary.experiment, winner));
    html.facts(variantFacts(summary.experiment, winner));
}

void addRanking(Html& html, std::span<const Result> results, const Experiment& experiment) {
    using enum Table::Unit;
    Table table{{{"", Count}, {"Time", Time}, {"Spread", Figure}, {"Samples", Count}, "Configuration"}};
    for (const std::size_t place : bestByGoal(experiment, results, mostRanked)) {
        const Timing& timing = results[place].timing;
        table.add({table.rows.size() + 1, timing.median, formatSpread(timing), timing.samples,
                   configurationText(experiment, results[place])});
    }
    html.heading(3, experiment.search.goal.isPlain() ? "The fastest configurations" : "The best configurations", true);
    html.table(table);
}

void addFailures(Html& html, const ResultReader& reader, std::span<const Result> results, const Summary& summary) {
    html.heading(3, "Failures");
    if (summary.counts.failed() == 0) {
        html.paragraph("No configuration failed.");
        return;
    }
    Table table{{{"Count", Table::Unit::Count}, "Status", "Example", "Cause"}};
    for (const Status status : std::span(allStatuses).subspan(1)) {
        int shown = 0;
        for (const Result& result : results) {
            if (result.status == status && shown < mostExamples) {
                const bool first = shown++ == 0;
                table.add({first ? Table::Cell(summary.counts[status]) : "", first ? labelOf(status) : "",
                           configurationText(summary.experiment, result),
                           abridged(headlineOf(reader.details(summary.experiment, result.id).log), 300)});
            }
        }
    }
    html.table(table);
}

/// One set, and if it is a database's, all that is stored about it.
struct Chapter {
    SharedView view;
    Goal goal;
    std::shared_ptr<const ResultReader> reader;
    Experiment experiment;
};

std::vector<Chapter> chaptersOf(const ReportedResults& results) {
    std::vector<Chapter> chapters;
    const auto add = [&](ResultSet read) -> Chapter& {
        const auto set = std::make_shared<const ResultSet>(std::move(read));
        const bool asked = !results.objectives.empty() || !results.limits.empty();
        const Goal goal = asked && !chapters.empty() ? set->applicable(chapters[0].goal)
                                                     : set->goalWith(results.objectives, results.limits);
        return chapters.emplace_back(Chapter{std::make_shared<const ResultView>(set, goal), goal});
    };
    for (const auto& [file, options] : results.files) {
        if (!sql::isDatabase(file)) {
            for (ResultSet& set : readResults(file, options).sets) {
                add(std::move(set));
            }
            continue;
        }
        const auto reader = std::make_shared<const ResultReader>(file, options.project.spaces);
        for (const Experiment& experiment : reader->experiments()) {
            ResultSet set = readExperimentResults(*reader, experiment, options);
            std::vector<Warning> ignored; // The chapter states the goal that it uses.
            applyProjectGoal(set, options, ignored);
            Chapter& chapter = add(std::move(set));
            chapter.reader = reader;
            chapter.experiment = experiment;
            chapter.experiment.search.goal = chapter.goal;
        }
    }
    if (chapters.empty()) {
        throw Error::badInput("it holds no results yet", {results.files.at(0).first});
    }
    return chapters;
}

void addOverview(Html& html, const std::vector<Chapter>& chapters) {
    using enum Table::Unit;
    Table table{{{"Winner's time", Figure},
                 {"Rate", Figure},
                 {"Share of the limit", Figure},
                 {"Speed-up", Figure},
                 "Experiment"}};
    bool hasRates = false;
    bool hasShares = false;
    for (const Chapter& chapter : chapters) {
        const ResultSet& set = chapter.view->set();
        const std::optional<Row> winner = set.best(chapter.goal);
        const double time = winner ? set.times()[*winner] : NAN;
        const std::optional<SpeedUp> gain = winner ? set.speedUp(*winner) : std::nullopt;
        const std::string rate =
            chapter.reader && time > 0 ? describeThroughput(chapter.experiment, fromSeconds(time / 1e3)) : "";
        const std::optional<ShareOfLimit> limit = winner ? set.shareOfLimit(*winner) : std::nullopt;
        hasRates = hasRates || !rate.empty();
        hasShares = hasShares || limit.has_value();
        table.add({winner ? formatMetric(timeColumn, time) : "none", rate, limit ? formatPercent(limit->share) : "",
                   !gain                      ? ""
                   : winner == set.defaultRow ? "none"
                                              : gain->brief(),
                   set.title()});
    }
    std::vector<std::size_t> columns{0, 1, 2, 3, 4};
    std::erase_if(columns,
                  [&](std::size_t column) { return (column == 1 && !hasRates) || (column == 2 && !hasShares); });
    html.table(table.withColumns(columns));
}

void addStored(Html& html, const Chapter& chapter, bool explained) {
    const std::vector<Result> results = chapter.reader->results(chapter.experiment);
    const Summary summary = Summary::of(chapter.experiment, results);
    addWinner(html, *chapter.reader, summary);
    if (explained) {
        addLimit(html, chapter.view, summary);
        addStoredExplanation(html, *chapter.reader, summary);
        addHistory(html, *chapter.reader, summary);
    }
    ConvergencePlot convergence;
    convergence.setResults(results, summary);
    html.plot(convergence, 310, "Each configuration's result, in the order measured. Failures stand along the top.");
    if (explained) {
        addExplanation(html, chapter.view, chapter.goal);
    }
    if (summary.best) {
        addRanking(html, results, summary.experiment);
    }
    addFailures(html, *chapter.reader, results, summary);
}

void addImported(Html& html, const Chapter& chapter, bool explained) {
    const ResultView& view = *chapter.view;
    StatusCounts counts;
    std::ranges::for_each(view.set().statuses, [&](Status status) { counts.add(status); });
    html.facts({{"File", Path(view.set().file).filename().string()},
                {"Results", counts.describe()},
                {"Goal", chapter.goal.describe()}});
    if (view.winner) {
        const Row winner = view.ranking->rows[*view.winner];
        const std::optional<Verification> verification = view.set().verificationOf(winner);
        html.paragraph("The winner: " + describeResult(view.set(), winner, chapter.goal) +
                       (verification ? ", " + verification->describe() + "." : "."));
        html.code(toText(view.set().configuration(winner)));
    } else {
        html.paragraph("No configuration meets the goal, so there is no winner.");
    }
    if (explained) {
        addExplanation(html, chapter.view, chapter.goal);
    }
    if (explained && counts.failed() > 0) {
        html.heading(3, "Failures");
    }
}

} // namespace

Html tuningReport(const ReportedResults& results) {
    constexpr std::size_t mostExplained = 8;
    const std::vector<Chapter> chapters = chaptersOf(results);
    const ResultSet& first = chapters.front().view->set();
    const std::string subject = !chapters.back().experiment.project.empty() ? chapters.back().experiment.project
                                : first.subject.kernel.empty()              ? Path(first.file).filename().string()
                                                                            : first.subject.kernel;
    Html html(subject + ": tuning report");
    addProgramStory(html, results.files.front().second.project.file);
    if (chapters.size() > 1) {
        addOverview(html, chapters);
        const std::vector<SharedResults> sets =
            listOf(chapters, [](const Chapter& chapter) { return chapter.view->ranking->set; });
        addSideBySide(html, *chapters.front().view, sets);
    }
    if (chapters.size() > mostExplained) {
        html.paragraph(fmt::format("Only the first {} are explained in full.", mostExplained));
    }
    for (std::size_t i = 0; i < chapters.size(); ++i) {
        const Chapter& chapter = chapters[i];
        html.heading(2, chapter.view->set().title(), i > 0);
        const bool explained = i < mostExplained;
        if (chapter.reader) {
            addStored(html, chapter, explained);
        } else {
            addImported(html, chapter, explained);
        }
        if (explained) {
            addFailureRegions(html, chapter.view);
            addSearches(html, chapter.view, chapter.goal);
        }
        if (chapter.reader) {
            html.heading(3, "Device");
            html.facts(deviceFacts(chapter.experiment.device));
            html.heading(3, "Method");
            html.facts(methodFacts(chapter.experiment));
        }
    }
    html.paragraph("Written by Tutti " TUTTI_VERSION ".");
    return html;
}

} // namespace tutti
