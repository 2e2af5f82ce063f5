#include "report/graph_report.h"

#include "core/text.h"
#include "plots/makespan_plot.h"
#include "plots/qt_text.h"
#include "report/pictures_of_scenes.h"

namespace tutti {
namespace {

void addPolicies(Html& html, const GraphComparison& comparison) {
    html.heading(2, comparison.policies.size() > 1 ? "Policies" : "The run");
    html.paragraph(QString("Makespans are medians of %1, without compilation or verification. Under each device is the "
                           "number of tasks that it ran.")
                       .arg(toQt(counted(comparison.policies[0].makespans.size(), "run"))));
    html.namedTable(rowsOf(tableOf(comparison)));
    for (const PolicyRuns& runs : comparison.policies) {
        if (!runs.shown.complaint.empty()) {
            html.paragraph(toQt("Under " + runs.policy + ", " + runs.shown.complaint));
        }
    }
    if (comparison.policies.size() > 1) {
        MakespanPlot plot;
        plot.setComparison(comparison);
        html.picture(plot.toImage({Html::width, 100 + 26 * static_cast<int>(comparison.policies.size())}, 2),
                     "Makespans. No policy can beat the critical path.");
    }
    QList<QStringList> devices;
    for (const DeviceInfo& device : comparison.devices) {
        devices.append({toQt(device.id), toQt(device.name)});
    }
    html.facts(devices);
    html.heading(2, comparison.policies.size() > 1 ? "Timelines" : "Timeline");
    html.picture(timelinePicture(std::make_shared<const trace::Trace>(traceOf(comparison)), 1300,
                                 [](Scene& scene) { scene.showsArrows = false; }),
                 "The median run, as far down as the tracks fit.");
}

/// Each kernel's tasks on each device, with the first reason for putting one there.
void addPlacements(Html& html, const DrawnGraph& graph, const GraphComparison& comparison, const PolicyRuns& runs) {
    std::map<std::pair<std::size_t, std::size_t>, std::vector<const runtime::Record*>> groups;
    for (std::size_t task = 0; task < runs.shown.tasks.size(); ++task) {
        if (const runtime::Record& record = runs.shown.tasks[task]; record.state == profiling::Completed) {
            groups[{graph.kindOf[task], *record.device}].push_back(&record);
        }
    }
    QList<QStringList> rows{{"Tasks", "Median", "Kernel", "Device", "Why the first went there"}};
    for (auto& [key, records] : groups) {
        const std::string reason = records[0]->reason;
        const auto timeOf = [](const runtime::Record* record) { return Nanoseconds(record->ended - record->started); };
        std::ranges::sort(records, {}, timeOf);
        rows.append({toQt(withThousands(records.size())),
                     toQt(formatDuration(timeOf(records[(records.size() - 1) / 2]))), toQt(graph.kinds[key.first]),
                     toQt(comparison.devices[key.second].id), toQt(reason)});
    }
    html.heading(2, "Placements under " + toQt(runs.policy));
    html.table(rows, 2);
}

} // namespace

Html graphReport(GraphPlan plan, const std::optional<GraphComparison>& comparison) {
    const auto graph = std::make_shared<const DrawnGraph>(std::move(plan));
    const Project& project = graph->plan.project;
    const PolicyRuns* shown = !comparison                     ? nullptr
                              : comparison->best() != nullptr ? comparison->best()
                                                              : comparison->policies.data();
    Html html("Task graph: " + toQt(project.name));
    html.paragraph(toQt(project.description));
    QList<QStringList> figures{
        {"Tasks", toQt(withThousands(graph->plan.tasks.size())), "of " + toQt(counted(graph->kinds.size(), "kind"))}};
    if (shown != nullptr && shown->shown.finished()) {
        figures.append({"Makespan", toQt(formatDuration(shown->shown.makespan)),
                        toQt(shown->policy + ", " + shown->shown.verdict())});
        figures.append({"Critical path", toQt(formatDuration(comparison->criticalPath)), "at the best times seen"});
        figures.append({"Moved", toQt(formatBytes(shown->shown.bytesMoved)), "between host and devices"});
    }
    html.figures(figures);
    if (!graph->plan.size.empty()) {
        html.paragraph("Sizes: " + toQt(toText(graph->plan.size)));
    }
    if (shown == nullptr) {
        html.paragraph(
            "This graph has not been run since its file last changed. `tutti run` and `tutti compare` run it.");
    } else {
        addPolicies(html, *comparison);
        addPlacements(html, *graph, *comparison, *shown);
    }
    html.heading(2, "Graph");
    html.picture(graphPicture(graph,
                              [&](GraphScene& scene) {
                                  if (shown != nullptr) {
                                      scene.showRun(shown->shown, comparison->devices);
                                  }
                              }),
                 shown != nullptr ? "Tasks by device, under " + toQt(shown->policy) + '.' : "Tasks by kernel.");
    return html;
}

} // namespace tutti
