#include "gui/trace/analysis_tabs.h"

#include "core/lists.h"
#include "gui/trace/findings_pane.h"
#include "gui/trace/instances_pane.h"
#include "gui/trace/query_pane.h"
#include "gui/trace/stacks_pane.h"
#include "gui/trace/table_contents.h"
#include "gui/trace/table_pane.h"

#include <QtWidgets>

namespace tutti {

template <typename Pane>
Pane* AnalysisTabs::add(Pane* pane) {
    addTab(pane, pane->objectName());
    panes_.push_back(pane);
    connect(pane, &TracePane::evidenceChosen, this, &AnalysisTabs::evidenceChosen);
    connect(pane, &TracePane::instancesWanted, this, &AnalysisTabs::showInstances);
    connect(pane, &TracePane::failed, this, &AnalysisTabs::failed);
    return pane;
}

AnalysisTabs::AnalysisTabs(AnalysisJob& analysis, const AnalysisJob& baseline, const QList<QAction*>& baselineActions)
    : analysis_(analysis), baseline_(baseline) {
    setObjectName("analysis");
    add(new FindingsPane(analysis));
    addTables();
    addComparison(baselineActions);
    add(new QueryPane(analysis));
    instances_ = add(new InstancesPane(analysis));

    connect(&analysis, &AnalysisJob::traceChanged, this, &AnalysisTabs::suitTrace);
    connect(this, &QTabWidget::currentChanged, this, [this] {
        if (currentWidget() == path_) {
            emit pathTabChosen();
        }
    });
}

void AnalysisTabs::addTables() {
    const auto addTable = [this](const QString& title, const TablePane::Maker& maker) {
        return add(new TablePane(title, analysis_, AnalysisJob::Stage::Measured, maker));
    };
    TablePane* kernels = addTable(tr("Kernels"), kernelContent);
    kernels->setChoices(tr("Which slices to list"), {tr("Kernels"), tr("All slices")});
    kernels->addHistogram();

    QComboBox* launchers = addTable(tr("GPU Time"), gpuTimeContent)
                               ->setChoices(tr("What to add the time of kernels and copies up by"),
                                            {tr("By operator"), tr("By range"), tr("By Python frame"), tr("By step")});
    connect(&analysis_, &AnalysisJob::measured, this, [this, launchers] {
        if (std::exchange(isNewTrace_, false)) {
            launchers->setCurrentIndex(firstGpuTimeChoice(*analysis_.analysis(AnalysisJob::Stage::Measured)));
        }
    });

    add(new StacksPane(analysis_));
    ranks_ = addTable(tr("Ranks"), rankContent);
    ranks_->setChoices(tr("What to list"), {tr("Ranks"), tr("Collectives")});
    addTable(tr("Devices"), deviceContent);
    addTable(tr("Copies"), copyContent);
    path_ = add(new TablePane(tr("Critical Path"), analysis_, AnalysisJob::Stage::Explained, pathContent));
}

void AnalysisTabs::addComparison(const QList<QAction*>& actions) {
    comparison_ = add(new TablePane(tr("Comparison"), analysis_, AnalysisJob::Stage::Measured, {}));
    auto* button = new QToolButton;
    button->setDefaultAction(actions.front());
    button->addActions(actions.mid(1));
    button->setPopupMode(QToolButton::MenuButtonPopup);
    comparison_->addControl(button);
    connect(&baseline_, &AnalysisJob::traceChanged, this, &AnalysisTabs::followBaseline);
    connect(&baseline_, &AnalysisJob::measured, this, &AnalysisTabs::followBaseline);
    followBaseline();
}

void AnalysisTabs::followBaseline() {
    const QString otherwise =
        baseline_.outline() ? tr("Analysing…")
                            : tr("Choose another trace as the baseline, to see what has changed for each kernel.");
    comparison_->setMaker([otherwise, before = baseline_.analysis(AnalysisJob::Stage::Measured)](
                              const trace::Trace& trace, const trace::Analysis& after, int /*choice*/) {
        return before ? comparisonContent(trace, *before, after) : TableContent{otherwise};
    });
}

void AnalysisTabs::suitTrace() {
    const trace::Trace& trace = *analysis_.outline()->trace;
    isNewTrace_ = true;
    setCurrentIndex(0);
    setTabVisible(indexOf(ranks_),
                  !trace.ranks.empty() || contains(trace.families, true, &trace::Family::isCollective));
    setTabVisible(indexOf(instances_), false);
}

void AnalysisTabs::showComparison() {
    setCurrentWidget(comparison_);
}

void AnalysisTabs::showInstances(trace::FamilyId family) {
    instances_->setFamily(family);
    setTabVisible(indexOf(instances_), true);
    setCurrentWidget(instances_);
}

bool AnalysisTabs::settled() const {
    return std::ranges::all_of(panes_, &TracePane::settled);
}

} // namespace tutti
