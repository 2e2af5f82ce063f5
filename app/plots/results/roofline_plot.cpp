#include "plots/results/roofline_plot.h"

#include "core/lists.h"
#include "plots/qt_text.h"

#include <cmath>

namespace tutti {

RooflinePlot::RooflinePlot(const Picked& picked, QWidget* parent) : Plot(parent) {
    setAccessibleName(tr("Roofline"));
    showLegendBelow();
    roof_ = addNamedGraph({}, QCPGraph::lsLine);
    otherRoof_ = addNamedGraph({}, QCPGraph::lsLine);
    results_ = addNamedGraph(tr("results"), QCPGraph::lsNone);
    winner_ = addNamedGraph(tr("winner"), QCPGraph::lsNone);
    default_ = addNamedGraph(tr("default"), QCPGraph::lsNone);
    chosen_ = addGraph();
    setLogarithmic(xAxis, true);
    setLogarithmic(yAxis, true);
    onClick([this, picked](QPointF position) {
        if (const std::optional<Rank> rank = resultAt(position); rank && picked) {
            picked(*rank);
        }
    });
}

bool RooflinePlot::canShow(const ResultSet& set) {
    return set.experiment && set.experiment->roofline && set.experiment->roofline->bytes.amount > 0;
}

bool RooflinePlot::countsOperations() const {
    return roofline().flops.amount > 0 && roofline().peakRate();
}

QCPGraphData RooflinePlot::pointOf(Rank rank) const {
    const Row row = view_->ranking->rows[rank];
    const double nanoseconds = view_->set().times()[row] * 1e6;
    const double bytes = roofline().bytes.amount;
    if (!countsOperations()) {
        return {std::min(roofline().footprint, bytes) / 1e6, bytes / nanoseconds};
    }
    // A sweep that counted each variant's traffic has spread them out.
    const MetricColumn* counted = view_->set().metric("dram__bytes_sum");
    const double own = counted != nullptr && counted->values[row] > 0 ? counted->values[row] : bytes;
    return {roofline().flops.amount / own, roofline().flops.amount / nanoseconds};
}

void RooflinePlot::fill(QCPGraph* graph, std::span<const Rank> ranks) const {
    QVector<QCPGraphData> points;
    std::ranges::transform(ranks, std::back_inserter(points), [this](Rank rank) { return pointOf(rank); });
    points.removeIf([](const QCPGraphData& point) { return !(point.value > 0); });
    graph->data()->set(points);
}

void RooflinePlot::setView(const SharedView& view) {
    constexpr std::size_t mostPoints = 2500;
    const bool another = !view_ || view->ranking != view_->ranking;
    view_ = view;
    sample_ = sampleOf(view->ranking->scored(view->selection), mostPoints);
    const auto only = [](std::optional<Rank> rank) { return rank ? Selection{*rank} : Selection(); };
    fill(results_, sample_);
    fill(winner_, only(view->winner));
    fill(default_, only(view->baseline));
    chosen_->data()->clear();
    if (default_->data()->isEmpty()) {
        default_->removeFromLegend();
    } else {
        default_->addToLegend();
    }
    drawRoofs();
    refresh(another);
}

/// The solid roof is the one that holds for this kernel. The dashed one is the memory's, if the data fit a cache, and
/// otherwise the cache's.
void RooflinePlot::drawRoofs() {
    const Ceilings& ceilings = roofline().ceilings;
    const bool cold = view_->set().experiment->coldCaches().value_or(false);
    const double own = roofline().bandwidth(cold);
    const bool inCache = roofline().isInCache(cold);
    const double other = inCache ? ceilings.memoryBandwidth() : ceilings.cacheBandwidth();
    roof_->data()->clear();
    otherRoof_->data()->clear();
    const auto nameOfRoof = [](bool cache, double bandwidth) {
        return (cache ? tr("cache, %1 GB/s") : tr("memory, %1 GB/s")).arg(toQt(formatRate(bandwidth)));
    };
    const auto withResults = [this](QCPRange range, double QCPGraphData::*which) {
        for (const QCPGraph* graph : {results_, default_}) {
            std::for_each(graph->data()->constBegin(), graph->data()->constEnd(),
                          [&](const QCPGraphData& point) { range.expand(point.*which); });
        }
        return QCPRange(range.lower / 1.6, range.upper * 1.6);
    };
    if (countsOperations()) {
        const double peak = roofline().peakRate().value();
        across_ = withResults({peak / std::max(own, other) / 8, 4 * peak / std::min(own, other)}, &QCPGraphData::key);
        for (const auto& [graph, bandwidth] : {std::pair(roof_, own), {otherRoof_, other}}) {
            graph->setData({across_.lower / 1e3, peak / bandwidth, across_.upper * 1e3},
                           {across_.lower / 1e3 * bandwidth, peak, peak});
        }
        up_ = withResults({across_.lower * own * 1.6, peak}, &QCPGraphData::value);
        roof_->setName(tr("%1; %2 GFLOP/s").arg(nameOfRoof(inCache, own), toQt(formatRate(peak))));
        otherRoof_->setName(nameOfRoof(!inCache, other));
        xAxis->setLabel(tr("Operations for each byte (%1)").arg(toQt(roofline().type)));
        yAxis->setLabel(tr("GFLOP/s"));
        return;
    }
    const auto megabytes = [](std::uint64_t bytes) { return static_cast<double>(bytes) / 1e6; };
    across_ =
        withResults({megabytes(ceilings.bandwidths.begin()->first), megabytes(ceilings.bandwidths.rbegin()->first)},
                    &QCPGraphData::key);
    QCPGraph* warm = cold ? otherRoof_ : roof_;
    QCPGraph* memory = cold ? roof_ : otherRoof_;
    warm->addData(across_.lower, ceilings.bandwidthFor(0));
    for (const auto& entry : ceilings.bandwidths) {
        warm->addData(megabytes(entry.first), ceilings.bandwidthFor(static_cast<double>(entry.first)));
    }
    warm->addData(across_.upper, ceilings.memoryBandwidth());
    memory->setData({across_.lower, across_.upper}, QVector<double>(2, ceilings.memoryBandwidth()));
    warm->setName(tr("with warm caches"));
    memory->setName(nameOfRoof(false, ceilings.memoryBandwidth()));
    up_ = withResults({ceilings.memoryBandwidth() / 2, ceilings.bandwidthFor(0)}, &QCPGraphData::value);
    xAxis->setLabel(tr("Size of the data (MB)"));
    yAxis->setLabel(tr("GB/s"));
}

void RooflinePlot::setPicked(std::optional<Rank> rank) {
    fill(chosen_, rank && view_ ? Selection{*rank} : Selection());
    refresh();
}

void RooflinePlot::fitAxes() {
    xAxis->setRange(across_);
    yAxis->setRange(up_);
}

void RooflinePlot::restyle() {
    roof_->setPen(QPen(colours().text, 2));
    otherRoof_->setPen(QPen(colours().muted, 1.2, Qt::DashLine));
    results_->setPen(Qt::NoPen);
    results_->setScatterStyle(
        {QCPScatterStyle::ssCircle, QPen(Qt::NoPen), translucent(colours().measurement, 0.45F), 6});
    winner_->setScatterStyle({QCPScatterStyle::ssCircle, QPen(colours().background, 1), colours().best, 10});
    default_->setScatterStyle({QCPScatterStyle::ssDiamond, QPen(colours().text, 1.5), Qt::NoBrush, 11});
    chosen_->setScatterStyle({QCPScatterStyle::ssCircle, QPen(colours().of(Status::WrongResult), 2), Qt::NoBrush, 15});
}

QPointF RooflinePlot::positionOf(Rank rank) const {
    const QCPGraphData point = pointOf(rank);
    return {xAxis->coordToPixel(point.key), yAxis->coordToPixel(point.value)};
}

std::optional<Rank> RooflinePlot::resultAt(QPointF position) const {
    const auto gap = [&](Rank rank) { return QLineF(position, positionOf(rank)).length(); };
    const auto nearest = std::ranges::min_element(sample_, {}, gap);
    return nearest != sample_.end() && gap(*nearest) < 8 ? std::optional(*nearest) : std::nullopt;
}

QString RooflinePlot::readOut(QPointF position) const {
    const std::optional<Rank> rank = resultAt(position);
    const std::optional<ShareOfLimit> limit =
        rank ? view_->set().shareOfLimit(view_->ranking->rows[*rank]) : std::nullopt;
    return limit ? toQt(limit->brief() + '\n' + view_->describe(*rank)) : QString();
}

} // namespace tutti
