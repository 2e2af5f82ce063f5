#include "gui/tune/replay_pane.h"

#include "gui/plugins/policy_box.h"
#include "gui/results/choices.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/splitters.h"
#include "gui/widgets/theme.h"
#include "plots/results/search_path_plot.h"
#include "plots/results/strategies_plot.h"

#include <QtWidgets>

namespace tutti {

ReplayPane::ReplayPane(ResultLibrary& library, const PolicyCatalogue& catalogue)
    : StudyPane(library), strategy_(new PolicyBox(catalogue, PolicyKind::Strategy, tr("last sweep"))),
      seed_(new QSpinBox), across_(new ColumnBox("replayAcross")), up_(new ColumnBox("replayUp")),
      map_(new SearchPathPlot), curve_(new StrategiesPlot), play_(new QPushButton),
      slider_(new QSlider(Qt::Horizontal)), caption_(new ElidedLabel) {
    strategy_->setObjectName("replayedStrategy");
    seed_->setRange(0, 999'999);
    seed_->setKeyboardTracking(false);
    auto* choices = new QHBoxLayout;
    addLabelled(*choices, tr("&Search"), strategy_);
    addLabelled(*choices, tr("See&d"), seed_);
    arrange(choices, makeBody());

    connect(strategy_, &QComboBox::activated, this, [this] { setStrategy(strategy_->chosen().text); });
    connect(seed_, &QSpinBox::valueChanged, this, &ReplayPane::restart);
    connect(across_, &QComboBox::activated, this, &ReplayPane::drawMap);
    connect(up_, &QComboBox::activated, this, &ReplayPane::drawMap);
    connect(slider_, &QSlider::valueChanged, this, &ReplayPane::showMoment);
    connect(play_, &QPushButton::clicked, this, [this] { setPlaying(!player_.isActive()); });
    player_.setInterval(150);
    connect(&player_, &QTimer::timeout, this, [this] {
        slider_->setValue(slider_->value() + 1 + slider_->maximum() / 300);
        if (slider_->value() == slider_->maximum()) {
            setPlaying(false);
        }
    });
    setPlaying(false);
}

QWidget* ReplayPane::makeBody() {
    auto* axes = new QHBoxLayout;
    addLabelled(*axes, tr("&Across"), across_, 1);
    addLabelled(*axes, tr("&Up"), up_, 1);
    QWidget* left = makePanel(makeColumn({axes, {map_, 1}}), {6, 6, 6, 0});
    QSplitter* both = makeSplitter("replayPlots", Qt::Horizontal, framed(left), framed(curve_), 68);

    play_->setObjectName("play");
    slider_->setObjectName("moment");
    slider_->setAccessibleName(tr("Configurations measured"));
    caption_->setObjectName("replayCaption");
    auto* layout = new QGridLayout;
    layout->addWidget(both, 0, 0, 1, 2);
    layout->addWidget(play_, 1, 0);
    layout->addWidget(slider_, 1, 1);
    layout->addWidget(caption_, 2, 0, 1, 2);
    layout->setRowStretch(0, 1);
    layout->setColumnStretch(1, 1);
    return makePanel(layout);
}

void ReplayPane::setStrategy(const std::string& strategy) {
    strategy_->setPolicy(strategy);
    strategyChosen_ = !strategy.empty();
    restart();
}

void ReplayPane::start(const Study& study) {
    if (!strategyChosen_) {
        strategy_->setPolicy(study.set->lastSweep ? "" : "pro");
    }
    const std::string strategy = strategy_->chosen().text;
    setRecordedOnly(strategy.empty());
    seed_->setEnabled(!strategy.empty());
    progress().start(
        tr("Replaying"),
        [study, strategy, seed = seed_->value()](const std::stop_token& stop, const auto&) {
            ReplayRequest request = study.request(stop);
            request.seed = seed;
            StrategyRuns runs = strategy.empty() ? StrategyRuns{study.set->strategy, {study.set->lastSweep.value()}}
                                                 : compareStrategies(*study.set, request, {strategy}).front();
            return std::pair(std::make_shared<const ResultView>(study.set, request.goal), std::move(runs));
        },
        [this](auto found) {
            view_ = found.first;
            path_ = found.second.runs.front();
            curve_->setRuns(view_->set(), view_->goal(), {&found.second, 1}, Spending::Evaluations);
            across_->offer(*view_->ranking);
            up_->offer(*view_->ranking);
            drawMap();
        });
}

void ReplayPane::drawMap() {
    map_->setVisible(!view_->ranking->columns.empty());
    if (map_->isHidden()) {
        caption_->setText(tr("Nothing varies in these results."));
        return;
    }
    mapping_.start(
        [view = view_, across = across_->column(), up = up_->column()](const std::stop_token&) {
            const auto [x, y] = across && up ? std::pair(*across, *up) : view->leadingColumns();
            return ResultMapPlot::Map::of(view, x, y, ResultMapPlot::Measure::Best);
        },
        [this](ResultMapPlot::Map map) {
            const bool another = map.view != map_->map().view;
            across_->setColumn(map.across);
            up_->setColumn(map.up);
            map_->setPath(std::move(map), path_);
            slider_->setRange(1, static_cast<int>(path_.rows.size()));
            if (another) {
                slider_->setValue(slider_->maximum());
            }
            showMoment();
        },
        [this](const Error& error) { emit failed(error); });
}

void ReplayPane::showMoment() {
    map_->setMoment(slider_->value());
    curve_->setCursorAt(slider_->value());
    caption_->setText(map_->caption());
}

void ReplayPane::setPlaying(bool playing) {
    if (playing) {
        player_.start();
    } else {
        player_.stop();
    }
    play_->setText(playing ? tr("Pause") : tr("Play"));
    play_->setIcon(themedIcon(playing ? "pause" : "run"));
    if (playing && slider_->value() == slider_->maximum()) {
        slider_->setValue(1);
    }
}

void ReplayPane::hideEvent(QHideEvent* /*event*/) {
    setPlaying(false);
}

} // namespace tutti
