#include "gui/graph/comparison_pane.h"

#include "core/lists.h"
#include "gui/timeline/timeline.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/splitters.h"
#include "gui/widgets/table_view.h"
#include "gui/widgets/theme.h"
#include "plots/makespan_plot.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

ComparisonPane::ComparisonPane(const PolicyCatalogue& catalogue)
    : catalogue_(catalogue), policies_(new QListWidget), repeats_(new QSpinBox),
      compare_(new QPushButton(themedIcon("run", 0x009e73), tr("Compare"))), views_(new QStackedWidget),
      hint_(makePlaceholder({})), table_(new TableView("comparison", tr("The policies' figures"))),
      plot_(new MakespanPlot), timeline_(new Timeline) {
    setAcceptDrops(true);
    views_->addWidget(framed(hint_));
    views_->addWidget(makeResults());
    fillWith(*this, makeRow({makeChoices(), {views_, 1}}), {6, 6, 6, 6});
    setBusy(false);

    connect(&catalogue, &PolicyCatalogue::listChanged, this, &ComparisonPane::listPolicies);
    connect(&catalogue, &PolicyCatalogue::parametersChanged, this, &ComparisonPane::listPolicies);
    connect(compare_, &QPushButton::clicked, this, &ComparisonPane::compareWanted);
    connect(policies_, &QListWidget::itemChanged, this, [this](const QListWidgetItem* item) {
        const std::string text = item->text().toStdString();
        if (item->checkState() == Qt::Checked) {
            unticked_.erase(text);
        } else {
            unticked_.insert(text);
        }
        setBusy(busy_);
    });
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& row) {
        if (row.isValid() && !selecting_) {
            emit policyChosen(row.row(), std::nullopt);
        }
    });
    connect(timeline_, &Timeline::selectionChanged, this, [this] {
        const trace::SliceRef slice = timeline_->scene()->selected;
        if (const auto found = slice ? taskOfSlice(*runs_.trace, *runs_.comparison, slice) : std::nullopt) {
            selectRow(found->first);
            emit policyChosen(found->first, found->second);
        }
    });
    listPolicies();
}

QWidget* ComparisonPane::makeChoices() {
    policies_->setObjectName("compared");
    policies_->setAccessibleName(tr("Policies to compare"));
    policies_->setFrameShape(QFrame::NoFrame);
    policies_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    repeats_->setObjectName("repeats");
    repeats_->setAccessibleName(tr("Runs of each policy"));
    repeats_->setRange(1, 1000);
    repeats_->setValue(5);
    repeats_->setPrefix(tr("Runs of each: "));
    compare_->setObjectName("comparePolicies");
    const int width = repeats_->sizeHint().width();
    QWidget* choices = makePanel(makeColumn({compare_, repeats_, {framed(policies_), 1}}));
    choices->setFixedWidth(width);
    return choices;
}

QWidget* ComparisonPane::makeResults() {
    timeline_->setObjectName("policyTimelines");
    QSplitter* figures = makeSplitter("policyFigures", Qt::Horizontal, framed(table_), framed(plot_), 66);
    return makeSplitter("policyTimelines", Qt::Vertical, figures, framed(timeline_), 43);
}

void ComparisonPane::listPolicies() {
    std::vector<std::string> texts = catalogue_.textsOf(PolicyKind::Device);
    for (const std::string& text : dropped_) {
        addOnce(texts, text);
    }
    policies_->clear();
    for (const std::string& text : texts) {
        auto* item = new QListWidgetItem(toQt(text));
        item->setToolTip(literalHtml(item->text()));
        item->setCheckState(unticked_.contains(text) ? Qt::Unchecked : Qt::Checked);
        policies_->addItem(item);
    }
    setBusy(busy_);
}

RunRequest ComparisonPane::request() const {
    RunRequest request{.repeats = static_cast<std::size_t>(repeats_->value())};
    for (int row = 0; row < policies_->count(); ++row) {
        if (policies_->item(row)->checkState() == Qt::Checked) {
            request.policies.push_back(policies_->item(row)->text().toStdString());
        }
    }
    return request;
}

void ComparisonPane::setBusy(bool busy) {
    busy_ = busy;
    hint_->setText(
        busy ? tr("A run is under way. The status bar shows its progress.")
             : tr("Tick the policies, and press Compare.\nEach runs several times, in turn with the others."));
    compare_->setEnabled(!busy && !request().policies.empty());
}

void ComparisonPane::setRuns(const GraphRuns& runs) {
    runs_ = runs;
    views_->setCurrentIndex(runs.comparison ? 1 : 0);
    if (runs.comparison) {
        table_->setTable(tableOf(*runs.comparison));
        const PolicyRuns* best = runs.comparison->best();
        selectRow(best != nullptr ? best - runs.comparison->policies.data() : 0);
        plot_->setComparison(*runs.comparison);
        timeline_->setTrace(runs.trace);
        timeline_->change([](Scene& scene) { scene.showsArrows = false; });
    }
}

void ComparisonPane::selectRow(std::size_t row) {
    const QScopedValueRollback quiet(selecting_, true);
    table_->selectRow(static_cast<int>(row));
}

void ComparisonPane::dragEnterEvent(QDragEnterEvent* event) {
    const auto policy = ChosenPolicy::in(*event->mimeData());
    event->setAccepted(policy && policy->kind == PolicyKind::Device);
}

// It stays when the dock's parameters change, so that one policy can be compared with itself.
void ComparisonPane::dropEvent(QDropEvent* event) {
    unticked_.erase(dropped_.emplace_back(ChosenPolicy::in(*event->mimeData()).value().text));
    listPolicies();
}

} // namespace tutti
