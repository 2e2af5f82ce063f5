#include "plots/results/effects_plot.h"

#include "core/lists.h"
#include "core/parallel.h"
#include "core/text.h"
#include "plots/qt_text.h"

#include <cmath>
#include <fmt/format.h>
#include <ranges>

namespace tutti {

EffectsPlot::Effects EffectsPlot::Effects::of(const SharedView& view) {
    Effects effects{view, std::vector<Groups>(view->ranking->parameters)};
    forEachInParallel(effects.parameters.size(), [&](std::size_t parameter) {
        effects.parameters[parameter] =
            groupBy(*view->ranking, view->selectionIgnoring({parameter}), parameter, {}, Quartiles::Yes);
    });
    return effects;
}

EffectsPlot::EffectsPlot(const Brushed& brushed, QWidget* parent) : Plot(parent) {
    setAccessibleName(tr("Each parameter's effect"));
    xAxis->setTicks(false);
    xAxis->grid()->setVisible(false);
    xAxis->setPadding(3 * fontMetrics().height() + 6);
    axisRect()->setRangeDrag(Qt::Horizontal);
    axisRect()->setRangeZoom(Qt::Horizontal);
    showLegendBelow();
    middle_ = addNamedGraph(tr("middle half"), QCPGraph::lsNone);
    median_ = addNamedGraph(tr("median"), QCPGraph::lsLine);
    best_ = addNamedGraph(tr("best"), QCPGraph::lsNone);
    const auto forEachParameter = [this](auto draw) {
        return [this, draw](QCPPainter& painter) {
            for (std::size_t parameter = 0; parameter < effects_.parameters.size(); ++parameter) {
                (this->*draw)(painter, parameter);
            }
        };
    };
    addDrawing(forEachParameter(&EffectsPlot::drawBoxes));
    addDrawing(forEachParameter(&EffectsPlot::drawLabels), true);
    onClick([this, brushed](QPointF position) {
        if (const std::optional<Brush> value = valueAt(position); value && brushed) {
            brushed(effects_.view->toggled({&*value, 1}));
        }
    });
}

void EffectsPlot::setEffects(Effects effects) {
    const bool another = !effects_.view || effects.view->ranking != effects_.view->ranking;
    effects_ = std::move(effects);
    const Ranking& ranking = *effects_.view->ranking;
    std::vector<double> ends;
    edges_.resize(1);
    for (const Groups& groups : effects_.parameters) {
        edges_.push_back(edges_.back() + 1 + std::pow(static_cast<double>(groups.width - 1), 0.75));
        for (const Group& group : groups.cells) {
            if (group.scored > 0) {
                append(ends, {ranking.values[group.best], ranking.values[group.worseQuartile]});
            }
        }
    }
    axis_ = ends.empty() ? MetricAxis(ranking)
                         : MetricAxis(ranking.objective.column, std::ranges::min(ends), std::ranges::max(ends));
    yAxis->setLabel(axis_.title);
    setLogarithmic(yAxis, axis_.logarithmic);
    refresh(another);
}

void EffectsPlot::fitAxes() {
    xAxis->setRange(0, std::max(edges_.back(), 1.0));
    yAxis->setRange(axis_.range());
}

void EffectsPlot::restyle() {
    middle_->setPen(Qt::NoPen);
    middle_->setScatterStyle(
        {QCPScatterStyle::ssSquare, QPen(Qt::NoPen), translucent(colours().measurement, 0.35F), 11});
    median_->setPen(QPen(colours().measurement, 2));
    best_->setScatterStyle({QCPScatterStyle::ssCircle, QPen(colours().best), colours().best, 6});
}

double EffectsPlot::stepOf(std::size_t parameter) const {
    return (edges_[parameter + 1] - edges_[parameter] - 0.5) /
           static_cast<double>(effects_.parameters[parameter].width - 1);
}

double EffectsPlot::placeOf(std::size_t parameter, std::size_t bin) const {
    return edges_[parameter] + 0.25 + stepOf(parameter) * (static_cast<double>(bin) + 0.5);
}

QPointF EffectsPlot::positionOf(std::size_t parameter, std::size_t bin) const {
    return {xAxis->coordToPixel(placeOf(parameter, bin)), static_cast<double>(axisRect()->center().y())};
}

std::optional<Brush> EffectsPlot::valueAt(QPointF position) const {
    const double place = xAxis->pixelToCoord(position.x());
    const std::size_t parameter = std::ranges::upper_bound(edges_, place) - edges_.begin() - 1;
    if (parameter >= effects_.parameters.size() || position.x() < axisRect()->left()) {
        return std::nullopt;
    }
    const auto bin = static_cast<std::size_t>(std::lround((place - placeOf(parameter, 0)) / stepOf(parameter)));
    return bin + 1 < effects_.parameters[parameter].width ? std::optional(Brush{parameter, bin, bin}) : std::nullopt;
}

void EffectsPlot::drawBoxes(QCPPainter& painter, std::size_t parameter) const {
    const QRectF all = axisRect()->rect();
    const double step = xAxis->coordToPixel(stepOf(parameter)) - xAxis->coordToPixel(0);
    const double half = std::clamp(step * 0.36, 0.5, 14.0);
    const auto xOf = [&](std::size_t bin) { return positionOf(parameter, bin).x(); };
    const auto yOf = [&](Rank rank) { return yAxis->coordToPixel(axis_.of(effects_.view->ranking->values[rank])); };
    const double edge = xAxis->coordToPixel(edges_[parameter + 1]);
    painter.setPen(QPen(colours().muted, 0, Qt::DotLine));
    painter.drawLine(QLineF(edge, all.top(), edge, all.bottom()));
    if (const Brush* brush = effects_.view->brushOn(parameter)) {
        painter.fillRect(QRectF(QPointF(xOf(brush->first) - step / 2, all.top()),
                                QPointF(xOf(brush->last) + step / 2, all.bottom())),
                         translucent(colours().of(Status::CompileError), 0.2F));
    }
    const Groups& groups = effects_.parameters[parameter];
    for (std::size_t bin = 0; bin + 1 < groups.width; ++bin) {
        if (const Group& group = groups.at(bin); group.scored > 0) {
            const double x = xOf(bin);
            painter.fillRect(
                QRectF(QPointF(x - half, yOf(group.worseQuartile)), QPointF(x + half, yOf(group.betterQuartile)))
                    .normalized(),
                middle_->scatterStyle().brush());
            painter.setPen(QPen(colours().measurement, 0));
            painter.drawLine(QLineF(x, yOf(group.betterQuartile), x, yOf(group.best)));
            painter.fillRect(QRectF(x - half, yOf(group.median) - 1, 2 * half, 2), colours().measurement);
            painter.setPen(Qt::NoPen);
            painter.setBrush(colours().best);
            painter.drawEllipse(QPointF(x, yOf(group.best)), std::clamp(half, 1.5, 3.0), std::clamp(half, 1.5, 3.0));
        }
    }
}

void EffectsPlot::drawLabels(QCPPainter& painter, std::size_t parameter) const {
    const BinnedColumn& column = effects_.view->ranking->columns[parameter];
    const QFontMetrics metrics = painter.fontMetrics();
    const auto edgeAt = [this](std::size_t edge) {
        return std::clamp<double>(xAxis->coordToPixel(edges_[std::min(edge, edges_.size() - 1)]), axisRect()->left(),
                                  axisRect()->right());
    };
    const double left = edgeAt(parameter);
    const double right = edgeAt(parameter + 1);
    const auto write = [&](const QString& text, double x, int line) {
        painter.drawText(QRectF(x, axisRect()->bottom() + 3 + line * metrics.height(), 0, metrics.height()),
                         Qt::AlignCenter | Qt::TextDontClip, text);
    };
    const QFont usual = painter.font();
    QFont tiny = usual;
    tiny.setPointSizeF(usual.pointSizeF() * 0.85);
    painter.setFont(tiny);
    painter.setPen(colours().muted);
    double free = left + 1;
    for (std::size_t bin = 0; bin < column.count(); ++bin) {
        const QString text = metrics.elidedText(toQt(toText(column.lowest[bin])), Qt::ElideRight,
                                                static_cast<int>(std::max(right - left, 80.0) / 2));
        const double x = positionOf(parameter, bin).x();
        if (const double half = painter.fontMetrics().horizontalAdvance(text) / 2.0;
            x - half >= free && x + half <= right - 1) {
            write(text, x, 0);
            free = x + half + 3;
        }
    }
    // Names that lack room take turns on two lines, so each may reach half way under its neighbours.
    const double reach = std::min(parameter == 0 ? 40 : left - edgeAt(parameter - 1),
                                  parameter + 2 == edges_.size() ? 40 : edgeAt(parameter + 2) - right);
    const bool roomy =
        std::ranges::all_of(std::views::iota(std::size_t{0}, effects_.parameters.size()), [&](std::size_t other) {
            return QFontMetrics(usual).horizontalAdvance(toQt(effects_.view->ranking->columns[other].name)) + 6 <=
                   xAxis->coordToPixel(edges_[other + 1]) - xAxis->coordToPixel(edges_[other]);
        });
    painter.setFont(usual);
    painter.setPen(colours().text);
    if (right - left > 8) {
        write(metrics.elidedText(toQt(column.name), Qt::ElideMiddle, static_cast<int>(right - left + reach) - 6),
              (left + right) / 2, roomy || parameter % 2 == 0 ? 1 : 2);
    }
}

QString EffectsPlot::readOut(QPointF position) const {
    const std::optional<Brush> value = valueAt(position);
    if (!value) {
        return {};
    }
    const Ranking& ranking = *effects_.view->ranking;
    const Group& group = effects_.parameters[value->column].at(value->first);
    const auto text = [&](Rank rank) { return formatMetric(ranking.objective.column, ranking.values[rank]); };
    return toQt(fmt::format(
        "{}\n{}, {} failed{}", ranking.describe({&*value, 1}), counted(group.count, "result"),
        withThousands(group.failed),
        group.scored == 0 ? "" : fmt::format("\nBest {}, median {}", text(group.best), text(group.median))));
}

} // namespace tutti
