#include "plots/partition/slowdown_plot.h"

#include "plots/partition/kernel_groups.h"
#include "plots/qt_text.h"

#include <fmt/format.h>

namespace tutti {

SlowdownPlot::SlowdownPlot(QWidget* parent) : Plot(parent) {
    setAccessibleName(tr("Slowdowns"));
    yAxis->setLabel(tr("Slowdown (× alone)"));
    xAxis->grid()->setVisible(false);
    showLegendBelow();
}

void SlowdownPlot::setOutcomes(const partition::Scenario& scenario, const std::vector<PolicyOutcome>& outcomes) {
    const KernelGroups groups = KernelGroups::of(scenario);
    const double width = 0.8 / static_cast<double>(groups.names.size());
    yAxis->setLabel(groups.areShared() ? tr("Worst slowdown (×)") : tr("Slowdown (× alone)"));
    xAxis->setLabel(tr("Policy, with %1 scheduling").arg(nameOf(scenario.scheduling)));
    clearPlottables();
    std::vector<QCPBars*> bars;
    for (const std::string& name : groups.names) {
        bars.push_back(new QCPBars(xAxis, yAxis));
        bars.back()->setName(fontMetrics().elidedText(toQt(name), Qt::ElideRight, 150));
        bars.back()->setWidth(0.9 * width);
        bars.back()->addToLegend();
    }
    const auto names = QSharedPointer<QCPAxisTickerText>::create();
    readOuts_.clear();
    highest_ = 1;
    for (const PolicyOutcome& outcome : outcomes) {
        if (outcome.scheduling != scenario.scheduling) {
            continue;
        }
        const auto place = static_cast<double>(readOuts_.size());
        names->addTick(place, toQt(policyNameIn(outcome.policy)) + (outcome.assessment ? "" : tr("\n(does not run)")));
        QString& readOut =
            readOuts_.emplaceBack(toQt(outcome.policy + (outcome.assessment ? "" : ": " + outcome.problem)));
        std::vector<double> worst(outcome.assessment ? bars.size() : 0);
        for (std::size_t kernel = 0; kernel < scenario.kernels.size() && outcome.assessment; ++kernel) {
            double& own = worst[groups.byKernel[kernel]];
            own = std::max(own, outcome.assessment->kernels[kernel].slowdown);
        }
        for (std::size_t group = 0; group < worst.size(); ++group) {
            bars[group]->addData(place - 0.4 + width * (static_cast<double>(group) + 0.5), worst[group]);
            highest_ = std::max(highest_, worst[group]);
            readOut += toQt(fmt::format("\n{}: {:.2f}×", groups.names[group], worst[group]));
        }
    }
    xAxis->setTicker(names);
    restyle();
    resetZoom();
}

void SlowdownPlot::fitAxes() {
    xAxis->setRange(-0.6, static_cast<double>(readOuts_.size()) - 0.4);
    yAxis->setRange(0, 1.08 * highest_);
}

void SlowdownPlot::restyle() {
    for (int group = 0; group < plottableCount(); ++group) {
        plottable(group)->setPen(Qt::NoPen);
        plottable(group)->setBrush(colours().ofDevice(group));
    }
}

QString SlowdownPlot::readOut(QPointF position) const {
    return readOuts_.value(std::lround(xAxis->pixelToCoord(position.x())));
}

} // namespace tutti
