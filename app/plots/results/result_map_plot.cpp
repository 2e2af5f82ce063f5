#include "plots/results/result_map_plot.h"

#include "core/lists.h"
#include "core/text.h"
#include "plots/qt_text.h"

#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

QStringList binLabels(const BinnedColumn& column) {
    QStringList labels;
    for (const Value& value : column.lowest) {
        labels.append(toQt(column.isParameter ? toText(value) : formatMetric(column.name, *toNumber(value))));
    }
    return column.hasGaps ? labels << QObject::tr("none") : labels;
}

} // namespace

ResultMapPlot::Map ResultMapPlot::Map::of(const SharedView& view, std::size_t across, std::size_t up, Measure measure) {
    return {view, across, up, measure,
            groupBy(*view->ranking, view->selectionIgnoring({across, up}), across, up,
                    measure == Measure::Median ? Quartiles::Yes : Quartiles::No)};
}

ResultMapPlot::Map ResultMapPlot::Map::ofFailures(const SharedView& view, const Failures& failures) {
    std::vector<std::size_t> columns;
    for (const FailureRegion& region : failures.regions) {
        std::ranges::transform(region.bounds, std::back_inserter(columns), &Brush::column);
    }
    append(columns, {0, 1});
    return of(view, columns[0],
              *std::ranges::find_if(columns, [&](std::size_t column) { return column != columns[0]; }),
              Measure::Failures);
}

ResultMapPlot::ResultMapPlot(const Brushed& brushed, QWidget* parent) : CellPlot(parent) {
    setAccessibleName(tr("Heat map of two parameters"));
    addDrawing([this](QCPPainter& painter) { drawMarks(painter); });
    onClick([this, brushed](QPointF position) {
        if (const auto cell = cellAt(position); cell && brushed && groupAt(*cell).count > 0) {
            brushed(map_.view->toggled(brushesAt(*cell)));
        }
    });
}

std::vector<Brush> ResultMapPlot::brushesAt(QPoint cell) const {
    const auto x = static_cast<std::size_t>(cell.x());
    const auto y = static_cast<std::size_t>(cell.y());
    return {{map_.across, x, x}, {map_.up, y, y}};
}

double ResultMapPlot::valueOf(const Group& group) const {
    if (map_.measure == Measure::Failures) {
        return group.count == 0 ? NAN : 100.0 * group.failed / group.count;
    }
    return group.scored == 0 ? NAN
                             : map_.view->ranking->values[map_.measure == Measure::Best ? group.best : group.median];
}

void ResultMapPlot::setMap(Map map) {
    map_ = std::move(map);
    const Ranking& ranking = *map_.view->ranking;
    const BinnedColumn& across = ranking.columns[map_.across];
    const BinnedColumn& up = ranking.columns[map_.up];
    Cells cells{toQt(across.name), toQt(up.name), binLabels(across), binLabels(up)};
    std::vector<double> known;
    for (int y = 0; y < cells.rows.size(); ++y) {
        for (int x = 0; x < cells.columns.size(); ++x) {
            const double value = cells.values.emplace_back(valueOf(groupAt({x, y})));
            if (!std::isnan(value)) {
                known.push_back(value);
            }
        }
    }
    known.resize(std::max<std::size_t>(known.size(), 1), 1);
    cells.warns = map_.measure == Measure::Failures;
    axis_ = cells.warns ? MetricAxis("Failed (%)", 0, 100)
                        : MetricAxis(ranking.objective.column, std::ranges::min(known), std::ranges::max(known));
    std::ranges::for_each(cells.values, [this](double& value) { value = axis_.of(value); });
    cells.range = axis_.range(0);
    cells.scale = axis_.logarithmic ? Cells::Scale::Logarithmic : Cells::Scale::Linear;
    cells.lowIsStrong = !ranking.objective.highest;
    cells.scaleTitle = cells.warns
                           ? axis_.title
                           : (map_.measure == Measure::Best ? tr("%1, best") : tr("%1, median")).arg(axis_.title);
    setCells(std::move(cells));
}

QPoint ResultMapPlot::cellOf(Rank rank) const {
    const std::vector<BinnedColumn>& columns = map_.view->ranking->columns;
    return {columns[map_.across].bins[rank], columns[map_.up].bins[rank]};
}

void ResultMapPlot::drawMarks(QCPPainter& painter) const {
    if (!map_.view) {
        return;
    }
    const QPoint last(static_cast<int>(cells().columns.size()) - 1, static_cast<int>(cells().rows.size()) - 1);
    const double arm = std::min({areaOf({}, {}).width() / 4, areaOf({}, {}).height() / 4, 4.0});
    painter.setPen(QPen(colours().critical, 0));
    for (int y = 0; y <= last.y() && map_.measure != Measure::Failures; ++y) {
        for (int x = 0; x <= last.x(); ++x) {
            if (const Group& group = groupAt({x, y}); group.count > 0 && group.failed == group.count) {
                const QPointF centre = centreOf({x, y});
                painter.drawLine(QLineF(centre - QPointF(arm, arm), centre + QPointF(arm, arm)));
                painter.drawLine(QLineF(centre - QPointF(arm, -arm), centre + QPointF(arm, -arm)));
            }
        }
    }
    const Brush* across = map_.view->brushOn(map_.across);
    const Brush* up = map_.view->brushOn(map_.up);
    if (across != nullptr || up != nullptr) {
        const auto end = [](const Brush* brush, std::size_t Brush::*which, int whole) {
            return brush != nullptr ? static_cast<int>(brush->*which) : whole;
        };
        painter.setPen(QPen(colours().of(Status::CompileError), 3));
        painter.drawRect(areaOf({end(across, &Brush::first, 0), end(up, &Brush::first, 0)},
                                {end(across, &Brush::last, last.x()), end(up, &Brush::last, last.y())})
                             .adjusted(1, 1, -1, -1));
    }
    if (const std::optional<Rank> winner = map_.view->winner; winner && marksWinner()) {
        const QRectF area = areaOf(cellOf(*winner), cellOf(*winner));
        painter.setPen(QPen(colours().background, 1.5));
        painter.setBrush(colours().best);
        painter.drawEllipse(area.width() > 60   ? QPointF(area.left() + 9, area.center().y())
                            : area.width() > 24 ? area.topLeft() + QPointF(5, 5)
                                                : area.center(),
                            4.5, 4.5);
    }
}

QString ResultMapPlot::noteOf(QPoint cell) const {
    const double value = axis_.of(valueOf(groupAt(cell)));
    return std::isnan(value)               ? QString()
           : value >= 100 || cells().warns ? QString::number(value, 'f', 0)
                                           : QString::number(value, 'g', 3);
}

QString ResultMapPlot::readOutOf(QPoint cell) const {
    const Group& group = groupAt(cell);
    const ResultView& view = *map_.view;
    std::string text = fmt::format("{}\n{}, {} failed", view.ranking->describe(brushesAt(cell)),
                                   counted(group.count, "result"), withThousands(group.failed));
    if (group.scored > 0) {
        text += (map_.measure == Measure::Median ? "\nMedian: " + view.describe(group.median)
                                                 : "\nBest: " + view.describe(group.best));
    }
    return toQt(text) + (view.winner && cellOf(*view.winner) == cell ? tr("\nThe winner is here.") : QString());
}

} // namespace tutti
