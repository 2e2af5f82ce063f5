#include "plots/results/search_path_plot.h"

#include "core/text.h"
#include "plots/qt_text.h"
#include "store/analysis/tables.h"

#include <cmath>

namespace tutti {
namespace {

/// By Andrew's monotone chain.
QPolygonF convexHull(QPolygonF points) {
    std::ranges::sort(points, {}, [](QPointF point) { return std::pair(point.x(), point.y()); });
    QPolygonF hull;
    for (int side = 0; side < 2 && !points.empty(); ++side, std::ranges::reverse(points)) {
        const qsizetype start = hull.size();
        for (const QPointF point : points) {
            while (hull.size() >= start + 2) {
                const QPointF last = hull.last() - hull[hull.size() - 2];
                const QPointF next = point - hull.last();
                if (last.x() * next.y() > last.y() * next.x()) {
                    break;
                }
                hull.removeLast();
            }
            hull.append(point);
        }
    }
    return hull;
}

} // namespace

SearchPathPlot::SearchPathPlot(QWidget* parent) : ResultMapPlot({}, parent) {
    setAccessibleName(tr("The search's path"));
    showLegendBelow();
    earlier_ = addNamedGraph(tr("measured"), QCPGraph::lsNone);
    latest_ = addNamedGraph(tr("latest"), QCPGraph::lsNone);
    best_ = addNamedGraph(tr("best so far"), QCPGraph::lsNone);
    before_ = addNamedGraph(tr("simplex"), QCPGraph::lsLine);
    for (std::size_t kind = 0; kind < moves_.size(); ++kind) {
        moves_.at(kind) = addNamedGraph(nameOf(static_cast<SimplexMove::Kind>(kind)), QCPGraph::lsLine);
    }
    addDrawing([this](QCPPainter& painter) { drawPath(painter); });
}

void SearchPathPlot::setPath(Map map, SearchPath path) {
    path_ = std::move(path);
    measured_ = std::min(measured_, path_.rows.size());
    legend->clearItems();
    for (int place = 0; place < (path_.moves.empty() ? 3 : graphCount()); ++place) {
        graph(place)->addToLegend();
    }
    setMap(std::move(map));
}

void SearchPathPlot::setMoment(std::size_t measured) {
    measured_ = std::min(measured, path_.rows.size());
    refresh();
}

const SimplexMove* SearchPathPlot::move() const {
    const auto next = std::ranges::lower_bound(path_.moves, measured_, {}, &SimplexMove::spent);
    return next == path_.moves.begin() ? nullptr : &*std::prev(next);
}

std::optional<Row> SearchPathPlot::bestSoFar() const {
    const ResultView& view = *map().view;
    Rank best = view.ranking->values.size();
    for (const Row row : std::span(path_.rows).first(measured_)) {
        if (const Rank rank = view.ranking->ranks[row];
            rank < best && std::ranges::binary_search(view.selection, rank)) {
            best = rank;
        }
    }
    return best < view.ranking->values.size() ? std::optional(view.ranking->rows[best]) : std::nullopt;
}

QString SearchPathPlot::caption() const {
    QString text = tr("Measured %1 of %2.").arg(toQt(withThousands(measured_)), toQt(withThousands(path_.rows.size())));
    if (const std::optional<Row> best = measured_ > 0 ? bestSoFar() : std::nullopt) {
        text += tr(" Best so far: %1.").arg(toQt(describeResult(map().view->set(), *best, map().view->goal())));
    }
    const QStringList steps{tr(" Start: a new simplex."), tr(" Reflect: each vertex passes through the best one."),
                            tr(" Expand: the reflection found better, so it goes further."),
                            tr(" Shrink: the reflection found no better, so each vertex moves towards the best.")};
    return move() != nullptr ? text + steps[static_cast<int>(move()->kind)] : text;
}

void SearchPathPlot::restyle() {
    ResultMapPlot::restyle();
    earlier_->setPen(Qt::NoPen);
    earlier_->setScatterStyle({QCPScatterStyle::ssCircle, QPen(Qt::NoPen), colours().text, 5});
    latest_->setScatterStyle({QCPScatterStyle::ssCircle, QPen(colours().text, 2), Qt::NoBrush, 12});
    best_->setScatterStyle({QCPScatterStyle::ssDiamond, QPen(colours().background, 1), colours().best, 14});
    before_->setPen(QPen(colours().text, 1.2, Qt::DashLine));
    const QColor hues[] = {colours().measurement, colours().critical, colours().of(Status::WrongResult),
                           colours().of(Status::CompileError)};
    for (std::size_t kind = 0; kind < moves_.size(); ++kind) {
        moves_.at(kind)->setPen(QPen(hues[kind], 2.5));
    }
}

/// Each row has its own place in its cell, since many share one.
QPointF SearchPathPlot::placeOf(Row row) const {
    const QPoint cell = cellOf(map().view->ranking->ranks[row]);
    const auto offset = [row](double step) { return 0.5 * (std::fmod(row * step, 1) - 0.5); };
    return {xAxis->coordToPixel(cell.x() + offset(0.7548777)), yAxis->coordToPixel(cell.y() + offset(0.5698403))};
}

void SearchPathPlot::drawSimplex(QCPPainter& painter, const std::vector<Row>& vertices, const QPen& pen) const {
    QPolygonF points;
    std::ranges::transform(vertices, std::back_inserter(points), [this](Row row) { return placeOf(row); });
    painter.setPen(pen);
    painter.setBrush(translucent(pen.color(), pen.style() == Qt::SolidLine ? 0.14F : 0));
    painter.drawPolygon(convexHull(points));
    painter.setPen(QPen(pen.color(), 1.5));
    std::ranges::for_each(points,
                          [&](QPointF point) { painter.drawRect(QRectF(point - QPointF(4, 4), QSizeF(8, 8))); });
}

void SearchPathPlot::drawPath(QCPPainter& painter) const {
    constexpr std::size_t mostDots = 3000;
    painter.fillRect(axisRect()->rect(), translucent(colours().background, 0.45F));
    if (measured_ == 0) {
        return;
    }
    if (const SimplexMove* step = move()) {
        drawSimplex(painter, step->from, before_->pen());
        drawSimplex(painter, step->to, moves_.at(static_cast<std::size_t>(step->kind))->pen());
    }
    const auto mark = [&](const QCPGraph* graph, Row row) {
        graph->scatterStyle().applyTo(&painter, Qt::NoPen);
        graph->scatterStyle().drawShape(&painter, placeOf(row));
    };
    for (std::size_t i = 0; i < measured_; i += 1 + measured_ / mostDots) {
        mark(earlier_, path_.rows[i]);
    }
    if (const std::optional<Row> best = bestSoFar()) {
        mark(best_, *best);
    }
    mark(latest_, path_.rows[measured_ - 1]);
}

} // namespace tutti
