#include "plots/results/parallel_plot.h"

#include "core/lists.h"
#include "core/parallel.h"
#include "plots/qt_text.h"
#include "store/analysis/statistics.h"

#include <cmath>

namespace tutti {
namespace {

constexpr std::size_t mostLines = 2400;
constexpr std::size_t mostUsualAxes = 24;
constexpr double axisReach = 16;

using Line = ParallelPlot::Lines::Line;

/// Of more than `most`, the best and an even sample of the rest.
std::vector<Line> linesBetween(const Ranking& ranking, const Selection& selection, std::size_t left, std::size_t right,
                               std::size_t most) {
    const Groups groups = groupBy(ranking, selection, left, right, Quartiles::No);
    Selection ranks;
    for (const Group& group : groups.cells) {
        if (group.count > 0) {
            ranks.push_back(group.best);
        }
    }
    std::ranges::sort(ranks);
    const std::size_t kept = std::min(ranks.size(), most / 2);
    const Selection rest = sampleOf(std::span(ranks).subspan(kept), most - kept);
    ranks.resize(kept);
    append(ranks, rest);
    std::vector<Line> lines;
    std::transform(ranks.rbegin(), ranks.rend(), std::back_inserter(lines), [&](Rank rank) {
        return Line{ranking.columns[left].bins[rank], ranking.columns[right].bins[rank], rank};
    });
    return lines;
}

} // namespace

ParallelPlot::Lines ParallelPlot::Lines::of(const SharedView& view, std::vector<std::size_t> columns,
                                            const Lines& last) {
    const Ranking& ranking = *view->ranking;
    const auto join = [&](const Selection& selection, std::size_t most) {
        std::vector<std::vector<Line>> gaps(std::max<std::size_t>(columns.size(), 1) - 1);
        forEachInParallel(gaps.size(), [&](std::size_t gap) {
            gaps[gap] = linesBetween(ranking, selection, columns[gap], columns[gap + 1],
                                     std::max<std::size_t>(most / gaps.size(), 20));
        });
        return gaps;
    };
    Lines lines{view, columns, join(view->selection, mostLines)};
    lines.all = last.view && last.view->ranking == view->ranking && last.columns == columns ? last.all
                : view->selection.size() == ranking.rows.size()                             ? lines.selected
                                                                : join(ranking.select(), mostLines);
    return lines;
}

std::vector<std::size_t> ParallelPlot::usualColumns(const Ranking& ranking) {
    std::vector<std::size_t> columns;
    const std::optional<std::size_t> objective = ranking.column(ranking.objective.column);
    for (std::size_t column = 0; column < ranking.columns.size(); ++column) {
        if (column < ranking.parameters
                ? column < mostUsualAxes
                : column != objective && ranking.set->goal.mentions(ranking.columns[column].name)) {
            columns.push_back(column);
        }
    }
    if (objective) {
        columns.push_back(*objective);
    }
    return columns;
}

ParallelPlot::ParallelPlot(Brushed brushed, QWidget* parent) : Plot(parent), brushed_(std::move(brushed)) {
    setAccessibleName(tr("Parallel coordinates"));
    setInteractions({});
    xAxis->setVisible(false);
    yAxis->setVisible(false);
    axisRect()->setAutoMargins(QCP::msNone);
    showLegendBelow();
    better_ = addNamedGraph(tr("better"), QCPGraph::lsLine);
    worse_ = addNamedGraph(tr("worse"), QCPGraph::lsLine);
    failed_ = addNamedGraph(tr("only failures"), QCPGraph::lsLine);
    winner_ = addNamedGraph(tr("winner"), QCPGraph::lsLine);
    baseline_ = addNamedGraph(tr("default"), QCPGraph::lsLine);
    chosen_ = addNamedGraph(tr("chosen"), QCPGraph::lsLine);
    addDrawing(
        [this](QCPPainter& painter) {
            if (lines_.view) {
                drawLines(painter);
                drawResult(painter, lines_.view->baseline, baseline_->pen());
                drawResult(painter, picked_, chosen_->pen());
                drawResult(painter, lines_.view->winner, winner_->pen());
            }
            for (std::size_t axis = 0; axis < lines_.columns.size(); ++axis) {
                drawAxis(painter, axis);
            }
        },
        true);
    connect(this, &QCustomPlot::afterLayout, this, [this] {
        if (const QMargins margins(8, fontMetrics().height() * (staggered() ? 2 : 1) + 16, 8, 10);
            margins != axisRect()->margins()) {
            axisRect()->setMargins(margins);
            updateLayout();
        }
    });
    connect(this, &QCustomPlot::mousePress, this, [this](QMouseEvent* event) {
        asked_.reset();
        dragged_ = event->button() == Qt::LeftButton && brushed_ ? axisAt(event->position()) : std::nullopt;
        anchor_ = dragged_ ? binAt(*dragged_, event->position().y()) : 0;
    });
    connect(this, &QCustomPlot::mouseMove, this, [this](QMouseEvent* event) {
        setCursor(dragged_ || axisAt(event->position()) ? Qt::SizeVerCursor : Qt::ArrowCursor);
        drag(event->position());
    });
    connect(this, &QCustomPlot::mouseRelease, this, [this] {
        if (const auto axis = std::exchange(dragged_, {}); axis && !asked_) { // A click picks a value, or ends a brush.
            const Brush* present = lines_.view->brushOn(lines_.columns[*axis]);
            const bool ends = present != nullptr &&
                              (!columnOf(*axis).exact || (present->first <= anchor_ && anchor_ <= present->last));
            brushed_(
                lines_.view->toggled(std::array{ends ? *present : Brush{lines_.columns[*axis], anchor_, anchor_}}));
        }
    });
}

void ParallelPlot::drag(QPointF position) {
    if (!dragged_) {
        return;
    }
    const std::size_t bin = binAt(*dragged_, position.y());
    const Brush brush{lines_.columns[*dragged_], std::min(bin, anchor_), std::max(bin, anchor_)};
    if (asked_ ? *asked_ != brush : bin != anchor_) {
        asked_ = brush;
        std::vector<Brush> brushes = lines_.view->brushes;
        std::erase_if(brushes, [&](const Brush& other) { return other.column == brush.column; });
        brushes.push_back(brush);
        brushed_(brushes);
    }
}

void ParallelPlot::setLines(Lines lines) {
    if (!lines_.view || lines.view->ranking != lines_.view->ranking || lines.columns != lines_.columns) {
        dragged_.reset();
    }
    lines_ = std::move(lines);
    const Ranking& ranking = *lines_.view->ranking;
    if (picked_ >= ranking.rows.size()) {
        picked_ = std::nullopt;
    }
    legend->clearItems();
    for (const auto& [graph, shown] : {std::pair(better_, true),
                                       {worse_, true},
                                       {failed_, ranking.firstFailure < ranking.rows.size()},
                                       {winner_, true},
                                       {baseline_, lines_.view->baseline.has_value()},
                                       {chosen_, picked_.has_value()}}) {
        if (shown) {
            graph->addToLegend();
        }
    }
    refresh();
}

void ParallelPlot::setPicked(std::optional<Rank> rank) {
    if (std::exchange(picked_, rank) != rank && lines_.view) {
        setLines(lines_);
    }
}

bool ParallelPlot::staggered() const {
    const QFontMetrics metrics(xAxis->tickLabelFont());
    return std::ranges::any_of(lines_.columns, [&](std::size_t column) {
        return (metrics.horizontalAdvance(toQt(lines_.view->ranking->columns[column].name)) + 10) *
                   std::ssize(lines_.columns) >
               viewport().width() - 40;
    });
}

void ParallelPlot::fitAxes() {
    // The outer axes keep room for their titles and labels, however many there are.
    const double last = static_cast<double>(std::max<std::size_t>(lines_.columns.size(), 1)) - 1;
    xAxis->setRange(-std::max(0.5, 0.035 * last), last + std::max(0.65, 0.09 * last));
    yAxis->setRange(0, 1);
}

void ParallelPlot::restyle() {
    better_->setPen(QPen(colours().ofStrength(0.9), 2));
    worse_->setPen(QPen(colours().ofStrength(0.2), 2));
    failed_->setPen(QPen(translucent(colours().critical, 0.5F), 1));
    winner_->setPen(QPen(colours().best, 3));
    baseline_->setPen(QPen(colours().text, 1.5, Qt::DashLine));
    chosen_->setPen(QPen(colours().of(Status::WrongResult), 2.5));
}

/// Results without a value pass above the others.
QPointF ParallelPlot::positionOf(std::size_t axis, double bin) const {
    const BinnedColumn& column = columnOf(axis);
    const auto top = static_cast<double>(column.count() - 1);
    const double height = bin > top ? 1 : (top == 0 ? 0.5 : bin / top) * (column.hasGaps ? 0.9 : 1);
    return {xAxis->coordToPixel(static_cast<double>(axis)), yAxis->coordToPixel(height)};
}

double ParallelPlot::halfBin(std::size_t axis) const {
    return std::clamp((positionOf(axis, 0).y() - positionOf(axis, 1).y()) / 2, 1.0, 8.0);
}

std::optional<std::size_t> ParallelPlot::axisAt(QPointF position) const {
    const auto axis = static_cast<std::size_t>(std::lround(xAxis->pixelToCoord(position.x())));
    return axis < lines_.columns.size() && std::abs(positionOf(axis, 0).x() - position.x()) <= axisReach &&
                   position.y() < axisRect()->bottom() + 10
               ? std::optional(axis)
               : std::nullopt;
}

std::size_t ParallelPlot::binAt(std::size_t axis, double y) const {
    const auto gap = [&](std::size_t bin) { return std::abs(positionOf(axis, static_cast<double>(bin)).y() - y); };
    std::size_t nearest = 0;
    for (std::size_t bin = 1; bin < columnOf(axis).count() + (columnOf(axis).hasGaps ? 1 : 0); ++bin) {
        if (gap(bin) < gap(nearest)) {
            nearest = bin;
        }
    }
    return nearest;
}

void ParallelPlot::drawLines(QCPPainter& painter) const {
    const Ranking& ranking = *lines_.view->ranking;
    const auto draw = [&](std::size_t gap, const Line& line) {
        painter.drawLine(QLineF(positionOf(gap, line.from), positionOf(gap + 1, line.to)));
    };
    painter.setPen(QPen(colours().grid, 0));
    for (std::size_t gap = 0; gap < lines_.all.size() && lines_.view->selection.size() < ranking.rows.size(); ++gap) {
        std::ranges::for_each(lines_.all[gap], [&](const Line& line) { draw(gap, line); });
    }
    // By the logarithm of the rank, which tells the best few apart.
    const double last = std::log(static_cast<double>(ranking.values.size()) + 2);
    for (std::size_t gap = 0; gap < lines_.selected.size(); ++gap) {
        for (const Line& line : lines_.selected[gap]) {
            painter.setPen(QPen(line.best >= ranking.firstFailure
                                    ? failed_->pen().color()
                                    : colours().ofStrength(1.08 - std::pow(std::log(line.best + 1.0) / last, 1.5)),
                                0));
            draw(gap, line);
        }
    }
}

void ParallelPlot::drawResult(QCPPainter& painter, std::optional<Rank> rank, const QPen& pen) const {
    QPolygonF path;
    for (std::size_t axis = 0; rank && axis < lines_.columns.size(); ++axis) {
        path.append(positionOf(axis, columnOf(axis).bins[*rank]));
    }
    painter.setPen(pen);
    painter.drawPolyline(path);
}

void ParallelPlot::drawAxis(QCPPainter& painter, std::size_t axis) const {
    const BinnedColumn& column = columnOf(axis);
    const QFontMetrics metrics = painter.fontMetrics();
    const double x = positionOf(axis, 0).x();
    const double room = xAxis->coordToPixel(1) - xAxis->coordToPixel(0);
    painter.setPen(QPen(colours().muted, 1));
    painter.drawLine(QLineF(x, axisRect()->top(), x, axisRect()->bottom()));

    const bool inTurns = staggered();
    const double width = std::min({inTurns ? 2 * room - 10 : room - 6, 2 * x, 2 * (viewport().width() - x)});
    painter.setPen(colours().text);
    painter.drawText(
        QRectF(x - width / 2, 4 + (inTurns && axis % 2 == 1 ? metrics.height() : 0), width, metrics.height()),
        Qt::AlignCenter,
        metrics.elidedText(column.name == timeColumn ? tr("Time") : toQt(column.name), Qt::ElideMiddle,
                           static_cast<int>(width)));

    if (const Brush* brush = lines_.view->brushOn(lines_.columns[axis])) {
        const QColor fill = colours().of(Status::CompileError);
        painter.setPen(QPen(fill, 1.5));
        painter.setBrush(translucent(fill, 0.25F));
        painter.drawRoundedRect(QRectF(positionOf(axis, static_cast<double>(brush->last)) - QPointF(6, halfBin(axis)),
                                       positionOf(axis, static_cast<double>(brush->first)) + QPointF(6, halfBin(axis))),
                                3, 3);
    }
    double free = HUGE_VAL;
    const double spacing = metrics.height() * (column.exact ? 0.95 : 1.8);
    const double top = positionOf(axis, static_cast<double>(column.count() - 1)).y();
    for (std::size_t bin = 0; bin < column.count() + (column.hasGaps ? 1 : 0); ++bin) {
        const double y = positionOf(axis, static_cast<double>(bin)).y();
        if (bin + 1 < column.count() && bin > 0 && (y > free || y < top + spacing)) {
            continue;
        }
        free = y - spacing;
        const Value& value = bin + 1 < column.count() ? column.lowest[bin] : column.highest.back();
        const std::string label = bin == column.count() ? "none"
                                  : column.isParameter  ? toText(value)
                                                        : formatMetric(column.name, *toNumber(value));
        const QString text =
            metrics.elidedText(toQt(label), Qt::ElideRight,
                               static_cast<int>(axis + 1 < lines_.columns.size() ? room : viewport().width() - x) - 12);
        const QRectF place(x + 7, y - metrics.height() / 2.0 + 1, metrics.horizontalAdvance(text) + 3,
                           metrics.height() - 2);
        painter.fillRect(place, translucent(colours().background, 0.8F));
        painter.setPen(colours().muted);
        painter.drawLine(QLineF(x - 2, y, x + 2, y));
        painter.setPen(colours().text);
        painter.drawText(place, Qt::AlignCenter | Qt::TextDontClip, text);
    }
}

QString ParallelPlot::readOut(QPointF position) const {
    const std::optional<std::size_t> axis = axisAt(position);
    if (!axis) {
        return {};
    }
    const std::size_t bin = binAt(*axis, position.y());
    const ResultView& view = *lines_.view;
    const auto best = std::ranges::find(view.selection, bin,
                                        [&bins = columnOf(*axis).bins](Rank rank) { return std::size_t{bins[rank]}; });
    return toQt(view.ranking->describe(std::array{Brush{lines_.columns[*axis], bin, bin}})) + '\n' +
           (best == view.selection.end() ? tr("None selected") : tr("Best: %1").arg(toQt(view.describe(*best))));
}

} // namespace tutti
