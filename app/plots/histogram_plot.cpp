#include "plots/histogram_plot.h"

namespace tutti {

HistogramPlot::HistogramPlot(QWidget* parent) : Plot(parent), bins_(addGraph()) {
    setAccessibleName(tr("Histogram of durations"));
    yAxis->setLabel(tr("Runs"));
    setLogarithmic(xAxis, true);
    makeCounting(yAxis);
    bins_->setLineStyle(QCPGraph::lsStepLeft);
}

void HistogramPlot::setStatistics(const trace::NameStatistics& statistics) {
    unit_ = TimeUnit(Nanoseconds(statistics.median));
    xAxis->setLabel(tr("Duration (%1)").arg(unit_.name));
    edges_.clear();
    counts_.clear();
    for (std::size_t bin = 0; bin <= statistics.histogram.size(); ++bin) {
        edges_.append(statistics.edge(bin) / unit_.nanoseconds);
        counts_.append(bin < statistics.histogram.size() ? static_cast<double>(statistics.histogram[bin]) : 0);
    }
    bins_->setData(QList{edges_[0]} + edges_, QList{0.0} + counts_, true);
    resetZoom();
}

void HistogramPlot::fitAxes() {
    const double margin = std::max(1.01, std::pow(edges_.back() / edges_.front(), 0.04));
    xAxis->setRange(edges_.front() / margin, edges_.back() * margin);
    yAxis->setRange(0, 1.1 * std::max(1.0, std::ranges::max(counts_)));
}

void HistogramPlot::restyle() {
    bins_->setPen(QPen(colours().measurement));
    bins_->setBrush(translucent(colours().measurement, 0.45F));
}

QString HistogramPlot::readOut(QPointF position) const {
    const auto bin = std::ranges::upper_bound(edges_, xAxis->pixelToCoord(position.x())) - edges_.begin() - 1;
    if (bin < 0 || bin + 1 >= edges_.size()) {
        return {};
    }
    return tr("%1 from %2 to %3 %4")
        .arg(counts_[bin])
        .arg(edges_[bin], 0, 'g', 4)
        .arg(edges_[bin + 1], 0, 'g', 4)
        .arg(unit_.name);
}

} // namespace tutti
