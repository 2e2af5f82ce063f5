// Builds the Graph page's widgets, and wires them to each other.
#include "gui/editor/editor_tabs.h"
#include "gui/graph/comparison_pane.h"
#include "gui/graph/graph_page.h"
#include "gui/graph/graph_view.h"
#include "gui/graph/task_form.h"
#include "gui/plugins/policy_box.h"
#include "gui/shell/session.h"
#include "gui/timeline/timeline.h"
#include "gui/widgets/invitation.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/notice_bar.h"
#include "gui/widgets/progress_strip.h"
#include "gui/widgets/splitters.h"

#include <QtWidgets>

namespace tutti {

GraphPage::GraphPage(Session& session)
    : Page(session, {.name = "graph",
                     .title = tr("Graph"),
                     .help = "graphs.md#the-graph-page",
                     .policies = PolicyKind::Device,
                     .documents = Documents::Project}),
      catalogue_(session.policies), job_(session.running), editors_(new EditorTabs), document_(*editors_),
      views_(new QStackedWidget), summary_(new ElidedLabel(TextStyle::Figure)),
      policy_(new PolicyBox(catalogue_, PolicyKind::Device, tr("Default (heft)"))), notice_(new NoticeBar),
      saving_(new ProgressStrip), tabs_(new QTabWidget), view_(new GraphView), timelines_(new QStackedWidget),
      timeline_(new Timeline), side_(new QTabWidget), facts_(new QLabel), form_(new TaskForm(document_, catalogue_)),
      comparison_(new ComparisonPane(catalogue_)) {
    tabs_->setObjectName("graphTabs");
    tabs_->addTab(makeGraphTab(), tr("Graph"));
    tabs_->addTab(comparison_, tr("Compare Policies"));
    views_->addWidget(new Invitation(tr("No task graph is open"),
                                     {tr("Open a project that has a \"graph\", or one of IRIS's JSON graphs."),
                                      tr("Cholesky, on the Welcome page, is one to start from.")},
                                     {makeActionButton(session.open, tr("Open a Graph…"))}));
    views_->addWidget(makePanel(makeColumn({makeBar(), notice_, saving_, {tabs_, 1}})));
    setLayout(makeColumn({views_}));
    connectParts();
}

QWidget* GraphPage::makeBar() {
    summary_->setObjectName("graphSummary");
    policy_->setObjectName("graphPolicy");
    policy_->setAccessibleName(tr("The graph's policy"));
    policy_->setMinimumContentsLength(16);
    auto* menu = new QMenu(this);
    menu->addAction(tr("Export Graph as &Image…"), view_, &GraphView::askToExport);
    saveTrace_ = menu->addAction(tr("Export &Trace…"), this, &GraphPage::askToSaveTrace);
    saveTrace_->setObjectName("saveRunTrace");
    auto* exporting = new QPushButton(tr("Export"));
    exporting->setMenu(menu);
    tuned_ = new QCheckBox(tr("Use winners"));
    tuned_->setObjectName("useWinners");
    tuned_->setToolTip(tr("Run each kernel in its winning configuration for the device and size, where it has one"));
    tuned_->setChecked(true);
    tune_ = makeButton("tuneGraph", tr("Tune Kernels"),
                       tr("Tune the selected task's kernel, or all, at the graph's sizes on the ticked devices"));
    connect(tune_, &QPushButton::clicked, this, [this] { emit session_.tuningWanted(selectedKernel()); });

    return makePanel(makeRow({{summary_, 1}, makeLabel(tr("Policy")), policy_, tuned_, tune_, exporting}));
}

QWidget* GraphPage::makeTaskPane() {
    facts_->setObjectName("taskFacts");
    facts_->setTextFormat(Qt::RichText);
    facts_->setWordWrap(true);
    facts_->setTextInteractionFlags(Qt::TextBrowserInteraction);
    auto* body = new QWidget;
    auto* layout = new QVBoxLayout(body);
    layout->addWidget(facts_);
    layout->addWidget(form_);
    layout->addStretch();
    auto* pane = new QScrollArea;
    pane->setAccessibleName(tr("Details"));
    pane->setFrameShape(QFrame::NoFrame);
    pane->setWidgetResizable(true);
    pane->setWidget(body);
    return pane;
}

QWidget* GraphPage::makeGraphTab() {
    editors_->setTabBarAutoHide(true);
    editors_->setDocumentMode(true);
    side_->setObjectName("graphSide");
    side_->addTab(makeTaskPane(), tr("Details"));
    side_->addTab(editors_, tr("Text"));
    timeline_->setObjectName("runTimeline");
    timelines_->addWidget(makePlaceholder(tr("After a run, its timeline appears here.")));
    timelines_->addWidget(timeline_);

    QSplitter* pictures = makeSplitter("graphPictures", Qt::Vertical, framed(view_), framed(timelines_), 67);
    QSplitter* both = makeSplitter("graphDetails", Qt::Horizontal, pictures, side_, 68);
    both->setContentsMargins(6, 6, 6, 6);
    // The text needs more room than the details, and each keeps what the user gives it.
    connect(side_, &QTabWidget::currentChanged, both,
            [both, other = QList{4300, 5700}]() mutable { both->setSizes(std::exchange(other, both->sizes())); });
    return both;
}

void GraphPage::connectParts() {
    connect(&session_, &Session::workspaceChanged, this, &GraphPage::followWorkspace);
    connect(&session_, &Session::sliceChosen, this, &GraphPage::followSlice);
    connect(&session_, &Session::graphRunWanted, this, &GraphPage::start);
    connect(&session_, &Session::idleChanged, this, [this] {
        comparison_->setBusy(!session_.idle());
        tune_->setEnabled(session_.idle());
    });
    connect(&document_, &GraphDocument::planned, this, &GraphPage::showPlan);
    connect(&catalogue_, &PolicyCatalogue::listChanged, this, &GraphPage::showNotice);
    connect(view_, &GraphView::selectionChanged, this, &GraphPage::showSelection);
    connect(view_, &GraphView::policyDropped, this,
            [this](const ChosenPolicy& policy, std::optional<std::size_t> task) { assign(policy, task.has_value()); });
    connect(policy_, &QComboBox::activated, this, [this] { assign(policy_->chosen(), false); });
    connect(facts_, &QLabel::linkActivated, this, [this](const QString& task) { view_->select(task.toULongLong()); });
    onThemeChange(*facts_, [this] { showSelection(); });
    connect(form_, &TaskForm::typed, this, &GraphPage::changed);
    connect(form_, &TaskForm::failed, this, &GraphPage::failed);
    connect(saving_, &ProgressStrip::failed, this, &GraphPage::failed);
    connect(tabs_, &QTabWidget::currentChanged, this, &GraphPage::changed);
    connect(this, &GraphPage::changed, this, [this] { saveTrace_->setEnabled(shown().trace != nullptr); });
    connect(comparison_, &ComparisonPane::compareWanted, this, &GraphPage::run);
    connect(comparison_, &ComparisonPane::policyChosen, this, &GraphPage::showPolicy);
    connect(timeline_, &Timeline::selectionChanged, this, [this] {
        const trace::SliceRef slice = timeline_->scene()->selected;
        if (const auto found = slice && runFits_ ? taskOfSlice(*run_.trace, *run_.comparison, slice) : std::nullopt) {
            view_->select(found->second);
        }
    });
    connect(&job_, &GraphJob::tasksChanged, this, [this](const RunProgress& progress) {
        view_->change([&progress](GraphScene& scene) {
            if (progress.tasks.size() == scene.graph->plan.tasks.size()) {
                scene.states = progress.tasks;
                scene.devices = progress.devices;
            }
        });
    });
    connect(&job_, &GraphJob::finished, this, [this](const GraphRuns& runs) { takeRuns(runs, comparing_); });
    connect(&job_, &GraphJob::failed, this, &GraphPage::showRun);
}

} // namespace tutti
