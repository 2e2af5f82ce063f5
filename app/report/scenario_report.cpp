#include "report/scenario_report.h"

#include "core/text.h"
#include "partition/simulation/partition_plugins.h"
#include "partition/tables.h"
#include "plots/partition/level_plot.h"
#include "plots/partition/schedule_plot.h"
#include "plots/partition/slowdown_plot.h"
#include "plots/qt_text.h"

#include <fmt/format.h>

namespace tutti {
namespace {

void addLevels(Html& html, const Simulation& simulation, Levels::Kind kind, const QString& caption) {
    LevelPlot plot;
    plot.setLevels(Levels::of(simulation, kind), timeUnitOf(simulation));
    html.picture(plot.toImage({Html::width, 170}, 2), caption);
}

void addComparison(Html& html, const partition::Scenario& scenario, const SimulationRequest& request) {
    const std::vector<PolicyOutcome> outcomes = comparePolicies(scenario, request);
    html.heading(2, "Policies");
    html.paragraph(
        "A kernel's slowdown is its time from ready to ended, over that alone on the whole device. Fairness is the "
        "least slowdown over the greatest.");
    // A page has room for the policy and four more columns. The slowdowns begin at the sixth.
    const QList<QStringList> rows = rowsOf(comparisonTable(scenario, outcomes));
    for (qsizetype first = 2, count = 3; first < rows[0].size(); first += std::exchange(count, 4)) {
        QList<QStringList> part;
        std::ranges::transform(rows, std::back_inserter(part),
                               [&](const QStringList& row) { return row.mid(0, 2) + row.mid(first, count); });
        html.paragraph(first > 2 ? "Slowdowns:" : "");
        html.namedTable(part);
    }
    for (const PolicyOutcome& outcome : outcomes) {
        if (!outcome.assessment && outcome.scheduling == scenario.scheduling) {
            html.paragraph(toQt("Under " + outcome.policy + ": " + outcome.problem + "."));
        }
    }
    SlowdownPlot plot;
    plot.setOutcomes(scenario, outcomes);
    html.picture(plot.toImage({Html::width, 280}, 2), "Slowdowns.");
}

} // namespace

Html scenarioReport(const partition::Scenario& scenario) {
    constexpr std::size_t mostRows = 200;
    std::vector<Warning> ignored;
    const SimulationRequest request{.plugins = pluginsOfKind(PolicyKind::Partition, {}, ignored),
                                    .historyLimit = pictureHistoryLimit};
    const auto simulation = std::make_shared<const Simulation>(Simulation::of(scenario, request));
    Html html("GPU sharing: " + toQt(scenario.name));
    html.paragraph(toQt(scenario.description));
    html.paragraph(toQt("Simulated on " + setupOf(*simulation) + "."));
    if (const auto& assessment = simulation->assessment) {
        html.figures({{"Makespan", toQt(formatDuration(Nanoseconds(assessment->makespan))),
                       toQt(counted(scenario.kernels.size(), "kernel"))},
                      {"Utilization", toQt(fmt::format("{:.0f}%", 100 * assessment->utilization)), "of all CU time"},
                      {"Fairness", toQt(fmt::format("{:.2f}", assessment->fairness)), "1 is perfectly fair"},
                      {"Hand-overs", toQt(withThousands(simulation->outcome.handOvers)), "of a CU"}});
    } else {
        html.paragraph(toQt("It ends in a " + simulation->outcome.deadlock + "."));
    }
    html.heading(2, "Schedule");
    SchedulePlot schedule;
    schedule.setSimulation(simulation);
    html.picture(schedule.toImage({Html::width, 380}, 2),
                 simulation->history->cutAt ? "Each CU's first workgroups: there are too many to draw them all."
                                            : "Each CU's workgroups. Triangles are arrivals.");
    addLevels(html, *simulation, Levels::Kind::Allocation, "Each kernel's CUs.");
    addLevels(html, *simulation, Levels::Kind::Occupancy, "The device's wavefront slots that each kernel fills.");
    html.heading(2, "Kernels");
    html.namedTable(rowsOf(kernelTable(*simulation)).mid(0, mostRows + 1));
    if (scenario.kernels.size() > mostRows) {
        html.paragraph(
            toQt(fmt::format("These are the first {} of {}.", mostRows, counted(scenario.kernels.size(), "kernel"))));
    }
    if (!scenario.pipes.empty()) {
        html.heading(2, "Pipes");
        html.namedTable(rowsOf(pipeTable(*simulation)));
        addLevels(html, *simulation, Levels::Kind::PipeFill, "Each pipe's fill, in its writer's colour.");
    }
    addComparison(html, scenario, request);
    return html;
}

} // namespace tutti
