#include "plots/distribution_plot.h"

#include <algorithm>
#include <cmath>

namespace tutti {

DistributionPlot::DistributionPlot(std::span<const Result> results, const Summary& summary, QWidget* parent)
    : Plot(parent), unit_(summary.best->timing.median), bins_(addGraph()), winner_(addGraph()), baseline_(addGraph()) {
    xAxis->setLabel(tr("Time (%1)").arg(unit_.name));
    yAxis->setLabel(tr("Configurations"));
    makeLogarithmic(xAxis);
    makeCounting(yAxis);
    showLegendBelow();

    const double fastest = unit_.of(summary.best->timing.median);
    const double slowest =
        unit_.of(std::ranges::max(results, {}, [](const Result& r) { return r.timing.median; }).timing.median);
    const int binCount = std::clamp(static_cast<int>(2 * std::sqrt(summary.counts[Status::Ok])), 1, 60);
    const double binWidth = std::log(slowest * 1.01 / fastest) / binCount;
    for (int edge = 0; edge <= binCount; ++edge) {
        edges_.append(fastest * std::exp(edge * binWidth));
    }
    counts_.resize(edges_.size());
    for (const Result& result : results) {
        if (result.ok()) {
            ++counts_[static_cast<int>(std::log(unit_.of(result.timing.median) / fastest) / binWidth)];
        }
    }
    bins_->setLineStyle(QCPGraph::lsStepLeft);
    bins_->setData(edges_, counts_, true);

    const auto mark = [this](QCPGraph* graph, const QString& name, const Result& result) {
        graph->setName(name);
        graph->setLineStyle(QCPGraph::lsImpulse);
        graph->addData(unit_.of(result.timing.median), 1.1 * std::ranges::max(counts_));
        graph->addToLegend();
    };
    mark(winner_, tr("winner"), *summary.best);
    if (summary.speedUp()) {
        mark(baseline_, tr("default"), *summary.baseline);
    }
    refresh();
}

void DistributionPlot::fitAxes() {
    const double margin = std::pow(std::max(1.2, edges_.back() / edges_.front()), 0.04);
    xAxis->setRange(edges_.front() / margin, edges_.back() * margin);
    yAxis->setRange(0, 1.1 * std::ranges::max(counts_));
}

void DistributionPlot::restyle() {
    QColor fill = colours().measurement;
    fill.setAlphaF(0.45F);
    bins_->setPen(QPen(colours().measurement));
    bins_->setBrush(fill);
    winner_->setPen(QPen(colours().best, 2.5));
    baseline_->setPen(QPen(colours().text, 1.5, Qt::DashLine));
}

QString DistributionPlot::readOut(QPointF position) const {
    const auto bin = std::ranges::upper_bound(edges_, xAxis->pixelToCoord(position.x())) - edges_.begin() - 1;
    if (bin < 0 || bin + 1 >= edges_.size()) {
        return {};
    }
    return tr("%1 from %2 to %3 %4")
        .arg(counts_[bin])
        .arg(edges_[bin], 0, 'g', 3)
        .arg(edges_[bin + 1], 0, 'g', 3)
        .arg(unit_.name);
}

} // namespace tutti
