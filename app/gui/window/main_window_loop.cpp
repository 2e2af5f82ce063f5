// The joints between the pages: each takes what one page has found to the next.
#include "gui/window/main_window.h"

#include "gui/docks/devices_dock.h"
#include "gui/docks/problems_dock.h"
#include "gui/editor/editor_tabs.h"
#include "gui/graph/graph_page.h"
#include "gui/partition/partition_page.h"
#include "gui/space/space_page.h"
#include "gui/trace/trace_page.h"
#include "gui/tune/options_bar.h"
#include "gui/tune/tune_page.h"
#include "gui/window/page_rail.h"
#include "gui/window/run_controls.h"
#include "loop/hot_kernels.h"
#include "loop/trace_scenario.h"
#include "partition/file/scenario_file.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

void MainWindow::connectLoop() {
    connect(graph_, &GraphPage::tuningWanted, this, &MainWindow::tuneGraph);
    connect(graph_, &GraphPage::sliceChosen, trace_, &TracePage::select);
    connect(trace_, &TracePage::sliceChosen, graph_, &GraphPage::followSlice);
    connect(trace_, &TracePage::tuningWanted, this, &MainWindow::openCostliestKernel);
    connect(trace_, &TracePage::scenarioWanted, this, &MainWindow::makeScenarioOfTrace);
    connect(partition_, &PartitionPage::graphRunWanted, this, &MainWindow::runGraphUnderPlan);
    connect(graph_, &GraphPage::changed, this, [this] { partition_->setHasGraph(graph_->hasGraph()); });
}

void MainWindow::tuneGraph(const std::string& kernel) try {
    if (!controls_->idle() || !space_->editors().saveAll() || !saveGraph()) {
        return;
    }
    problems_->dismiss();
    TuneRequest request = tune_->options().request();
    request.kernel = kernel;
    request.sweep.devices = runsGraph_ ? devices_->chosenUnlessUsual() : devices_->chosen();
    if (!kernel.empty()) {
        tune_->options().setKernel(kernel);
    }
    tuning_.start(workspace_.project.value().file, request, TuningJob::Subject::Graph);
    rail_->showPage("tune");
} catch (const Error& error) {
    problems_->addError(error);
}

void MainWindow::openCostliestKernel() {
    const auto show = [this](const std::vector<HotKernel>& kernels) {
        if (kernels.empty()) {
            controls_->showMessage(tr("There is no kernel in this range."));
            return;
        }
        const HotKernel& costliest = kernels.front();
        if (costliest.space.empty()) {
            problems_->addWarning(
                {{},
                 costliest.sentence() + (costliest.kernel.empty()
                                             ? " To tune it, drop its source on the window, or open its project."
                                             : " To tune it, give it a space in Project Settings.")});
            return;
        }
        tune_->options().setKernel(costliest.kernel);
        rail_->showPage("space");
        if (std::ranges::count(devices_->available(), costliest.device, &DeviceInfo::id) > 0) {
            devices_->choose({costliest.device});
        }
        space_->goTo({costliest.space});
        space_->advise(toQt(costliest.sentence()), tr("Tune It"),
                       [this, kernel = costliest.kernel] { graph_->hasGraph() ? tuneGraph(kernel) : run(); });
    };
    following_.start(
        [shown = trace_->trace(), range = trace_->range(), project = workspace_.project](const std::stop_token& stop) {
            return hotKernelsOf(*shown, range, project ? &*project : nullptr, stop);
        },
        show, [this](const Error& error) { problems_->addError(error); });
}

void MainWindow::makeScenarioOfTrace() {
    const Path& beside = trace_->file().empty() ? workspace_.file() : trace_->file();
    const QString file =
        askFileToSave(this, tr("Make a Scenario"), nameBeside(beside, "-scenario"), {tr("Scenario (*.json)")});
    if (file.isEmpty()) {
        return;
    }
    following_.start(
        [shown = trace_->trace(), range = trace_->range(), path = toPath(file)](const std::stop_token&) {
            TracedScenario made = scenarioOfTrace(*shown, range, path.stem());
            made.scenario.file = path;
            saveFile(path, formatScenario(made.scenario));
            return made.assumptions;
        },
        [this, file](const std::vector<std::string>& assumptions) {
            openScenario(toPath(file));
            for (const std::string& assumption : assumptions) {
                problems_->addWarning({{}, assumption});
            }
        },
        [this](const Error& error) { problems_->addError(error); });
}

void MainWindow::runGraphUnderPlan() {
    const partition::Scenario* plan = partition_->document().scenario();
    if (plan != nullptr && controls_->idle() && space_->editors().saveAll()) {
        problems_->dismiss();
        rail_->showPage("graph");
        graph_->start(devices_->chosenUnlessUsual(), *plan);
    }
}

} // namespace tutti
