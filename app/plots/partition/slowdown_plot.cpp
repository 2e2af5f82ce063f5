#include "plots/partition/slowdown_plot.h"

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
    const std::size_t kernels = std::min<std::size_t>(scenario.kernels.size(), 8);
    const double width = 0.8 / static_cast<double>(kernels);
    xAxis->setLabel(tr("Policy, with %1 scheduling").arg(nameOf(scenario.scheduling)));
    clearPlottables();
    std::vector<QCPBars*> bars;
    for (std::size_t kernel = 0; kernel < kernels; ++kernel) {
        bars.push_back(new QCPBars(xAxis, yAxis));
        bars.back()->setName(fontMetrics().elidedText(toQt(scenario.kernels[kernel].name), Qt::ElideRight, 130));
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
        for (std::size_t kernel = 0; kernel < kernels && outcome.assessment; ++kernel) {
            const double slowdown = outcome.assessment->kernels[kernel].slowdown;
            bars[kernel]->addData(place - 0.4 + width * (static_cast<double>(kernel) + 0.5), slowdown);
            highest_ = std::max(highest_, slowdown);
            readOut += toQt(fmt::format("\n{}: {:.2f}×", scenario.kernels[kernel].name, slowdown));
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
    for (int kernel = 0; kernel < plottableCount(); ++kernel) {
        plottable(kernel)->setPen(Qt::NoPen);
        plottable(kernel)->setBrush(colours().ofDevice(kernel));
    }
}

QString SlowdownPlot::readOut(QPointF position) const {
    return readOuts_.value(std::lround(xAxis->pixelToCoord(position.x())));
}

} // namespace tutti
