#include "gui/partition/policies_pane.h"

#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/progress_strip.h"
#include "gui/widgets/splitters.h"
#include "gui/widgets/table_view.h"
#include "partition/tables.h"
#include "plots/partition/slowdown_plot.h"
#include "plots/qt_text.h"

namespace tutti {

PoliciesPane::PoliciesPane(ScenarioDocument& document)
    : document_(document), progress_(new ProgressStrip), table_(new TableView("policyOutcomes", tr("Policies"))),
      plot_(new SlowdownPlot), note_(new ElidedLabel(TextStyle::Muted)),
      use_(makeButton("usePolicy", tr("Use This Policy"))) {
    QSplitter* parts = makeSplitter("partitionPolicies", Qt::Vertical, framed(table_), framed(plot_), 54);
    fillWith(*this, makeColumn({makeRow({{note_, 1}, use_}), progress_, {parts, 1}}), {6, 6, 6, 6});

    const auto use = [this] {
        if (const auto row = table_->chosenRow()) {
            emit chosen(outcomes_[*row].policy, outcomes_[*row].scheduling);
        }
    };
    connect(use_, &QPushButton::clicked, this, use);
    connect(table_, &QTableView::activated, this, use);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &PoliciesPane::explain);
    connect(progress_, &ProgressStrip::failed, this, [this](const Error& error) {
        table_->setTable({});
        explain();
        note_->setText(toQt(error.cause()));
    });
    connect(&document, &ScenarioDocument::read, this, [this] {
        stale_ = true;
        progress_->cancel();
        compare();
    });
}

bool PoliciesPane::settled() const {
    return !progress_->running();
}

void PoliciesPane::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    compare();
}

void PoliciesPane::compare() {
    if (!isVisible() || document_.scenario() == nullptr || !std::exchange(stale_, false)) {
        return;
    }
    const partition::Scenario scenario = *document_.scenario();
    progress_->start(
        tr("Simulating each policy…"),
        [scenario, plugins = document_.plugins()](const std::stop_token& stop, const auto& progress) {
            return comparePolicies(scenario, {plugins, 0, stop, progress});
        },
        [this, scenario](std::vector<PolicyOutcome> outcomes) {
            outcomes_ = std::move(outcomes);
            table_->setTable(comparisonTable(scenario, outcomes_));
            plot_->setOutcomes(scenario, outcomes_);
            explain();
        });
}

void PoliciesPane::explain() {
    const auto row = table_->chosenRow();
    use_->setEnabled(row && outcomes_[*row].assessment);
    QString text =
        tr("A kernel's slowdown is against running alone. Fairness is the least slowdown over the greatest.");
    for (const partition::BuiltInPolicy& policy : partition::builtInPolicies()) {
        if (row && outcomes_[*row].policy == policy.name) {
            text = policy.description;
        }
    }
    note_->setText(row && !outcomes_[*row].assessment ? toQt(outcomes_[*row].problem) : text);
}

} // namespace tutti
