#include "plots/timeline/scene_painter.h"

#include "core/lists.h"
#include "plots/qt_text.h"

#include <QObject>
#include <cmath>
#include <fmt/format.h>

namespace tutti {

using namespace trace;

namespace {

/// Qt's rasteriser mishandles coordinates far off the surface.
double nearby(double x) {
    return std::clamp(x, -20'000.0, 20'000.0);
}

/// Four digits, with k, M, G or T where they would not be enough.
std::string showAmount(double amount) {
    const char* prefix = "";
    for (const char* larger : {" k", " M", " G", " T"}) {
        if (std::abs(amount) >= (*prefix == 0 ? 9999.5 : 999.95)) {
            amount /= 1000;
            prefix = larger;
        }
    }
    return fmt::format("{:.4g}{}", amount, prefix);
}

void drawPin(QPainter& painter, QPointF centre) {
    painter.drawLine(centre + QPointF(0, 1), centre + QPointF(0, 6));
    const QPointF head[] = {centre + QPointF(-2, -5), centre + QPointF(2, -5), centre + QPointF(2, -1),
                            centre + QPointF(4, 1),   centre + QPointF(-4, 1), centre + QPointF(-2, -1)};
    painter.drawPolygon(head, std::size(head));
}

} // namespace

ScenePainter::ScenePainter(const Scene& scene, const QPalette& palette)
    : scene_(scene), palette_(palette), colours_(palette), lanes_(scene, colours_) {}

void ScenePainter::draw(QPainter& painter, TrackId hovered) {
    const int width = scene_.size.width();
    const int height = scene_.size.height();
    const int ruler = scene_.rulerHeight();
    const int scrolling = scene_.scrollingTop();
    painter.save();
    painter.setFont(scene_.font);
    painter.fillRect(0, 0, width, height, colours_.background);
    drawRows(painter, {0, ruler, width, scrolling - ruler}, hovered);
    drawRows(painter, {0, scrolling, width, height - scrolling}, hovered);

    painter.setClipRect(scene_.namesWidth, ruler, width, height);
    if (scene_.rows.all().empty()) {
        painter.setPen(colours_.muted);
        painter.drawText(QRect(scene_.namesWidth, ruler, width - scene_.namesWidth, height - ruler), Qt::AlignCenter,
                         scene_.trace->lanes.empty() && scene_.trace->counters.empty()
                             ? QObject::tr("This trace has no events.")
                             : QObject::tr("No track matches the filter."));
    }
    drawArrows(painter);
    painter.setClipping(false);
    drawRuler(painter);
    if (scrolling > ruler) {
        painter.fillRect(0, scrolling - 1, width, 2, colours_.muted);
    }
    painter.fillRect(scene_.namesWidth - 1, 0, 1, height, palette_.mid());
    painter.setClipRect(scene_.namesWidth, 0, width, height);
    drawSelection(painter);
    drawMarkers(painter);
    painter.restore();
}

void ScenePainter::drawRows(QPainter& painter, const QRect& area, TrackId hovered) {
    const TrackRow* row = area.isEmpty() ? nullptr : scene_.rowAt(area.top());
    const TrackRow* const end = scene_.rows.all().data() + scene_.rows.all().size();
    painter.setClipRect(area);
    for (; row != nullptr && row != end && scene_.rectOf(*row).top() <= area.bottom(); ++row) {
        const QRect whole = scene_.rectOf(*row);
        if (row->pinned != scene_.rowAt(area.top())->pinned && scene_.scrollingTop() > scene_.rulerHeight()) {
            break;
        }
        const QRect rect = whole.adjusted(scene_.namesWidth, 0, 0, 0);
        if (row->kind == TrackRow::Kind::Title) {
            painter.fillRect(whole, palette_.window());
        }
        if (row->first || row->kind == TrackRow::Kind::Counter) {
            painter.fillRect(whole.left(), whole.top(), whole.width(), 1, colours_.grid);
        }
        if (rect.isEmpty()) {
            continue;
        }
        if (row->kind == TrackRow::Kind::Lane) {
            lanes_.drawLane(painter, rect, row->index);
        } else if (row->kind == TrackRow::Kind::Summary) {
            lanes_.drawSummary(painter, *row);
        } else if (row->kind == TrackRow::Kind::Counter) {
            lanes_.drawCounter(painter, rect, scene_.trace->counters[row->index]);
        }
        drawName(painter, *row, row->track == hovered);
    }
}

void ScenePainter::drawName(QPainter& painter, const TrackRow& row, bool hovered) const {
    const Trace& trace = *scene_.trace;
    const QRect button = scene_.foldButtonOf(row);
    const bool pinned = scene_.rows.isPinned(row.track);
    const bool hasPin = row.first && (pinned || hovered);
    QRect rect(button.right() + 1, button.top(),
               scene_.namesWidth - button.right() - 6 - (hasPin ? scene_.rowHeight : 0), scene_.rowHeight);
    if (row.kind == TrackRow::Kind::Summary) {
        rect.setRight(scene_.totalOf(row, 0).left() - 2);
    }
    const auto write = [&](const std::string& text, const QColor& colour) {
        painter.setPen(colour);
        painter.drawText(rect, Qt::AlignVCenter | Qt::TextSingleLine,
                         painter.fontMetrics().elidedText(toQt(shortName(text, 200)), Qt::ElideMiddle, rect.width()));
    };
    if (row.track == scene_.currentTrack) {
        painter.fillRect(0, button.top(), 3, row.height, palette_.highlight());
    }
    if (row.kind == TrackRow::Kind::Counter) {
        const Counter& counter = trace.counters[row.index];
        const Extremes extremes = counter.extremes(0, counter.samples.size());
        write(counter.name, colours_.text);
        rect.translate(0, scene_.rowHeight - 2);
        write(showAmount(std::min(0.0, extremes.least)) + " to " + showAmount(std::max(0.0, extremes.most)),
              colours_.muted);
        return;
    }
    if (!row.first) {
        if (const Lane& lane = trace.lanes[row.index]; lane.depth == 0) {
            write(lane.group.empty() ? "overlapping" : lane.group, colours_.muted);
        }
        return;
    }
    write(pinned ? trace.pathOf(row.track) : trace.tracks[row.track].name, colours_.text);
    if (!hasPin && !scene_.rows.canFold(row.track)) {
        return;
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colours_.muted, 1.3));
    if (scene_.rows.canFold(row.track)) {
        const QPointF centre = QRectF(button).center();
        const bool folded = scene_.rows.isFolded(row.track);
        const auto turned = [&](double x, double y) { return centre + (folded ? QPointF(y, x) : QPointF(x, y)); };
        const QPointF chevron[] = {turned(-3.5, -2), turned(0, 2), turned(3.5, -2)};
        painter.drawPolyline(chevron, 3);
    }
    if (hasPin) {
        painter.setBrush(pinned ? QBrush(colours_.muted) : Qt::NoBrush);
        drawPin(painter, QRectF(scene_.pinButtonOf(row)).center());
    }
    painter.setRenderHint(QPainter::Antialiasing, false);
}

