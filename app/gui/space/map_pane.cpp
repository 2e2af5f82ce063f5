#include "gui/space/map_pane.h"

#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "plots/qt_text.h"
#include "plots/space_map_plot.h"

namespace tutti {

MapPane::MapPane(SpaceAnalysis& analysis)
    : analysis_(analysis), x_(new ElidedComboBox), y_(new ElidedComboBox), views_(new QStackedWidget),
      plot_(new SpaceMapPlot) {
    auto* choices = new QHBoxLayout;
    for (const auto& [box, title] : {std::pair(x_, tr("Across")), {y_, tr("Up")}}) {
        box->setObjectName(box == x_ ? "across" : "up");
        box->setAccessibleName(title);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        connect(box, &QComboBox::activated, this, &MapPane::request);
        choices->addWidget(makeLabel(title));
        choices->addWidget(box, 1);
    }
    views_->addWidget(makePlaceholder(tr("There is nothing to map yet.")));
    views_->addWidget(plot_);
    fillWith(*this, makeColumn({choices, {views_, 1}}), {6, 6, 6, 6});

    connect(&analysis, &SpaceAnalysis::counted, this, &MapPane::offer);
    connect(&analysis, &SpaceAnalysis::mapped, this, [this](const SpaceMap& map) {
        views_->setCurrentIndex(map.counts.empty() ? 0 : 1);
        if (!map.counts.empty()) {
            plot_->setMap(map, x_->currentText(), y_->currentText());
        }
    });
}

/// The user's choices stand for as long as they exist. Otherwise the first two that vary are taken.
void MapPane::offer(const SpaceFacts& facts) {
    QStringList names;
    QStringList varying;
    for (const Space::Declaration& parameter : facts.parameters) {
        names.append(toQt(parameter.name));
        if (parameter.length != 1) {
            varying.append(names.last());
        }
    }
    for (QComboBox* box : {x_, y_}) {
        const QString chosen =
            names.contains(box->currentText()) ? box->currentText() : varying.value(0, names.value(0));
        varying.removeAll(chosen);
        box->clear();
        box->addItems(names);
        box->setCurrentText(chosen);
    }
    if (names.isEmpty()) {
        views_->setCurrentIndex(0);
    }
    request();
}

void MapPane::request() {
    if (isVisible() && x_->count() > 0) {
        analysis_.map(x_->currentIndex(), y_->currentIndex());
    }
}

void MapPane::showEvent(QShowEvent* /*event*/) {
    request();
}

} // namespace tutti
