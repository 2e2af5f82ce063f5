#include "plots/convergence_plot.h"

#include "core/text.h"
#include "plots/qt_text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace tutti {
namespace {

/// Failures have no time, so they stand at this height on a hidden axis from 0 to 1.
constexpr double failureHeight = 0.965;
constexpr int pickRadius = 8;
constexpr int mostDrawnPoints = 3000;

QCPScatterStyle::ScatterShape shapeOf(Status status) {
    constexpr std::array shapes{QCPScatterStyle::ssDisc, QCPScatterStyle::ssSquare, QCPScatterStyle::ssCross,
                                QCPScatterStyle::ssTriangle, QCPScatterStyle::ssDiamond};
    return shapes.at(static_cast<std::size_t>(status));
}

} // namespace

ConvergencePlot::ConvergencePlot(QWidget* parent) : Plot(parent) {
    setAccessibleName(tr("Convergence plot"));
    xAxis->setLabel(tr("Configurations measured"));
    makeCounting(xAxis);
    setLogarithmic(yAxis, true);
    yAxis2->setRange(0, 1);
    showLegendBelow();

    for (const Status status : allStatuses) {
        const bool ok = status == Status::Ok;
        QCPGraph* graph = addNamedGraph(ok ? tr("measurement") : labelOf(status), QCPGraph::lsNone);
        graph->setValueAxis(ok ? yAxis : yAxis2);
        points_.at(static_cast<std::size_t>(status)) = graph;
    }
    baseline_ = addNamedGraph(tr("default"), QCPGraph::lsLine);
    bestSoFar_ = addNamedGraph(tr("fastest so far"), QCPGraph::lsStepLeft);
    bestSoFar_->setAdaptiveSampling(true);
    bestSoFar_->setAntialiased(false);
    winner_ = addNamedGraph(tr("winner"), QCPGraph::lsNone);
    selection_ = addNamedGraph({}, QCPGraph::lsNone);

    connect(this, &QCustomPlot::afterLayout, this, &ConvergencePlot::drawVisiblePoints);
    connect(this, &QCustomPlot::mousePress, this, [this](QMouseEvent* event) {
        if (const auto index = resultAt(event->position())) {
            emit picked(*index);
        }
    });
    setResults({}, {});
}

void ConvergencePlot::setResults(std::span<const Result> results, const Summary& summary) {
    const bool another = summary.experiment.id != summary_.experiment.id || results.empty();
    results_ = results;
    summary_ = summary;
    unit_ = summary.best ? TimeUnit(summary.best->timing.median) : TimeUnit();
    const bool timed = objective() == Objective();
    yAxis->setLabel(objective().column == timeColumn ? tr("Time (%1)").arg(unit_.name) : toQt(objective().column));
    bestSoFar_->setName(timed ? tr("fastest so far") : tr("best so far"));

    QVector<QCPGraphData> steps;
    heights_ = {1, 10};
    alongTop_ = results.size();
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (const std::optional<double> height = heightOf(results[i])) {
            if (alongTop_ == results.size()) {
                heights_ = {*height, *height};
            }
            heights_.expand(*height);
            if (results[i].canWin() &&
                (steps.empty() || objective().costOf(*height) < objective().costOf(steps.back().value))) {
                steps.append({static_cast<double>(i + 1), *height});
            }
            --alongTop_;
        }
    }
    if (const bool positive = heights_.lower > 0; positive != (yAxis->scaleType() == QCPAxis::stLogarithmic)) {
        setLogarithmic(yAxis, positive);
    }
    const auto count = static_cast<double>(results.size());
    mark(winner_, std::ranges::find(results, summary.best ? summary.best->id : -1, &Result::id) - results.begin());
    if (!steps.empty()) {
        steps.append({count, steps.back().value});
    }
    bestSoFar_->data()->set(steps, true);
    baseline_->data()->clear();
    if (const std::optional<double> height = summary.defaultResult ? heightOf(*summary.defaultResult) : std::nullopt) {
        baseline_->addData({0, count + 1}, QVector<double>(2, *height));
    }
    mark(selection_, selected_);
    updateLegend();
    refresh(another);
}

std::optional<double> ConvergencePlot::heightOf(const Result& result) const {
    if (!result.ok()) {
        return std::nullopt;
    }
    return objective().column == timeColumn ? unit_.of(result.timing.median)
                                            : numberOf(summary_.experiment, result, objective().column);
}

void ConvergencePlot::setSelected(std::optional<std::size_t> index) {
    selected_ = index;
    mark(selection_, index);
    refresh();
}

void ConvergencePlot::mark(QCPGraph* graph, std::optional<std::size_t> index) {
    graph->data()->clear();
    if (index && *index < results_.size()) {
        const std::optional<double> height = heightOf(results_[*index]);
        graph->setValueAxis(height ? yAxis : yAxis2);
        graph->addData(static_cast<double>(*index + 1), height.value_or(failureHeight));
    }
}