void ScenePainter::drawRuler(QPainter& painter) const {
    const int height = scene_.rulerHeight();
    const int width = scene_.size.width();
    painter.fillRect(0, 0, width, height, palette_.window());
    painter.fillRect(0, height - 1, width, 1, palette_.mid());
    const TimeScale scale = scene_.scale();
    const Ruler ruler = rulerOf(scale, scene_.trace->span.start, 5 * scene_.rowHeight);
    painter.setPen(colours_.muted);
    painter.drawText(QRect(8, 0, scene_.namesWidth - 14, height), Qt::AlignVCenter,
                     ruler.base.empty() ? QObject::tr("Time from the start")
                                        : QObject::tr("Time from %1").arg(toQt(ruler.base)));
    for (const Tick& tick : ruler.ticks) {
        const int x = static_cast<int>(scale.x(tick.time));
        painter.fillRect(x, 5, 1, height - 5, colours_.muted);
        if (const QString text = toQt(tick.text); x + 4 + painter.fontMetrics().horizontalAdvance(text) < width) {
            painter.drawText(QRect(x + 4, 0, width, height), Qt::AlignVCenter, text);
        }
    }
}

void ScenePainter::drawArrow(QPainter& painter, const Link& link) const {
    const TrackRow* fromRow = scene_.rows.ofPlace(link.from.track, link.from.slice.lane);
    const TrackRow* toRow = scene_.rows.ofPlace(link.to.track, link.to.slice.lane);
    if (fromRow == nullptr || toRow == nullptr || (fromRow == toRow && toRow->kind == TrackRow::Kind::Summary)) {
        return;
    }
    const auto pointOf = [&](const TrackRow& row, Time time) {
        const int y = scene_.rectOf(row).center().y() + 1;
        const bool underPinned = !row.pinned && scene_.rows.pinnedHeight() > 0 && y < scene_.scrollingTop();
        return QPointF(scene_.scale().x(time), underPinned ? scene_.scrollingTop() : y);
    };
    QLineF line(pointOf(*fromRow, link.from.time), pointOf(*toRow, link.to.time));
    // An end that is out of view would make the line nearly level, and strike its row's names through. So it is a stub.
    const auto inView = [this](Time time) { return time >= scene_.view.start && time <= scene_.view.end; };
    const QPointF stub(line.dx() < 0 ? -60 : 60,
                       std::clamp(line.dy(), -2.0 * scene_.rowHeight, 2.0 * scene_.rowHeight));
    if (!inView(link.from.time)) {
        line.setP1(line.p2() - stub);
    } else if (!inView(link.to.time)) {
        line.setP2(line.p1() + stub);
    }
    if (line.length() < 1 || line.x2() != nearby(line.x2()) || std::min(line.y1(), line.y2()) > scene_.size.height() ||
        std::max(line.y1(), line.y2()) < 0) {
        return;
    }
    const QPointF along = (line.p2() - line.p1()) / line.length();
    const QPointF across(-along.y(), along.x());
    painter.drawLine(line);
    const QPointF head[] = {line.p2(), line.p2() - 6 * along + 2.5 * across, line.p2() - 6 * along - 2.5 * across};
    painter.drawConvexPolygon(head, 3);
}

