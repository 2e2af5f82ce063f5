#include "plots/samples_plot.h"

#include "plots/qt_text.h"

namespace tutti {

SamplesPlot::SamplesPlot(QWidget* parent)
    : Plot(parent), lower_(addGraph()), upper_(addGraph()), median_(addGraph()), points_(addGraph()),
      throttled_(addGraph()) {
    setAccessibleName(tr("Samples plot"));
    makeCounting(xAxis);
    yAxis->ticker()->setTickCount(4);
    upper_->setChannelFillGraph(lower_);
    points_->setLineStyle(QCPGraph::lsNone);
    throttled_->setLineStyle(QCPGraph::lsNone);
    setSamples({});
}

void SamplesPlot::setSamples(std::vector<Nanoseconds> samples, const std::vector<std::size_t>& throttled) {
    xAxis->setLabel(throttled.empty() ? tr("Sample (with the median and quartiles)")
                                      : tr("Sample (ringed if throttled)"));
    samples_ = std::move(samples);
    const Timing timing = Timing::of(samples_);
    const TimeUnit unit(timing.median);
    yAxis->setLabel(tr("Time (%1)").arg(unit.name));
    points_->data()->clear();
    for (const Nanoseconds sample : samples_) {
        points_->addData(points_->dataCount() + 1, unit.of(sample));
    }
    throttled_->data()->clear();
    for (const std::size_t index : throttled) {
        if (index < samples_.size()) {
            throttled_->addData(static_cast<double>(index + 1), unit.of(samples_[index]));
        }
    }
    const QVector<double> ends{0, static_cast<double>(samples_.size() + 1)};
    lower_->setData(ends, QVector<double>(2, unit.of(timing.lowerQuartile)));
    upper_->setData(ends, QVector<double>(2, unit.of(timing.upperQuartile)));
    median_->setData(ends, QVector<double>(2, unit.of(timing.median)));
    resetZoom();
}

void SamplesPlot::fitAxes() {
    bool found = false;
    const QCPRange times = points_->getValueRange(found);
    const double margin = std::max(0.15 * times.size(), 0.002 * times.upper);
    xAxis->setRange(0.3, static_cast<double>(samples_.size()) + 0.7);
    yAxis->setRange(found ? QCPRange(std::max(0.0, times.lower - margin), times.upper + margin) : QCPRange(0, 1));
}

void SamplesPlot::restyle() {
    lower_->setPen(Qt::NoPen);
    upper_->setPen(Qt::NoPen);
    upper_->setBrush(translucent(colours().best, 0.15F));
    median_->setPen(QPen(colours().best, 1.5));
    points_->setScatterStyle({QCPScatterStyle::ssCircle, QColor(Qt::transparent), colours().measurement, 6});
    throttled_->setScatterStyle(
        {QCPScatterStyle::ssCircle, QPen(colours().of(Status::RuntimeError), 1.5), Qt::NoBrush, 11});
}

QString SamplesPlot::readOut(QPointF position) const {
    const double number = std::round(xAxis->pixelToCoord(position.x()));
    if (!axisRect()->rect().contains(position.toPoint()) || number < 1 ||
        number > static_cast<double>(samples_.size())) {
        return {};
    }
    return tr("Sample %1: %2").arg(number).arg(toQt(formatDuration(samples_[static_cast<std::size_t>(number) - 1])));
}

} // namespace tutti
