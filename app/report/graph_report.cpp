#include "report/reports.h"

#include "core/sizes.h"
#include "core/statistics.h"
#include "core/text.h"
#include "graph/story.h"
#include "plots/makespan_plot.h"
#include "report/pictures_of_scenes.h"
#include <fmt/format.h>

namespace tutti {
namespace {

void addPolicies(Html& html, const GraphComparison& comparison) {
    html.heading(2, comparison.policies.size() > 1 ? "Policies" : "The run");
    html.paragraph(fmt::format("Makespans are medians of {}, without compilation or verification. Under each device is "
                               "the number of tasks that it ran.",
                               counted(comparison.policies[0].makespans.size(), "run")));
    html.table(tableOf(comparison));
    if (comparison.policies.size() > 1 && comparison.best() != nullptr) {
        html.paragraph(comparison.describeBest() + ". A ratio's interval has 99% confidence.");
    }
    for (const PolicyRuns& runs : comparison.policies) {
        if (!runs.shown.complaint.empty()) {
            html.paragraph("Under " + runs.policy + ", " + runs.shown.complaint);
        }
    }
    if (comparison.policies.size() > 1) {
        MakespanPlot plot;
        plot.setComparison(comparison);
        html.plot(plot, 100 + 26 * static_cast<int>(comparison.policies.size()),
                  "Makespans. No policy can beat the critical path.");
    }
    std::vector<Fact> devices;
    devices.reserve(comparison.devices.size());
    for (const DeviceInfo& device : comparison.devices) {
        devices.push_back({device.id, device.name});
    }
    html.facts(devices);
    html.heading(2, comparison.policies.size() > 1 ? "Timelines" : "Timeline");
    html.picture(timelinePicture(std::make_shared<const trace::Trace>(traceOf(comparison)), 1300,
                                 [](Scene& scene) { scene.showsArrows = false; }),
                 "The median run, as far down as the tracks fit.");
}

/// Each kernel's tasks on each device, with the first reason for putting one there.
void addPlacements(Html& html, const DrawnGraph& graph, const GraphComparison& comparison, const PolicyRuns& runs) {
    struct Group {
        std::string reason;
        std::vector<Time> times;
    };
    std::map<std::pair<std::size_t, std::size_t>, Group> groups;
    for (std::size_t task = 0; task < runs.shown.tasks.size(); ++task) {
        if (const runtime::Record& record = runs.shown.tasks[task]; record.state == profiling::Completed) {
            Group& group = groups.try_emplace({graph.kindOf[task], *record.device}, Group{record.reason}).first->second;
            group.times.push_back(record.ended - record.started);
        }
    }
    Table table{
        {{"Tasks", Table::Unit::Count}, {"Median", Table::Unit::Time}, "Kernel", "Device", "Why the first went there"}};
    for (const auto& [key, group] : groups) {
        table.add({group.times.size(), percentile(group.times, 50), graph.kinds[key.first],
                   comparison.devices[key.second].id, group.reason});
    }
    html.heading(2, "Placements under " + runs.policy);
    html.table(table);
}

QImage pictureOfRun(const GraphComparison& runs, Nanoseconds length) {
    return timelinePicture(std::make_shared<const trace::Trace>(traceOf(runs, false)), 420, [length](Scene& scene) {
        scene.showsArrows = false;
        scene.view = {0, length.count()};
    });
}

void addChanges(Html& html, const GraphComparison& runs, const GraphRun& run) {
    if (runs.tunedKernels() > 0 && !runs.plan) {
        html.heading(3, "Tuned kernels");
        html.paragraph("The times are of one launch, as tuning measured it.");
        html.table(winnerTable(runs));
    }
    if (runs.plan && run.finished()) {
        html.heading(3, "Plan: " + runs.plan->scenario);
        html.paragraph(runs.plan->sentence(run) + " The prediction leaves out copies.");
        html.table(runs.plan->table(run));
    }
}

void addStory(Html& html, const Story& story, const GraphPlan& plan) {
    const auto makespanOf = [](const Story::Step& step) { return step.shown().shown.makespan; };
    const Story::Step& before = story.steps.front();
    const Story::Step& after = *std::ranges::min_element(story.steps.begin() + 1, story.steps.end(), {}, makespanOf);
    const SpeedUp gain = after.gainOver(before);
    html.heading(2, "Before and after");
    html.figures({{"Before", formatDuration(makespanOf(before)), lowerCase(before.title)},
                  {"After", formatDuration(makespanOf(after)), lowerCase(after.title)},
                  {"Speed-up", gain.isTie() ? "Tie" : fmt::format("{:.2f}×", gain.factor),
                   story.isLikeForLike() ? gain.interval() : "not like for like"}});
    if (!story.isLikeForLike()) {
        html.paragraph("The steps ran on different devices or under different policies or options, so the gains are "
                       "not theirs alone.");
    }
    html.paragraph(
        "Each step is the latest run of its kind. They ran at different times, so a small gain may be noise.");
    html.table(story.stepTable());
    const Nanoseconds longest = makespanOf(std::ranges::max(story.steps, {}, makespanOf));
    for (const Story::Step& step : story.steps) {
        html.picture(pictureOfRun(step.runs, longest), step.title + ": " + step.shown().describe() + ".");
    }
    html.heading(2, "What changed");
    html.paragraph("Each kernel's time, summed over its tasks:");
    html.table(story.kernelTable(plan));
    for (const Story::Step& step : story.steps) {
        addChanges(html, step.runs, step.shown().shown);
    }
}

} // namespace

Html graphReport(GraphPlan plan, const std::optional<GraphComparison>& comparison) {
    const auto graph = std::make_shared<const DrawnGraph>(std::move(plan));
    const Project& project = graph->plan.project;
    const PolicyRuns* shown = !comparison                     ? nullptr
                              : comparison->best() != nullptr ? comparison->best()
                                                              : comparison->policies.data();
    Html html("Task graph: " + project.name);
    html.paragraph(project.description);
    std::vector<Figure> figures{
        {"Tasks", withThousands(graph->plan.tasks.size()), "of " + counted(graph->kinds.size(), "kind")}};
    if (shown != nullptr && shown->shown.finished()) {
        figures.push_back(
            {"Makespan", formatDuration(shown->shown.makespan), shown->policy + ", " + shown->shown.verdict()});
        if (const std::optional<BaselineRuns>& baseline = comparison->baseline) {
            figures.push_back(
                {"Baseline", formatDuration(baseline->makespan), baseline->name + " on " + baseline->device});
        }
        figures.push_back({"Critical path", formatDuration(comparison->criticalPath), "at the best times seen"});
        figures.push_back({"Moved", formatBytes(shown->shown.bytesMoved), "between host and devices"});
    }
    html.figures(figures);
    if (!graph->plan.size.empty()) {
        html.paragraph("Sizes: " + toText(graph->plan.size));
    }
    if (shown == nullptr) {
        html.paragraph(
            "This graph has not been run since its file last changed. `tutti run` and `tutti compare` run it.");
    } else {
        // Runs at other sizes are not kept, and are no part of the story.
        const Story story = graph->plan.size == GraphPlan::of(project).size ? Story::of(project) : Story();
        if (story.steps.size() > 1) {
            addStory(html, story, graph->plan);
        }
        addPolicies(html, *comparison);
        if (story.steps.size() <= 1) {
            addChanges(html, *comparison, shown->shown);
        }
        addPlacements(html, *graph, *comparison, *shown);
    }
    html.heading(2, "Graph");
    html.picture(graphPicture(graph,
                              [&](GraphScene& scene) {
                                  if (shown != nullptr) {
                                      scene.showRun(shown->shown, comparison->devices);
                                  }
                              }),
                 shown != nullptr ? "Tasks by device, under " + shown->policy + '.' : "Tasks by kernel.");
    return html;
}

} // namespace tutti