bool ScenePainter::drawFew(QPainter& painter, std::span<const Link> links) const {
    constexpr std::size_t mostArrows = 120;
    const Range view = scene_.view;
    const auto startOf = [](const Link& link) { return link.from.time; };
    const std::span starting(std::ranges::lower_bound(links, view.start, {}, startOf),
                             std::ranges::upper_bound(links, view.end, {}, startOf));
    if (starting.size() > 100 * mostArrows) {
        return false;
    }
    std::vector<Link> whole = thoseWhere(
        starting, [view](const Link& link) { return link.to.time >= view.start && link.to.time <= view.end; });
    if (whole.size() > mostArrows) {
        return false;
    }
    for (const Link& link : whole) {
        drawArrow(painter, link);
    }
    return true;
}

void ScenePainter::drawArrows(QPainter& painter) const {
    const Trace& trace = *scene_.trace;
    const auto use = [&](QColor colour, double width, int alpha) {
        colour.setAlpha(alpha);
        painter.setPen(QPen(colour, width));
        painter.setBrush(colour);
    };
    painter.setRenderHint(QPainter::Antialiasing);
    bool all = true;
    if (scene_.path) {
        use(colours_.critical, 1, 255);
        all = drawFew(painter, scene_.path->jumps);
    } else if (scene_.showsArrows) {
        use(colours_.text, 1, 95);
        all = drawFew(painter, trace.links);
    }
    use(colours_.text, 1.6, 255);
    const std::vector<std::uint32_t>& own = scene_.linksOfSelected();
    for (const std::uint32_t link : std::span(own).first(std::min<std::size_t>(own.size(), 40))) {
        drawArrow(painter, trace.links[link]);
    }
    painter.setRenderHint(QPainter::Antialiasing, false);
    const auto isSummary = [](const TrackRow& row) { return row.kind == TrackRow::Kind::Summary; };
    if (!all && !std::ranges::all_of(scene_.rows.all(), isSummary)) {
        drawTag(painter, {scene_.size.width(), scene_.size.height() - scene_.rowHeight},
                QObject::tr("Too many arrows at this zoom"), palette_.window().color(), colours_.muted);
    }
}

