#include "report/tuning_report.h"

#include "core/sqlite.h"
#include "core/text.h"
#include "plots/convergence_plot.h"
#include "plots/qt_text.h"
#include "report/analysis_report.h"
#include "store/analysis/tables.h"
#include "store/method.h"
#include "store/result_reader.h"

#include <algorithm>

namespace tutti {
namespace {

constexpr std::size_t mostRanked = 10;
constexpr int mostExamples = 3;
constexpr double pictureScale = 2;

QString configurationText(const Experiment& experiment, const Result& result) {
    return toQt(toText(withNames(experiment.parameters, result.configuration)));
}

void addWinner(Html& html, const ResultReader& reader, const Summary& summary) {
    QList<QStringList> figures;
    for (const Figure& figure : summary.figures()) {
        figures.append({toQt(figure.label), toQt(figure.value), toQt(figure.note)});
    }
    html.figures(figures);
    for (const std::string& note : summary.notes()) {
        html.paragraph(toQt(note));
    }
    if (!summary.best) {
        html.paragraph(summary.counts[Status::Ok] > 0 ? "No configuration meets the goal, so there is no winner."
                                                      : "No configuration worked, so there is no winner.");
        return;
    }
    const Verification verification = summary.verification();
    const bool noReference = !verification.verified && verification.notes.empty();
    html.paragraph(
        toQt("The winner, " + verification.describe() + (noReference ? ", since the project has no reference." : ".")));
    const FullResult winner = reader.details(summary.experiment, summary.best->id);
    html.code(configurationText(summary.experiment, winner));
    QList<QStringList> facts;
    for (const Fact& fact : variantFacts(summary.experiment, winner)) {
        facts.append({toQt(fact.name), toQt(fact.value)});
    }
    html.facts(facts);
}

void addRanking(Html& html, std::span<const Result> results, const Experiment& experiment) {
    QList<QStringList> rows{{"", "Time", "Spread", "Samples", "Configuration"}};
    for (const std::size_t place : bestByGoal(experiment, results, mostRanked)) {
        const Timing& timing = results[place].timing;
        rows.append({QString::number(rows.size()), toQt(formatDuration(timing.median)), toQt(formatSpread(timing)),
                     QString::number(timing.samples), configurationText(experiment, results[place])});
    }
    html.heading(3, experiment.search.goal.isPlain() ? "The fastest configurations" : "The best configurations", true);
    html.table(rows, 4);
}

void addFailures(Html& html, const ResultReader& reader, std::span<const Result> results, const Summary& summary) {
    html.heading(3, "Failures");
    if (summary.counts.failed() == 0) {
        html.paragraph("No configuration failed.");
        return;
    }
    QList<QStringList> rows{{"Count", "Status", "Example", "Cause"}};
    for (const Status status : std::span(allStatuses).subspan(1)) {
        int shown = 0;
        for (const Result& result : results) {
            if (result.status == status && shown < mostExamples) {
                const bool first = shown++ == 0;
                rows.append({first ? toQt(withThousands(summary.counts[status])) : "", first ? labelOf(status) : "",
                             configurationText(summary.experiment, result),
                             toQt(headlineOf(reader.details(summary.experiment, result.id).log)).left(300)});
            }
        }
    }
    html.table(rows, 1);
}

void addFacts(Html& html, const QString& title, const std::vector<Fact>& facts) {
    QList<QStringList> rows;
    for (const Fact& fact : facts) {
        rows.append({toQt(fact.name), toQt(fact.value)});
    }
    html.heading(3, title);
    html.facts(rows);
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
    const bool ownGoals = results.objectives.empty() && results.limits.empty();
    const auto add = [&](ResultSet read) -> Chapter& {
        const auto set = std::make_shared<const ResultSet>(std::move(read));
        Goal wanted = Goal::parse(results.objectives, results.limits);
        if (results.objectives.empty()) {
            wanted.objectives = set->applicable(set->goal).objectives;
        }
        const Goal goal = ownGoals           ? set->applicable(set->goal)
                          : chapters.empty() ? set->resolved(wanted)
                                             : set->applicable(chapters[0].goal);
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
    QList<QStringList> rows{{"Winner's time", "Rate", "Speed-up", "Experiment"}};
    for (const Chapter& chapter : chapters) {
        const ResultSet& set = chapter.view->set();
        const std::optional<Row> winner = set.best(chapter.goal);
        const double time = winner ? set.times()[*winner] : NAN;
        const std::optional<SpeedUp> gain = winner ? set.speedUp(*winner) : std::nullopt;
        rows.append(
            {winner ? toQt(formatMetric(timeColumn, time)) : "none",
             chapter.reader && time > 0 ? toQt(describeThroughput(chapter.experiment, fromSeconds(time / 1e3))) : "",
             !gain                      ? ""
             : winner == set.defaultRow ? "none"
                                        : toQt(gain->brief()),
             toQt(set.title())});
    }
    const bool rated =
        std::any_of(rows.begin() + 1, rows.end(), [](const QStringList& row) { return !row[1].isEmpty(); });
    std::ranges::for_each(rows, [rated](QStringList& row) { row.remove(1, rated ? 0 : 1); });
    html.table(rows, rated ? 3 : 2);
}

void addStored(Html& html, const Chapter& chapter, bool explained) {
    const std::vector<Result> results = chapter.reader->results(chapter.experiment);
    const Summary summary = Summary::of(chapter.experiment, results);
    addWinner(html, *chapter.reader, summary);
    ConvergencePlot convergence;
    convergence.setResults(results, summary);
    html.picture(convergence.toImage({Html::width, 310}, pictureScale),
                 "Each configuration's result, in the order measured. Failures stand along the top.");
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
    html.facts({{"File", toQt(Path(view.set().file).filename())},
                {"Results", toQt(counts.describe())},
                {"Goal", toQt(chapter.goal.describe())}});
    if (view.winner) {
        const Row winner = view.ranking->rows[*view.winner];
        const std::optional<Verification> verification = view.set().verificationOf(winner);
        html.paragraph(toQt("The winner: " + describeResult(view.set(), winner, chapter.goal) +
                            (verification ? ", " + verification->describe() + "." : ".")));
        html.code(toQt(toText(view.set().configuration(winner))));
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
    Html html(toQt(subject + ": tuning report"));
    if (chapters.size() > 1) {
        addOverview(html, chapters);
        std::vector<SharedResults> sets;
        std::ranges::transform(chapters, std::back_inserter(sets),
                               [](const Chapter& chapter) { return chapter.view->ranking->set; });
        addSideBySide(html, *chapters.front().view, sets);
    }
    if (chapters.size() > mostExplained) {
        html.paragraph(QString("Only the first %1 are explained in full.").arg(mostExplained));
    }
    for (std::size_t i = 0; i < chapters.size(); ++i) {
        const Chapter& chapter = chapters[i];
        html.heading(2, toQt(chapter.view->set().title()), i > 0);
        (chapter.reader ? addStored : addImported)(html, chapter, i < mostExplained);
        if (i < mostExplained) {
            addFailureRegions(html, chapter.view);
            addSearches(html, chapter.view, chapter.goal);
        }
        if (chapter.reader) {
            addFacts(html, "Device", deviceFacts(chapter.experiment.device));
            addFacts(html, "Method", methodFacts(chapter.experiment));
        }
    }
    html.paragraph("Written by Tutti " TUTTI_VERSION ".");
    return html;
}

} // namespace tutti
