#include "report/limit_report.h"

#include "plots/results/roofline_plot.h"
#include "store/explanation.h"
#include "store/history.h"

#include <fmt/format.h>

namespace tutti {

void addLimit(Html& html, const SharedView& view, const Summary& summary) {
    const std::optional<ShareOfLimit> limit = summary.shareOfLimit();
    if (!limit || !RooflinePlot::canShow(view->set())) {
        return;
    }
    const Roofline& roofline = summary.experiment.roofline.value();
    html.heading(3, "How near the limit it is");
    html.paragraph(fmt::format("The winner reaches {}. Its work: {}.", limit->describe(), roofline.describeWork()));
    RooflinePlot plot;
    plot.setView(view);
    html.plot(plot, 300, "Each result under the device's measured ceilings. The solid line holds for this kernel.");
    html.facts(factsOf(roofline.ceilings));
}

void addStoredExplanation(Html& html, const ResultReader& reader, const Summary& summary) {
    const Experiment& experiment = summary.experiment;
    const std::optional<Explanation> explanation =
        summary.best
            ? Explanation::stored(reader, experiment, withNames(experiment.parameters, summary.best->configuration))
            : std::nullopt;
    if (!explanation) {
        return;
    }
    html.heading(3, "What to try next");
    int number = 0;
    for (const NextStep& step : explanation->nextSteps) {
        html.paragraph(fmt::format("{}. {} {}", ++number, step.advice, step.evidence));
    }
    if (!explanation->neighbours.empty()) {
        html.paragraph("The winner beside a neighbour in each parameter:");
        html.table(explanation->neighbourTable());
    }
    for (const std::string& note : explanation->notes) {
        html.paragraph(note);
    }
}

void addHistory(Html& html, const ResultReader& reader, const Summary& summary) {
    const std::vector<KernelRun> runs = runsLike(reader, summary.experiment);
    if (runs.size() < 2) {
        return;
    }
    html.heading(3, "Earlier runs");
    if (const std::optional<SpeedUp> change = summary.change()) {
        html.paragraph("The winner is " + summary.experiment.earlier->describe(*change) + ".");
    }
    html.table(historyTable(runs).withColumns({0, 1, 2, 3, 4}));
}

} // namespace tutti
