#include "gui/tune/strategies_pane.h"

#include "core/lists.h"
#include "gui/results/choices.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/table_view.h"
#include "plots/qt_text.h"
#include "plots/results/strategies_plot.h"

#include <QtWidgets>

namespace tutti {

StrategiesPane::StrategiesPane(ResultLibrary& library, const PolicyCatalogue& catalogue)
    : StudyPane(library), catalogue_(catalogue), seeds_(new QSpinBox), spending_(new QComboBox),
      plot_(new StrategiesPlot), table_(new TableView("scores", tr("Scores"))) {
    QPushButton* strategies = makeButton("comparedStrategies", tr("&Strategies"));
    strategies->setMenu(new QMenu(strategies));
    seeds_->setObjectName("seeds");
    seeds_->setRange(1, 1000);
    seeds_->setValue(20);
    seeds_->setKeyboardTracking(false);
    spending_->setObjectName("spending");
    spending_->addItems({tr("evaluations"), tr("time")});
    QHBoxLayout* choices = makeRow({strategies});
    addLabelled(*choices, tr("B&y"), spending_);
    addLabelled(*choices, tr("See&ds"), seeds_);

    QLabel* legend = makeLabel(
        tr("Lines are medians over the seeds, and bands hold the middle half. Scores are means."), TextStyle::Muted);
    arrange(choices, makePanel(makeColumn({{framed(plot_), 3}, legend, {framed(table_), 1}})));

    connect(strategies->menu(), &QMenu::aboutToShow, this, [this, strategies] { listStrategies(*strategies->menu()); });
    connect(seeds_, &QSpinBox::valueChanged, this, &StrategiesPane::restart);
    connect(spending_, &QComboBox::activated, this, &StrategiesPane::showRuns);
}

void StrategiesPane::add(const std::string& strategy) {
    addOnce(chosen_, strategy);
    restart();
}

void StrategiesPane::listStrategies(QMenu& menu) {
    menu.clear();
    std::vector<std::string> texts = chosen_;
    for (const std::string& text : catalogue_.textsOf(PolicyKind::Strategy)) {
        addOnce(texts, text);
    }
    for (const std::string& text : texts) {
        QAction* action = menu.addAction(toQt(text).replace('&', "&&"), this, [this, text] {
            if (std::erase(chosen_, text) == 0) {
                chosen_.push_back(text);
            }
            restart();
        });
        action->setCheckable(true);
        action->setChecked(contains(chosen_, text));
        action->setEnabled(chosen_ != std::vector{text});
    }
}

void StrategiesPane::start(const Study& study) {
    progress().start(
        tr("Replaying"),
        [study, chosen = chosen_, seeds = static_cast<std::size_t>(seeds_->value())](const std::stop_token& stop,
                                                                                     const auto& tell) {
            ReplayRequest request = study.request(stop);
            request.repeats = seeds;
            request.runEnded = [&, ended = 0.0]() mutable {
                tell(++ended / static_cast<double>(seeds * chosen.size()));
            };
            return compareStrategies(*study.set, request, chosen);
        },
        [this, set = study.set](std::vector<StrategyRuns> runs) {
            set_ = set;
            runs_ = std::move(runs);
            showRuns();
        });
}

void StrategiesPane::showRuns() {
    if (set_) {
        const Goal goal = set_->applicable(set_->goal);
        plot_->setRuns(*set_, goal, runs_, static_cast<Spending>(spending_->currentIndex()));
        table_->setTable(scoreTable(*set_, goal, runs_));
    }
}

} // namespace tutti