void ConvergencePlot::updateLegend() {
    QList<QCPGraph*> wanted{graphOf(Status::Ok), bestSoFar_, winner_};
    if (!baseline_->data()->isEmpty()) {
        wanted.append(baseline_);
    }
    for (const Status status : std::span(allStatuses).subspan(1)) {
        if (summary_.counts[status] > 0) {
            wanted.append(graphOf(status));
        }
    }
    if (std::exchange(inLegend_, wanted) != wanted) {
        legend->clearItems();
        legend->setWrap(wanted.size() > 6 ? 4 : 0);
        for (QCPGraph* graph : wanted) {
            graph->addToLegend();
        }
    }
}

void ConvergencePlot::fitAxes() {
    const double count = std::max(10.0, static_cast<double>(results_.size()));
    xAxis->setRange(1 - 0.02 * count, 1.02 * count);
    const double above = alongTop_ > 0 ? 0.16 : 0.08;
    if (heights_.lower > 0) {
        const double spread = std::max(1.5, heights_.upper / heights_.lower);
        yAxis->setRange(heights_.lower / std::pow(spread, 0.08), heights_.upper * std::pow(spread, above));
    } else {
        const double spread = heights_.size() > 0 ? heights_.size() : 1;
        yAxis->setRange(heights_.lower - 0.08 * spread, heights_.upper + above * spread);
    }
}

void ConvergencePlot::restyle() {
    for (const Status status : std::span(allStatuses).subspan(1)) {
        graphOf(status)->setScatterStyle({shapeOf(status), QPen(colours().of(status), 1.5), Qt::NoBrush, 7});
    }
    graphOf(Status::Ok)
        ->setScatterStyle({QCPScatterStyle::ssCircle, QPen(Qt::NoPen), translucent(colours().measurement, 0.7F), 6.5});
    graphOf(Status::Ok)->setPen(Qt::NoPen); // Points without a pen take the graph's, and outlines are slow.
    baseline_->setPen(QPen(colours().muted, 1, Qt::DashLine));
    bestSoFar_->setPen(QPen(colours().best, 2));
    winner_->setScatterStyle({QCPScatterStyle::ssCircle, QPen(colours().background, 1), colours().best, 11});
    selection_->setScatterStyle({QCPScatterStyle::ssCircle, QPen(colours().text, 1.5), Qt::NoBrush, 16});
}

QPointF ConvergencePlot::positionOf(std::size_t index) const {
    const std::optional<double> height = heightOf(results_[index]);
    return {xAxis->coordToPixel(static_cast<double>(index + 1)),
            height ? yAxis->coordToPixel(*height) : yAxis2->coordToPixel(failureHeight)};
}

/// Draws one point of each status in each small cell, so that a frame costs by its pixels and not by the results.
void ConvergencePlot::drawVisiblePoints() {
    const QRectF area = axisRect()->rect();
    const auto count = static_cast<double>(results_.size());
    const auto first = static_cast<std::size_t>(std::clamp(xAxis->range().lower - 1, 0.0, count));
    const auto last = static_cast<std::size_t>(std::clamp(xAxis->range().upper + 1, 0.0, count));
    const double cell =
        last - first <= mostDrawnPoints ? 1 : std::max(3.0, std::sqrt(area.width() * area.height() / mostDrawnPoints));

    std::array<QVector<QCPGraphData>, allStatuses.size()> drawn;
    // Points come from left to right, so each row of cells need only remember the column that it last filled.
    std::vector<int> lastColumn((static_cast<std::size_t>(std::max(0.0, area.height()) / cell) + 1) * drawn.size(), -1);
    for (std::size_t i = first; i < last; ++i) {
        const QPointF position = positionOf(i);
        if (!area.contains(position)) {
            continue;
        }
        const auto status = static_cast<std::size_t>(results_[i].status);
        const int column = static_cast<int>(position.x() / cell);
        const auto row = static_cast<std::size_t>((position.y() - area.top()) / cell);
        if (std::exchange(lastColumn.at(row * drawn.size() + status), column) != column) {
            drawn.at(status).append(
                {static_cast<double>(i + 1), results_[i].ok() ? yAxis->pixelToCoord(position.y()) : failureHeight});
        }
    }
    for (std::size_t status = 0; status < drawn.size(); ++status) {
        points_.at(status)->data()->set(drawn.at(status), true);
    }
}

std::optional<std::size_t> ConvergencePlot::resultAt(QPointF position) const {
    const auto indexAt = [this](double x) {
        return static_cast<std::size_t>(
            std::clamp(xAxis->pixelToCoord(x) - 1, 0.0, static_cast<double>(results_.size())));
    };
    std::optional<std::size_t> nearest;
    double least = pickRadius;
    for (std::size_t i = indexAt(position.x() - pickRadius);
         i <= indexAt(position.x() + pickRadius) && i < results_.size(); ++i) {
        if (const double distance = QLineF(position, positionOf(i)).length(); distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

QString ConvergencePlot::readOut(QPointF position) const {
    const auto index = resultAt(position);
    if (!index) {
        return {};
    }
    const Result& result = results_[*index];
    const std::string outcome =
        result.ok() ? formatDuration(result.timing.median) + " " + formatSpread(result.timing) : labelOf(result.status);
    return toQt(fmt::format("#{}: {}{}{}\n{}", withThousands(*index + 1), outcome, result.metrics.empty() ? "" : ", ",
                            describeMetrics(result),
                            toText(withNames(summary_.experiment.parameters, result.configuration))));
}

} // namespace tutti
