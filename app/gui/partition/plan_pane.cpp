#include "gui/partition/plan_pane.h"

#include "gui/editor/code_editor.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/progress_strip.h"
#include "gui/widgets/table_view.h"
#include "partition/tables.h"
#include "plots/qt_text.h"

namespace tutti {

PlanPane::PlanPane(ScenarioDocument& document)
    : document_(document), goal_(new ElidedComboBox), target_(new QComboBox), plan_(makeButton("plan", tr("Plan"))),
      apply_(makeButton("applyPlan", tr("Apply the Plan"))), progress_(new ProgressStrip),
      table_(new TableView("plans", tr("Plans"))), note_(new ElidedLabel(TextStyle::Muted)) {
    goal_->setObjectName("goal");
    goal_->setAccessibleName(tr("Goal"));
    goal_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    goal_->setMinimumContentsLength(22);
    target_->setObjectName("planTarget");
    target_->setAccessibleName(tr("What the plan must run on"));
    target_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    target_->addItem(tr("the simulator"), QString());
    auto* row = new QHBoxLayout;
    row->addWidget(makeLabel(tr("Plan"), TextStyle::Heading));
    row->addStretch();
    for (QWidget* part :
         std::initializer_list<QWidget*>{makeLabel(tr("Goal")), goal_, makeLabel(tr("For")), target_, plan_, apply_}) {
        row->addWidget(part);
    }
    fillWith(*this, makeColumn({row, note_, progress_, {framed(table_), 1}}));

    connect(plan_, &QPushButton::clicked, this, &PlanPane::plan);
    connect(apply_, &QPushButton::clicked, this, &PlanPane::apply);
    connect(table_, &QTableView::activated, this, &PlanPane::apply);
    connect(progress_, &ProgressStrip::failed, this, &PlanPane::failed);
    connect(&document, &ScenarioDocument::read, this, &PlanPane::listGoals);
    showPlans({}, {});
}

bool PlanPane::settled() const {
    return !progress_->running();
}

void PlanPane::setDevice(const std::string& id) {
    const int before = target_->currentIndex();
    target_->removeItem(1);
    if (!id.empty()) {
        target_->addItem(toQt(id), toQt(id));
        target_->setCurrentIndex(id == calibratedOn_ ? 1 : before);
    }
}

void PlanPane::listGoals() {
    const partition::Scenario* scenario = document_.scenario();
    plan_->setEnabled(scenario != nullptr);
    if (scenario == nullptr || !texts_.contains(document_.editor()->content())) {
        progress_->cancel();
        showPlans({}, {});
    }
    if (scenario == nullptr) {
        return;
    }
    const QString before = goal_->currentText();
    goal_->clear();
    goal_->addItems({tr("Lowest makespan"), tr("Best fairness")});
    for (const partition::Kernel& kernel : scenario->kernels) {
        goal_->addItem((kernel.deadline ? tr("Deadline of %1") : tr("Lowest latency of %1")).arg(toQt(kernel.name)));
    }
    goal_->setCurrentIndex(std::max(goal_->findText(before), 0));
    if (std::exchange(calibratedOn_, scenario->gpu.calibratedOn) != scenario->gpu.calibratedOn) {
        target_->setCurrentIndex(std::max(target_->findData(toQt(calibratedOn_)), 0));
    }
}

partition::Goal PlanPane::goal() const {
    const int choice = goal_->currentIndex();
    return {static_cast<partition::Goal::Kind>(std::min(choice, 2)), static_cast<std::size_t>(std::max(choice - 2, 0))};
}

void PlanPane::plan() {
    const partition::Goal goal = this->goal();
    texts_ = {document_.editor()->content()};
    progress_->start(
        tr("Planning…"),
        [scenario = *document_.scenario(), goal,
         abilities = partition::Abilities::of(target_->currentData().toString().toStdString(),
                                              document_.scenario()->gpu.plainFunctions)](const std::stop_token& stop,
                                                                                         const auto& progress) {
            return planPartitions(scenario, goal, {abilities, stop, progress});
        },
        [this, goal](std::vector<partition::Plan> plans) { showPlans(std::move(plans), goal); });
}

void PlanPane::showPlans(std::vector<partition::Plan> plans, const partition::Goal& goal) {
    plans_ = std::move(plans);
    table_->setTable(planTable(plans_, goal));
    table_->selectRow(0);
    apply_->setEnabled(!plans_.empty());
    note_->setText(plans_.empty()
                       ? tr("Choose a goal, and Plan searches splits, policies and workgroup scheduling for it.")
                       : toQt(plans_[0].recommendation(goal)));
}

void PlanPane::apply() try {
    document_.change(
        [this](partition::Scenario& scenario) { scenario = plans_.at(table_->chosenRow().value_or(0)).scenario; });
    texts_.insert(document_.editor()->content());
} catch (const Error& error) {
    emit failed(error);
}

} // namespace tutti
