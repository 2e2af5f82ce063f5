#include "plots/results/pareto_plot.h"

#include "core/lists.h"
#include "plots/qt_text.h"
#include "store/analysis/pareto.h"
#include "store/analysis/tables.h"

#include <cmath>

namespace tutti {

ParetoPlot::Front ParetoPlot::Front::of(const SharedView& view, std::vector<Objective> others) {
    Selection ranks = paretoFront(*view->ranking, view->selection, others);
    return {view, std::move(others), std::move(ranks)};
}

ParetoPlot::ParetoPlot(const Picked& picked, QWidget* parent) : Plot(parent) {
    setAccessibleName(tr("Pareto front"));
    showLegendBelow();
    beaten_ = addNamedGraph(tr("results"), QCPGraph::lsNone);
    unbeaten_ = addNamedGraph(tr("front"), QCPGraph::lsNone);
    baseline_ = addNamedGraph(tr("default"), QCPGraph::lsNone);
    chosen_ = addGraph();
    onClick([this, picked](QPointF position) {
        if (const std::optional<Rank> rank = resultAt(position); rank && picked) {
            picked(*rank);
        }
    });
}

QCPGraphData ParetoPlot::pointOf(Rank rank) const {
    const Ranking& ranking = *front_.view->ranking;
    return rank < ranking.values.size()
               ? QCPGraphData(x_.of((*across_)[ranking.rows[rank]]), y_.of(ranking.values[rank]))
               : QCPGraphData(NAN, NAN);
}

void ParetoPlot::fill(QCPGraph* graph, std::span<const Rank> ranks) const {
    QVector<QCPGraphData> points;
    std::ranges::transform(ranks, std::back_inserter(points), [this](Rank rank) { return pointOf(rank); });
    points.removeIf([](const QCPGraphData& point) { return std::isnan(point.key); });
    graph->data()->set(points);
}

void ParetoPlot::setFront(Front front) {
    constexpr std::size_t mostPoints = 2500;
    const bool another = !front_.view || front.view->ranking != front_.view->ranking || front.others != front_.others;
    front_ = std::move(front);
    const ResultView& view = *front_.view;
    const Objective& other = front_.others.front();
    across_ = &view.set().metric(other.column)->values;
    sample_ = sampleOf(view.ranking->scored(view.selection), mostPoints);
    const Selection edge = sampleOf(front_.ranks, mostPoints);
    const Selection baseline = view.baseline ? Selection{*view.baseline} : Selection();
    sample_.insert(sample_.begin(), edge.begin(), edge.end());
    append(sample_, baseline);

    x_ = y_ = {};
    std::erase_if(sample_, [this](Rank rank) { return std::isnan(pointOf(rank).key); });
    const auto axisOf = [this](const std::string& column, double QCPGraphData::*which) {
        if (sample_.empty()) {
            return MetricAxis(column, 1, 1);
        }
        const std::vector<double> values = listOf(sample_, [&](Rank rank) { return pointOf(rank).*which; });
        return MetricAxis(column, std::ranges::min(values), std::ranges::max(values));
    };
    x_ = axisOf(other.column, &QCPGraphData::key);
    y_ = axisOf(view.ranking->objective.column, &QCPGraphData::value);
    xAxis->setLabel(x_.title);
    yAxis->setLabel(y_.title);
    setLogarithmic(xAxis, x_.logarithmic);
    setLogarithmic(yAxis, y_.logarithmic);
    fill(beaten_, sample_);
    fill(unbeaten_, edge);
    fill(baseline_, baseline);
    chosen_->data()->clear();
    beaten_->setName(view.ranking->scored(view.selection).size() > mostPoints ? tr("a sample") : tr("results"));
    unbeaten_->setLineStyle(front_.others.size() > 1 ? QCPGraph::lsNone
                            : other.highest          ? QCPGraph::lsStepRight
                                                     : QCPGraph::lsStepLeft);
    if (baseline_->data()->isEmpty()) {
        baseline_->removeFromLegend();
    } else {
        baseline_->addToLegend();
    }
    refresh(another);
}

void ParetoPlot::setPicked(std::optional<Rank> rank) {
    fill(chosen_, rank && front_.view ? Selection{*rank} : Selection());
    refresh();
}

void ParetoPlot::fitAxes() {
    xAxis->setRange(x_.range());
    yAxis->setRange(y_.range());
}

void ParetoPlot::restyle() {
    beaten_->setPen(Qt::NoPen);
    beaten_->setScatterStyle(
        {QCPScatterStyle::ssCircle, QPen(Qt::NoPen), translucent(colours().measurement, 0.4F), 4.5});
    unbeaten_->setPen(QPen(colours().best, 1.5));
    unbeaten_->setScatterStyle({QCPScatterStyle::ssCircle, QPen(colours().background, 1), colours().best, 9});
    baseline_->setScatterStyle({QCPScatterStyle::ssDiamond, QPen(colours().text, 1.5), Qt::NoBrush, 10});
    chosen_->setScatterStyle({QCPScatterStyle::ssCircle, QPen(colours().of(Status::WrongResult), 2), Qt::NoBrush, 15});
}

QPointF ParetoPlot::positionOf(Rank rank) const {
    const QCPGraphData point = pointOf(rank);
    return {xAxis->coordToPixel(point.key), yAxis->coordToPixel(point.value)};
}

std::optional<Rank> ParetoPlot::resultAt(QPointF position) const {
    std::optional<Rank> nearest;
    double least = 8;
    for (const Rank rank : sample_) { // The front's points are drawn larger.
        const double gap =
            QLineF(position, positionOf(rank)).length() - (std::ranges::binary_search(front_.ranks, rank) ? 3 : 0);
        if (gap < least) {
            least = gap;
            nearest = rank;
        }
    }
    return nearest;
}

QString ParetoPlot::readOut(QPointF position) const {
    const std::optional<Rank> rank = resultAt(position);
    if (!rank) {
        return {};
    }
    const ResultView& view = *front_.view;
    Goal goal{front_.others};
    goal.objectives.push_back(view.ranking->objective);
    const Row row = view.ranking->rows[*rank];
    return toQt(describeResult(view.set(), row, goal) + '\n' + describeConfiguration(view.set(), row));
}

} // namespace tutti
