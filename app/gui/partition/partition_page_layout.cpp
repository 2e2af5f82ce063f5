// Builds the Partition page's widgets, and wires them to each other.
#include "gui/editor/editor_tabs.h"
#include "gui/partition/device_pane.h"
#include "gui/partition/list_pane.h"
#include "gui/partition/partition_page.h"
#include "gui/partition/plan_pane.h"
#include "gui/partition/policies_pane.h"
#include "gui/partition/schedule_view.h"
#include "gui/plugins/policy_box.h"
#include "gui/shell/session.h"
#include "gui/timeline/timeline.h"
#include "gui/widgets/invitation.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/notice_bar.h"
#include "gui/widgets/progress_strip.h"
#include "gui/widgets/splitters.h"
#include "gui/widgets/table_view.h"
#include "plots/file_dialogs.h"
#include "plots/pictures.h"

#include <QtWidgets>

namespace tutti {

PartitionPage::PartitionPage(Session& session)
    : Page(session, {.name = "partition",
                     .title = tr("Partition"),
                     .help = "scenarios.md#the-partition-page",
                     .policies = PolicyKind::Partition,
                     .opens = FileKind::Scenario,
                     .documents = Documents::Scenario}),
      catalogue_(session.policies), editors_(new EditorTabs), simulating_(new ProgressStrip),
      saving_(new ProgressStrip), document_(*editors_, *simulating_, catalogue_), views_(new QStackedWidget),
      summary_(new ElidedLabel(TextStyle::Heading)), gpu_(new ElidedComboBox),
      policy_(new PolicyBox(catalogue_, PolicyKind::Partition, {})), scheduling_(new QComboBox),
      notice_(new NoticeBar("scenarioNotice")), tabs_(new QTabWidget), schedule_(new ScheduleView),
      tables_(new QTabWidget), kernels_(new TableView("kernelOutcomes", tr("Each kernel's outcome"))),
      pipes_(new TableView("pipeOutcomes", tr("Each pipe's outcome"))), policies_(new PoliciesPane(document_)),
      plans_(new PlanPane(document_)), device_(new DevicePane(document_, session.checking)) {
    setAcceptDrops(true);
    summary_->setObjectName("scenarioSummary");
    tabs_->setObjectName("partitionTabs");
    tabs_->addTab(makeScheduleTab(), tr("Schedule"));
    tabs_->addTab(policies_, tr("Compare Policies"));
    tabs_->addTab(makePlanTab(), tr("Plan and Check"));
    views_->addWidget(new Invitation(tr("No scenario is open"),
                                     {tr("A scenario describes kernels that share a GPU. The Welcome page has eight."),
                                      tr("File, New Scenario starts one of your own.")},
                                     {makeActionButton(session.open, tr("Open a Scenario…"))}));
    views_->addWidget(makePanel(makeColumn({makeBar(), summary_, notice_, {tabs_, 1}, simulating_, saving_})));
    setLayout(makeColumn({views_}));
    connectParts();
}

QWidget* PartitionPage::makeBar() {
    auto* layout = new QHBoxLayout;
    for (const auto& [box, name, title] :
         {std::tuple<QComboBox*, const char*, QString>(gpu_, "scenarioGpu", tr("Hardware")),
          {policy_, "scenarioPolicy", tr("Policy")},
          {scheduling_, "scenarioScheduling", tr("Workgroups")}}) {
        box->setObjectName(name);
        box->setAccessibleName(title);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        layout->addWidget(makeLabel(title));
        layout->addWidget(box, box == gpu_ ? 3 : 2);
        layout->addSpacing(8);
    }
    scheduling_->addItems({tr("Latency: spread out"), tr("Occupancy: fill each CU")});
    auto* menu = new QMenu(this);
    menu->addAction(tr("&Show on the Trace Page"), this, [this] { makeTrace({}); })->setObjectName("showScenarioTrace");
    const auto saveTrace = [this] {
        if (const QString file = askWhereToSaveTrace(this, nameBeside(document_.file(), "-trace")); !file.isEmpty()) {
            makeTrace(file);
        }
    };
    menu->addAction(tr("Export &Trace…"), this, saveTrace)->setObjectName("saveScenarioTrace");
    menu->addAction(tr("Export Schedule as &Image…"), this, [this] {
        askToSavePicture(this, "schedule.png", [this](const QString& file) { schedule_->exportTo(file); });
    });
    menu->addAction(tr("Export Plan as &Code…"), this, &PartitionPage::exportPlan)->setObjectName("exportPlan");
    auto* exporting = new QPushButton(tr("Export"));
    exporting->setMenu(menu);
    connect(this, &PartitionPage::changed, exporting,
            [this, exporting] { exporting->setEnabled(shown_ && !document_.error()); });
    layout->addStretch(1);
    runGraph_ = makeButton("runGraphWithPlan", tr("Run Graph"),
                           tr("Run the open graph with the device divided as here, and compare with the prediction"));
    runGraph_->hide();
    connect(runGraph_, &QPushButton::clicked, this, [this] {
        if (const partition::Scenario* plan = document_.scenario()) {
            emit session_.graphRunWanted(*plan);
        }
    });
    layout->addWidget(runGraph_);
    layout->addWidget(exporting);
    return makePanel(layout);
}

QWidget* PartitionPage::makeScheduleTab() {
    schedule_->setObjectName("schedule");
    auto* column = new QVBoxLayout;
    column->setSpacing(0);
    for (LevelPlot*& plot : levels_) {
        column->addWidget(plot = new LevelPlot, 1);
        plot->follow(*schedule_);
    }
    pictures_ = makeSplitter("schedulePictures", Qt::Horizontal, framed(schedule_), framed(makePanel(column)), 70);

    kernels_->setColumnTips({{},
                             tr("Of its first workgroup"),
                             tr("Of its last workgroup"),
                             tr("Its time from ready to ended, over that alone on the whole device"),
                             tr("The workgroups that fit on one CU"),
                             tr("The share of a CU's wavefront slots that those fill"),
                             tr("The resource that keeps more from fitting")});
    editors_->setTabBarAutoHide(true);
    editors_->setDocumentMode(true);
    tables_->setObjectName("scenarioTables");
    tables_->addTab(kernels_, tr("Outcome"));
    tables_->addTab(pipes_, tr("Pipe Traffic"));
    for (const auto& [key, title] :
         {std::pair("kernels", tr("Kernels")), {"sub_devices", tr("Sub-devices")}, {"pipes", tr("Pipes")}}) {
        auto* pane = new ListPane(document_, key, title);
        tables_->addTab(pane, title);
        connect(pane, &ListPane::refused, this, [this](const Error& error) {
            notice_->say(tr("That was not changed: %1.").arg(toQt(error.cause())), tr("Close"),
                         [this] { showNotice(); });
        });
    }
    tables_->addTab(editors_, tr("Text"));

    QSplitter* both = makeSplitter("scheduleTables", Qt::Vertical, pictures_, tables_, 67);
    both->setContentsMargins(6, 6, 6, 6);
    return both;
}

QWidget* PartitionPage::makePlanTab() {
    QSplitter* both = makeSplitter("planAndCheck", Qt::Vertical, plans_, device_, 42);
    both->setContentsMargins(6, 6, 6, 6);
    return both;
}

void PartitionPage::connectParts() {
    auto* making = new QAction(tr("New S&cenario…"), this);
    making->setObjectName("newScenario");
    menuActions.emplace(Menu::New, making);
    connect(making, &QAction::triggered, this, &PartitionPage::askForNew);
    connect(&session_, &Session::scenarioMade, this, &PartitionPage::open);
    connect(&session_, &Session::workspaceChanged, this,
            [this] { runGraph_->setVisible(session_.workspace().hasGraph()); });
    connect(session_.devices, &DevicesDock::changed, this, &PartitionPage::followDevices);
    connect(&session_, &Session::idleChanged, this, [this] {
        device_->setBusy(!session_.idle());
        runGraph_->setEnabled(session_.idle());
    });
    connect(&document_, &ScenarioDocument::read, this, &PartitionPage::showScenario);
    connect(&document_, &ScenarioDocument::simulated, this, &PartitionPage::showSimulation);
    connect(schedule_, &ScheduleView::dragged, &document_, &ScenarioDocument::preview);
    connect(schedule_, &ScheduleView::dropped, this, &PartitionPage::change);
    connect(schedule_, &ScheduleView::picked, this, [this](std::optional<std::size_t> kernel) {
        if (kernel) {
            kernels_->selectRow(static_cast<int>(*kernel));
        } else {
            kernels_->clearSelection();
        }
    });
    const auto follow = [this] { schedule_->setSelected(kernels_->chosenRow()); };
    connect(kernels_->selectionModel(), &QItemSelectionModel::selectionChanged, this, follow);
    connect(kernels_->model(), &QAbstractItemModel::modelReset, this, follow);
    connect(policy_, &QComboBox::activated, this, [this] { assign(policy_->chosen(), false); });
    connect(scheduling_, &QComboBox::activated, this, [this](int choice) {
        change([choice](partition::Scenario& scenario) {
            scenario.scheduling = static_cast<partition::Scheduling>(choice);
        });
    });
    connect(gpu_, &QComboBox::activated, this, [this](int choice) {
        try {
            if (choice > 0) {
                document_.setGpu(gpus_.at(choice - 1));
            }
        } catch (const Error& error) {
            emit failed(error);
        }
    });
    connect(policies_, &PoliciesPane::chosen, this,
            [this](const std::string& policy, partition::Scheduling scheduling) {
                change([&](partition::Scenario& scenario) {
                    std::tie(scenario.policy, scenario.scheduling) = std::tie(policy, scheduling);
                });
                tabs_->setCurrentIndex(0);
            });
    connect(&catalogue_, &PolicyCatalogue::added, this, [this](const std::string& name) {
        const auto entry = std::ranges::find(catalogue_.entries(), name, &PolicyEntry::name);
        if (entry != catalogue_.entries().end() && entry->plugin->origin == std::exchange(dropped_, {}) &&
            entry->chosen.kind == PolicyKind::Partition) {
            assign(entry->chosen, false);
        }
    });
    connect(device_, &DevicePane::wanted, this, &PartitionPage::start);
    connect(device_, &DevicePane::failed, this, &PartitionPage::failed);
    connect(plans_, &PlanPane::failed, this, &PartitionPage::failed);
    connect(saving_, &ProgressStrip::failed, this, &PartitionPage::failed);
}

} // namespace tutti