void ScenePainter::drawTag(QPainter& painter, QPoint corner, const QString& text, const QColor& fill,
                           const QColor& ink) const {
    const int width = painter.fontMetrics().horizontalAdvance(text) + 8;
    const QRect box(std::min(corner.x(), scene_.size.width() - width), corner.y(), width, scene_.rowHeight);
    painter.fillRect(box, fill);
    painter.setPen(ink);
    painter.drawText(box, Qt::AlignCenter | Qt::TextSingleLine, text);
}

QRectF ScenePainter::boxOf(Range range, int top, int height) const {
    const TimeScale scale = scene_.scale();
    const double left = std::floor(nearby(scale.x(range.start)));
    return QRectF(left, top, std::max(1.0, std::round(nearby(scale.x(range.end))) - left), height);
}

void ScenePainter::drawSelection(QPainter& painter) const {
    const TrackRow* row =
        scene_.selected ? scene_.rows.ofPlace(scene_.trace->trackOf(scene_.selected), scene_.selected.lane) : nullptr;
    if (row != nullptr && scene_.rowAt(scene_.rectOf(*row).center().y()) == row) {
        painter.setPen(QPen(colours_.text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(
            boxOf((*scene_.trace)[scene_.selected].range(), scene_.rectOf(*row).top() + 1, row->height - 1));
    }
    if (scene_.range) {
        drawStretch(painter, *scene_.range, palette_.highlight().color(), palette_.highlightedText().color());
    }
    if (scene_.highlight) {
        drawStretch(painter, *scene_.highlight, QColor(0xe69f00), colours_.caption);
    }
}

void ScenePainter::drawStretch(QPainter& painter, Range range, const QColor& colour, const QColor& ink) const {
    if (range.end < scene_.view.start || range.start > scene_.view.end) {
        return;
    }
    const TimeScale scale = scene_.scale();
    const QRectF band = boxOf(range, 0, scene_.size.height());
    painter.fillRect(QRectF(band.left(), 0, 1, band.height()), colour);
    painter.fillRect(QRectF(band.right() - 1, 0, 1, band.height()), colour);
    // It is faint over the rows, where it may fill the view and would change the slices' colours.
    painter.fillRect(band, translucent(colour, 0.06F));
    painter.fillRect(boxOf(range, 0, scene_.rulerHeight()), translucent(colour, 0.2F));
    const QString text = toQt(formatDuration(range.length()));
    const double middle = band.intersected(QRectF(scale.left, 0, scale.width, 1)).center().x();
    const int left = static_cast<int>(middle) - painter.fontMetrics().horizontalAdvance(text) / 2 - 4;
    drawTag(painter, {std::max(scene_.namesWidth, left), 3}, text, colour, ink);
}

void ScenePainter::drawMarkers(QPainter& painter) const {
    for (const Marker& marker : scene_.markers) {
        if (marker.time >= scene_.view.start && marker.time <= scene_.view.end) {
            const int x = static_cast<int>(scene_.scale().x(marker.time));
            painter.fillRect(x, 3, 1, scene_.size.height(), colours_.text);
            drawTag(painter, {x, 3}, marker.name, colours_.text, colours_.background);
        }
    }
}

} // namespace tutti
