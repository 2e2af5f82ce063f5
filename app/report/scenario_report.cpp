#include "report/reports.h"

#include "core/text.h"
#include "partition/simulation/partition_plugins.h"
#include "partition/tables.h"
#include "plots/partition/level_plot.h"
#include "plots/partition/schedule_plot.h"
#include "plots/partition/slowdown_plot.h"

#include <fmt/format.h>

namespace tutti {
namespace {

void addLevels(Html& html, const Simulation& simulation, Levels::Kind kind, const std::string& caption) {
    LevelPlot plot;
    plot.setLevels(Levels::of(simulation, kind), timeUnitOf(simulation));
    html.plot(plot, 170, caption);
}

void addComparison(Html& html, const partition::Scenario& scenario, const SimulationRequest& request) {
    const std::vector<PolicyOutcome> outcomes = comparePolicies(scenario, request);
    html.heading(2, "Policies");
    html.paragraph(
        "A kernel's slowdown is its time from ready to ended, over that alone on the whole device. Fairness is the "
        "least slowdown over the greatest.");
    // A page has room for the policy and four more columns. The slowdowns begin at the sixth.
    const Table table = comparisonTable(scenario, outcomes);
    for (std::size_t first = 2, count = 3; first < table.columns.size(); first += std::exchange(count, 4)) {
        std::vector<std::size_t> places{0, 1};
        for (std::size_t place = first; place < std::min(first + count, table.columns.size()); ++place) {
            places.push_back(place);
        }
        html.paragraph(first > 2 ? "Slowdowns:" : "");
        html.table(table.withColumns(places));
    }
    for (const PolicyOutcome& outcome : outcomes) {
        if (!outcome.assessment && outcome.scheduling == scenario.scheduling) {
            html.paragraph("Under " + outcome.policy + ": " + outcome.problem + ".");
        }
    }
    SlowdownPlot plot;
    plot.setOutcomes(scenario, outcomes);
    html.plot(plot, 280, "Slowdowns.");
}

} // namespace

Html scenarioReport(const partition::Scenario& scenario) {
    constexpr std::size_t mostRows = 200;
    std::vector<Warning> ignored;
    const SimulationRequest request{.plugins = pluginsOfKind(PolicyKind::Partition, {}, ignored),
                                    .historyLimit = pictureHistoryLimit};
    const auto simulation = std::make_shared<const Simulation>(Simulation::of(scenario, request));
    Html html("GPU sharing: " + scenario.name);
    html.paragraph(scenario.description);
    html.paragraph("Simulated on " + setupOf(*simulation) + ".");
    if (const auto& assessment = simulation->assessment) {
        html.figures({{"Makespan", formatDuration(assessment->makespan), counted(scenario.kernels.size(), "kernel")},
                      {"Utilization", fmt::format("{:.0f}%", 100 * assessment->utilization), "of all CU time"},
                      {"Fairness", fmt::format("{:.2f}", assessment->fairness), "1 is perfectly fair"},
                      {"Hand-overs", withThousands(simulation->outcome.handOvers), "of a CU"}});
    } else {
        html.paragraph("It ends in a " + simulation->outcome.deadlock + ".");
    }
    html.heading(2, "Schedule");
    SchedulePlot schedule;
    schedule.setSimulation(simulation);
    html.plot(schedule, 380,
              simulation->history->cutAt ? "Each CU's first workgroups: there are too many to draw them all."
                                         : "Each CU's workgroups. Triangles are arrivals.");
    addLevels(html, *simulation, Levels::Kind::Allocation, "Each kernel's CUs.");
    addLevels(html, *simulation, Levels::Kind::Occupancy, "The device's wavefront slots that each kernel fills.");
    html.heading(2, "Kernels");
    Table kernels = kernelTable(*simulation);
    kernels.rows.resize(std::min(kernels.rows.size(), mostRows));
    html.table(kernels);
    if (scenario.kernels.size() > mostRows) {
        html.paragraph(
            fmt::format("These are the first {} of {}.", mostRows, counted(scenario.kernels.size(), "kernel")));
    }
    if (!scenario.pipes.empty()) {
        html.heading(2, "Pipes");
        html.table(pipeTable(*simulation));
        addLevels(html, *simulation, Levels::Kind::PipeFill, "Each pipe's fill, in its writer's colour.");
    }
    addComparison(html, scenario, request);
    return html;
}

} // namespace tutti
