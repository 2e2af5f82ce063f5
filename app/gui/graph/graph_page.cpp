#include "gui/graph/graph_page.h"

#include "core/text.h"
#include "graph/story.h"
#include "gui/editor/editor_tabs.h"
#include "gui/graph/comparison_pane.h"
#include "gui/graph/graph_view.h"
#include "gui/graph/task_facts.h"
#include "gui/graph/task_form.h"
#include "gui/plugins/policy_box.h"
#include "gui/shell/session.h"
#include "gui/timeline/timeline.h"
#include "gui/widgets/notice_bar.h"
#include "gui/widgets/progress_strip.h"
#include "plots/file_dialogs.h"
#include "project/graph/graph_spec.h"
#include "project/graph/iris_graph.h"
#include "project/json/json_document.h"
#include "trace/formats/formats.h"

#include <QtWidgets>

namespace tutti {

void GraphPage::followWorkspace() try {
    const std::optional<Project>& project = session_.workspace().project;
    if (!project || !hasGraph() || project->file != document_.project()->file || editor() == nullptr) {
        loading_.cancel();
        comparison_->setRuns({});
        run_ = {};
        policy_->setPolicy({});
        tabs_->setCurrentIndex(0);
    }
    document_.open(project);
    views_->setCurrentIndex(hasGraph() ? 1 : 0);
    side_->setTabVisible(1, editor() != nullptr);
} catch (const Error& error) {
    emit failed(error);
}

bool GraphPage::takesPolicy(bool toTask) const {
    return toTask ? view_->selected().has_value() : hasGraph();
}

std::optional<Path> GraphPage::unsavedFile() const {
    return editors_->hasChanges() || form_->isTyping() ? std::optional(session_.workspace().file()) : std::nullopt;
}

void GraphPage::commit() {
    form_->commit();
}

bool GraphPage::settled() const {
    return document_.settled() && !loading_.running() && !seekingPlugins_.running() && !saving_->running();
}

GraphRuns GraphPage::shown() const {
    if (tabs_->currentWidget() == comparison_ && comparison_->runs().comparison) {
        return comparison_->runs();
    }
    const auto& graph = document_.graph();
    return runFits_ ? run_ : GraphRuns{graph ? std::shared_ptr<const GraphPlan>(graph, &graph->plan) : nullptr};
}

ReportJob::Request GraphPage::report() const {
    return {session_.workspace().file(), [runs = shown()](const Path& file, const std::stop_token& stop) {
                writeGraphReport(file, runs.plan->project, {},
                                 runs.comparison ? std::optional(*runs.comparison) : std::nullopt, stop);
            }};
}

RunOffer GraphPage::runOffer() const {
    return {hasGraph(), RunOffer::Devices::ForGraph, tr("Run the graph under its policy (Ctrl+R)"),
            tr("The devices that the graph may use. Tick any in the Devices dock.")};
}

// A graph runs from its editor's text, so trying a policy changes no file.
void GraphPage::start(const std::optional<partition::Scenario>& plan) {
    if (!session_.prepareJob(Documents::Sources)) {
        return;
    }
    emit wanted();
    commit();
    if (plan) {
        tabs_->setCurrentIndex(0);
        side_->setCurrentIndex(0);
        view_->select(std::nullopt);
    }
    comparing_ = tabs_->currentWidget() == comparison_;
    RunRequest request = comparing_ ? comparison_->request() : RunRequest();
    if (!comparing_ && editor() == nullptr && !policy_->chosen().text.empty()) {
        request.policies = {policy_->chosen().text};
    }
    request.devices = join(session_.devices->chosenUnlessUsual(), ",");
    request.untuned = !tuned_->isChecked();
    request.plan = plan;
    loading_.cancel();
    setRun({});
    job_.start(document_.planner(), request);
}

void GraphPage::followSlice(const trace::Trace* trace, trace::SliceRef slice) {
    if (runFits_ && slice && trace == run_.fullTrace.get()) {
        if (const auto found = taskOfSlice(*trace, *run_.comparison, slice);
            found && found->second != view_->selected()) {
            view_->select(found->second);
        }
    }
}

std::string GraphPage::selectedKernel() const {
    const std::optional<std::size_t> task = view_->selected();
    if (!task || !document_.graph()) {
        return {};
    }
    const GraphPlan& plan = document_.graph()->plan;
    const auto launches = [](const PlannedStep& step) { return step.use.has_value(); };
    return std::ranges::any_of(plan.tasks[*task].steps, launches) ? plan.kindOf(*task) : "";
}

void GraphPage::assign(const ChosenPolicy& policy, bool toTask) try {
    const std::optional<std::size_t> task = toTask ? view_->selected() : std::nullopt;
    if (editor() == nullptr && !task && policy.kind == PolicyKind::Device) {
        policy_->setPolicy(policy.text); // It holds for the runs, though the file does not get it.
    } else {
        document_.assign(policy, task);
    }
    emit said(tr("%1 now has the policy %2.")
                  .arg(task ? toQt(document_.graph()->plan.tasks[*task].name) : tr("The graph"),
                       policy.text.empty() ? "heft" : toQt(policy.text)));
} catch (const Error& error) {
    emit failed(error);
}

bool GraphPage::goTo(const Location& where) {
    if (editor() == nullptr || !session_.isProjectFile(where.file)) {
        return false;
    }
    emit wanted();
    tabs_->setCurrentIndex(0);
    side_->setCurrentIndex(1);
    editor()->goTo(where.line, where.column);
    return true;
}

void GraphPage::showPlan() {
    const std::shared_ptr<const DrawnGraph>& graph = document_.graph();
    if (const GraphScene* before = view_->scene(); before == nullptr || before->graph != graph) {
        const bool first = before == nullptr && graph;
        view_->setGraph(graph);
        if (graph && editor() != nullptr) {
            const auto& own = graph->plan.project.graph->policy;
            policy_->setPolicy(own ? own->text : "");
        }
        showRun();
        if (first && job_.idle()) {
            loadLatestRuns();
        }
    }
    showNotice();
}

void GraphPage::loadLatestRuns() {
    loading_.start(
        [graph = document_.graph()](const std::stop_token&) {
            std::optional<GraphComparison> latest = latestComparison(graph->plan.project);
            return latest && latest->policies.at(0).shown.tasks.size() == graph->plan.tasks.size()
                       ? GraphRuns::of({graph, &graph->plan}, std::move(*latest))
                       : GraphRuns();
        },
        [this](const GraphRuns& runs) { takeRuns(runs, runs.comparison && runs.comparison->policies.size() > 1); },
        [this](const Error& error) { emit failed(error); });
}

void GraphPage::takeRuns(const GraphRuns& runs, bool compared) {
    if (runs.trace) {
        emit session_.traceMade(tr("The last run"), runs.fullTrace, false);
    }
    if (!compared || !runs.comparison) {
        return setRun(runs);
    }
    comparison_->setRuns(runs);
    const PolicyRuns* best = runs.comparison->best();
    showPolicy(best != nullptr ? best - runs.comparison->policies.data() : 0, std::nullopt);
}

void GraphPage::showPolicy(std::size_t policy, std::optional<std::size_t> task) {
    loading_.start(
        [all = comparison_->runs(), policy](const std::stop_token&) {
            const GraphComparison& whole = *all.comparison;
            return GraphRuns::of(all.plan, {.devices = whole.devices,
                                            .policies = {whole.policies[policy]},
                                            .criticalPath = whole.criticalPath,
                                            .choices = whole.choices,
                                            .baseline = whole.baseline});
        },
        [this, task](const GraphRuns& run) {
            setRun(run);
            if (task && runFits_) {
                view_->select(task);
            }
        },
        [this](const Error& error) { emit failed(error); });
}

void GraphPage::setRun(const GraphRuns& run) {
    run_ = run;
    if (run.trace) {
        timeline_->setTrace(run.trace);
        timeline_->change([](Scene& scene) {
            scene.showsArrows = false;
            scene.namesWidth = 7 * scene.rowHeight + 20;
        });
    }
    showRun();
}

const GraphComparison* GraphPage::currentRun() const {
    return runFits_ ? run_.comparison.get() : nullptr;
}

void GraphPage::showRun() {
    const std::shared_ptr<const DrawnGraph>& graph = document_.graph();
    runFits_ = graph && run_.comparison && run_.plan->size == graph->plan.size &&
               std::ranges::equal(run_.plan->tasks, graph->plan.tasks, {}, &PlannedTask::name, &PlannedTask::name);
    const PolicyRuns* runs = runFits_ ? run_.comparison->policies.data() : nullptr;
    view_->change([&](GraphScene& scene) {
        if (runs != nullptr) {
            scene.showRun(runs->shown, run_.comparison->devices);
        } else {
            scene.states.clear();
        }
    });
    timelines_->setCurrentIndex(runFits_ ? 1 : 0);
    const QString tasks = graph ? toQt(counted(graph->plan.tasks.size(), "task")) : tr("Task graph");
    const bool stale = runs != nullptr && run_.plan->project.text != graph->plan.project.text;
    summary_->setText(runs == nullptr ? tasks
                                      : (stale ? tr("Before the edits: ") : QString()) + toQt(runs->describe()));
    showSelection();
}

void GraphPage::showSelection() {
    const std::shared_ptr<const DrawnGraph>& graph = document_.graph();
    const std::optional<std::size_t> task = view_->selected();
    facts_->setText(!graph ? QString()
                    : task ? taskFacts(*graph, *task, currentRun())
                           : graphFacts(*graph, currentRun()));
    form_->showTask(task);
    if (task && editor() != nullptr && !editor()->hasFocus()) {
        editor()->showLine(graph->plan.tasks[*task].where.line);
    }
    if (runFits_ && !timeline_->hasFocus()) {
        if (const trace::SliceRef slice =
                task ? sliceOfTask(*run_.trace, *run_.comparison, 0, *task) : trace::SliceRef()) {
            timeline_->showEvidence(trace::Evidence::of(*run_.trace, slice), false);
        } else {
            timeline_->change([](Scene& scene) { scene.selected = {}; });
        }
    }
    if (runFits_ && task) {
        emit session_.sliceChosen(run_.fullTrace.get(), sliceOfTask(*run_.fullTrace, *run_.comparison, 0, *task));
    }
    const QString kernel = fontMetrics().elidedText(toQt(selectedKernel()), Qt::ElideRight, 120).replace('&', "&&");
    tune_->setText(kernel.isEmpty() ? tr("Tune Kernels") : tr("Tune %1").arg(kernel));
    emit changed();
}

void GraphPage::showNotice() {
    seekingPlugins_.cancel();
    if (const std::optional<Error>& error = document_.error(); error && editor() != nullptr) {
        return notice_->say(tr("Line %1: %2").arg(error->where().line).arg(toQt(abridged(error->cause(), 300))),
                            tr("Show"), [this, where = error->where()] { goTo(where); });
    }
    if (hasGraph() && editor() == nullptr) {
        return notice_->say(
            document_.error()
                ? toQt(abridged(document_.error()->cause(), 300))
                : tr("This is one of IRIS's graphs, shown with guessed sizes. As a project it can be edited."),
            tr("Import as Project…"), [this] { askToImport(); });
    }
    if (!document_.graph()) {
        return notice_->hide();
    }
    seekingPlugins_.start([graph = document_.graph(), installed = catalogue_.installed()](
                              const std::stop_token&) { return pluginsWantedBy(graph->plan, installed); },
                          [this](const std::vector<Plugin>& wanted) {
                              if (wanted.empty()) {
                                  return notice_->hide();
                              }
                              notice_->say(tr("This graph asks for the policy %1, from the plugin %2. A plugin's code "
                                              "runs with your rights, so it is loaded only if you install it.")
                                               .arg(toQt(wanted[0].name), toQt(wanted[0].file)),
                                           tr("Install"), [this, file = wanted[0].file] { catalogue_.install(file); });
                          },
                          [this](const Error& error) { emit failed(error); });
}

void GraphPage::askToImport() {
    const Project& project = document_.project().value();
    const QString folder = askFileToSave(this, tr("Name a New Folder for the Project"),
                                         toQt(project.folder() / project.name), {tr("Project folder (*)")});
    if (!folder.isEmpty()) {
        saving_->start(
            tr("Importing…"),
            [file = project.file, folder](const std::stop_token&, const auto&) {
                const JsonDocument document(readFile(file, Project::maxFileBytes), file);
                return saveIrisImport(importIrisGraph(readIrisGraph(document.root()), file, {}), toPath(folder));
            },
            [this](const Path& file) { emit session_.openWanted(toQt(file)); });
    }
}

void GraphPage::askToSaveTrace() {
    const Path& project = document_.project().value().file;
    const QString file = askWhereToSaveTrace(this, nameBeside(project, "-trace"));
    if (const auto trace = shown().fullTrace; trace && !file.isEmpty()) {
        saving_->start(
            tr("Writing %1…").arg(file),
            [file, trace](const std::stop_token& stop, const auto&) {
                saveTrace(*trace, toPath(file), stop);
                return tr("Wrote %1.").arg(file);
            },
            [this](const QString& news) { emit said(news); });
    }
}

} // namespace tutti
