#include "report/tuning_report.h"

#include "core/text.h"
#include "plots/convergence_plot.h"
#include "plots/distribution_plot.h"
#include "plots/qt_text.h"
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
    if (!summary.best) {
        html.paragraph("No configuration worked, so there is no winner.");
        return;
    }
    html.paragraph(summary.experiment.verified() ? "The winner, verified against the reference:"
                                                 : "The winner, unverified, since the project has no reference:");
    const FullResult winner = reader.details(summary.experiment, summary.best->id);
    html.code(configurationText(summary.experiment, winner));
    QList<QStringList> facts;
    for (const Fact& fact : variantFacts(winner, summary.experiment.verified())) {
        facts.append({toQt(fact.name), toQt(fact.value)});
    }
    html.facts(facts);
}

void addPlots(Html& html, std::span<const Result> results, const Summary& summary) {
    ConvergencePlot convergence;
    convergence.setResults(results, summary);
    html.picture(convergence.toImage({Html::width, 310}, pictureScale),
                 "Each configuration's median time, in the order measured. Failures stand along the top.");
    if (summary.counts[Status::Ok] > 1) {
        html.picture(DistributionPlot(results, summary).toImage({Html::width, 230}, pictureScale),
                     "The distribution of the times measured.");
    }
}

void addRanking(Html& html, std::span<const Result> results, const Experiment& experiment) {
    std::vector<const Result*> ranked;
    for (const Result& result : results) {
        if (result.ok()) {
            ranked.push_back(&result);
        }
    }
    std::ranges::stable_sort(ranked, {}, [](const Result* result) { return result->timing.median; });
    ranked.resize(std::min(ranked.size(), mostRanked));
    QList<QStringList> rows{{"", "Time", "Spread", "Samples", "Configuration"}};
    for (const Result* result : ranked) {
        rows.append({QString::number(rows.size()), toQt(formatDuration(result->timing.median)),
                     toQt(formatSpread(result->timing)), QString::number(result->timing.samples),
                     configurationText(experiment, *result)});
    }
    html.heading(3, "The fastest configurations", true);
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

void addOverview(Html& html, const std::vector<Summary>& summaries) {
    QList<QStringList> rows{{"Best time", "Rate", "Speed-up", "Experiment"}};
    for (const Summary& summary : summaries) {
        const auto factor = summary.speedUp();
        rows.append({summary.best ? toQt(formatDuration(summary.best->timing.median)) : "none",
                     summary.best ? toQt(describeThroughput(summary.experiment, summary.best->timing.median)) : "",
                     factor ? QString("%1×").arg(*factor, 0, 'f', 2) : "", toQt(summary.experiment.title())});
    }
    html.table(rows, 3);
}

} // namespace

Html tuningReport(const Path& database) {
    const ResultReader reader(database);
    std::vector<std::vector<Result>> results;
    std::vector<Summary> summaries;
    for (const Experiment& experiment : reader.experiments()) {
        summaries.push_back(Summary::of(experiment, results.emplace_back(reader.results(experiment))));
    }
    if (summaries.empty()) {
        throw Error::badInput("it holds no results yet", {database});
    }

    Html html(toQt(summaries.back().experiment.project + ": tuning report"));
    if (summaries.size() > 1) {
        addOverview(html, summaries);
    }
    for (std::size_t i = 0; i < summaries.size(); ++i) {
        const Summary& summary = summaries[i];
        html.heading(2, toQt(summary.experiment.title()), i > 0);
        addWinner(html, reader, summary);
        addPlots(html, results[i], summary);
        if (summary.best) {
            addRanking(html, results[i], summary.experiment);
        }
        addFailures(html, reader, results[i], summary);
        addFacts(html, "Device", deviceFacts(summary.experiment.device));
        addFacts(html, "Method", methodFacts(summary.experiment));
    }
    html.paragraph("Written by Tutti " TUTTI_VERSION ".");
    return html;
}

} // namespace tutti
