#include "plots/results/strategies_plot.h"

#include "plots/qt_text.h"

#include <cmath>

namespace tutti {

StrategiesPlot::StrategiesPlot(QWidget* parent) : Plot(parent) {
    setAccessibleName(tr("Convergence of strategies"));
    showLegendBelow();
    addDrawing([this](QCPPainter& painter) {
        if (cursor_) {
            painter.setPen(QPen(colours().text, 1));
            painter.drawLine(QLineF(xAxis->coordToPixel(*cursor_), axisRect()->top(), xAxis->coordToPixel(*cursor_),
                                    axisRect()->bottom()));
        }
    });
}

void StrategiesPlot::setRuns(const ResultSet& set, const Goal& goal, std::span<const StrategyRuns> strategies,
                             Spending effort) {
    column_ = goal.objectives.front().column;
    const std::optional<Row> winner = set.best(goal);
    const double optimum = winner ? set.metric(column_)->values[*winner] : 1;
    // The first few results can be far worse than all the rest, so they may lie off the plot.
    std::vector<double> ends{optimum};
    curves_.clear();
    longest_ = 0;
    for (const auto& [strategy, runs] : strategies) {
        Convergence& curve = curves_.emplace_back(convergenceOf(set, goal, runs, effort));
        curve.strategy = strategy;
        longest_ = std::max(longest_, curve.effort.empty() ? 1 : curve.effort.back());
        std::copy_if(curve.worseQuartile.begin() + std::ssize(curve.effort) / 25, curve.worseQuartile.end(),
                     std::back_inserter(ends), [](double value) { return !std::isnan(value); });
    }
    axis_ = MetricAxis(column_, std::ranges::min(ends), std::ranges::max(ends));
    xAxis->setLabel(toQt(effortTitle(set, effort)));
    if (effort == Spending::Evaluations) {
        makeCounting(xAxis);
    } else {
        setLogarithmic(xAxis, false);
    }
    yAxis->setLabel(tr("%1, best so far").arg(axis_.title));
    setLogarithmic(yAxis, axis_.logarithmic);

    // Three graphs for each curve, and then the optimum's.
    clearGraphs();
    for (const Convergence& curve : curves_) {
        for (const std::vector<double>* values : {&curve.betterQuartile, &curve.worseQuartile, &curve.median}) {
            QCPGraph* line =
                values == &curve.median ? addNamedGraph(toQt(curve.strategy), QCPGraph::lsStepLeft) : addGraph();
            line->setLineStyle(QCPGraph::lsStepLeft);
            for (std::size_t i = 0; i < values->size(); ++i) {
                if (!std::isnan((*values)[i])) {
                    line->addData(curve.effort[i], axis_.of((*values)[i]));
                }
            }
        }
        graph(graphCount() - 3)->setChannelFillGraph(graph(graphCount() - 2));
    }
    addNamedGraph(tr("best recorded"), QCPGraph::lsLine)
        ->addData({0, longest_}, QVector<double>(2, winner ? axis_.of(optimum) : NAN));
    restyle();
    resetZoom();
}

void StrategiesPlot::setCursorAt(double effort) {
    cursor_ = effort;
    refresh();
}

void StrategiesPlot::fitAxes() {
    xAxis->setRange(0, longest_ * 1.01);
    yAxis->setRange(axis_.range());
}

void StrategiesPlot::restyle() {
    for (int first = 0; first + 3 < graphCount(); first += 3) {
        const QColor colour = colours().ofSeries(first / 3);
        graph(first + 2)->setPen(QPen(colour, 2));
        graph(first)->setBrush(translucent(colour, 0.16F));
        graph(first)->setPen(Qt::NoPen);
        graph(first + 1)->setPen(Qt::NoPen);
    }
    if (graphCount() > 0) {
        graph()->setPen(QPen(colours().text, 1, Qt::DashLine));
    }
}

QString StrategiesPlot::readOut(QPointF position) const {
    const double effort = xAxis->pixelToCoord(position.x());
    QStringList lines;
    for (const Convergence& curve :
         axisRect()->rect().contains(position.toPoint()) ? std::span(curves_) : std::span<const Convergence>()) {
        if (const auto point = std::ranges::upper_bound(curve.effort, effort) - curve.effort.begin() - 1; point >= 0) {
            const auto text = [&](const std::vector<double>& values) {
                return toQt(formatMetric(column_, values[point]));
            };
            lines.append(tr("%1: %2 (%3 to %4)")
                             .arg(toQt(curve.strategy), text(curve.median), text(curve.betterQuartile),
                                  text(curve.worseQuartile)));
        }
    }
    return lines.join('\n');
}

} // namespace tutti
