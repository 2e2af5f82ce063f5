#include "plots/makespan_plot.h"

#include "core/text.h"
#include "plots/qt_text.h"

namespace tutti {

MakespanPlot::MakespanPlot(QWidget* parent)
    : Plot(parent), medians_(new QCPBars(yAxis, xAxis)), best_(new QCPBars(yAxis, xAxis)),
      runs_(addGraph(yAxis, xAxis)), bound_(addGraph(yAxis, xAxis)) {
    setAccessibleName(tr("Makespans"));
    yAxis->setLabel(tr("Policy"));
    yAxis->setRangeReversed(true);
    runs_->setLineStyle(QCPGraph::lsNone);
    runs_->setName(tr("One run"));
    runs_->addToLegend();
    bound_->setName(tr("Critical path"));
    bound_->addToLegend();
    showLegendBelow();
}

void MakespanPlot::setComparison(const GraphComparison& comparison) {
    Nanoseconds longest(1);
    for (const PolicyRuns& runs : comparison.policies) {
        longest = std::max(longest, runs.most());
    }
    const TimeUnit unit(longest);
    longest_ = unit.of(longest);
    xAxis->setLabel(tr("Median makespan (%1)").arg(unit.name));
    const auto names = QSharedPointer<QCPAxisTickerText>::create();
    readOuts_.clear();
    medians_->data()->clear();
    best_->data()->clear();
    runs_->data()->clear();
    for (const PolicyRuns& runs : comparison.policies) {
        const auto row = static_cast<double>(readOuts_.size());
        names->addTick(row, fontMetrics().elidedText(toQt(runs.policy), Qt::ElideRight, 150));
        if (!runs.shown.succeeded()) {
            readOuts_.append(toQt(runs.policy + ": " + runs.shown.verdict()));
            continue;
        }
        QCPBars* bars = &runs == comparison.best() ? best_ : medians_;
        bars->addData(row, unit.of(runs.shown.makespan));
        std::ranges::for_each(runs.makespans, [&](Nanoseconds time) { runs_->addData(row, unit.of(time)); });
        readOuts_.append(tr("%1: %2, and from %3 to %4 in %5")
                             .arg(toQt(runs.policy), toQt(formatDuration(runs.shown.makespan)),
                                  toQt(formatDuration(runs.least())), toQt(formatDuration(runs.most())),
                                  toQt(counted(runs.makespans.size(), "run"))));
    }
    const double bound = unit.of(comparison.criticalPath);
    bound_->setName(tr("Critical path, %1").arg(toQt(formatDuration(comparison.criticalPath))));
    bound_->setData({-1.0, static_cast<double>(readOuts_.size())}, {bound, bound});
    yAxis->setTicker(names);
    resetZoom();
}

void MakespanPlot::fitAxes() {
    xAxis->setRange(0, 1.05 * longest_);
    yAxis->setRange(-0.6, static_cast<double>(readOuts_.size()) - 0.4);
}

void MakespanPlot::restyle() {
    for (const auto& [bars, fill] : {std::pair(medians_, colours().measurement), {best_, colours().best}}) {
        bars->setPen(Qt::NoPen);
        bars->setBrush(translucent(fill, 0.55F));
        bars->setWidth(0.66);
    }
    runs_->setScatterStyle({QCPScatterStyle::ssDisc, colours().text, 4});
    bound_->setPen(QPen(colours().critical, 1.5, Qt::DashLine));
}

QString MakespanPlot::readOut(QPointF position) const {
    return readOuts_.value(std::lround(yAxis->pixelToCoord(position.y())));
}

} // namespace tutti
