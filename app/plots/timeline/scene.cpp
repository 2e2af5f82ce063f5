#include "plots/timeline/scene.h"

#include <QFontMetrics>

namespace tutti {

using namespace trace;

Scene::Scene(std::shared_ptr<const Trace> shown, const QFont& font)
    : trace(std::move(shown)), font(font), rowHeight(QFontMetrics(font).height() + 4), rows(*trace, rowHeight),
      namesWidth(12 * rowHeight), view(bounds()) {}

Range Scene::bounds() const {
    const Time margin = std::max<Time>(10, trace->span.length() / 100);
    return {trace->span.start - margin, trace->span.end + margin};
}

int Scene::scrollingTop() const {
    const int top = rulerHeight() + rows.pinnedHeight();
    return top + 3 * rowHeight <= size.height() ? top : rulerHeight();
}

QRect Scene::rectOf(const TrackRow& row) const {
    return {0, rulerHeight() + row.top - (isFixed(row) ? 0 : scroll), size.width(), row.height};
}

QRect Scene::foldButtonOf(const TrackRow& row) const {
    return {2 + std::min(row.level * 11, namesWidth / 2), rectOf(row).top(), rowHeight - 2, rowHeight};
}

QRect Scene::pinButtonOf(const TrackRow& row) const {
    return {namesWidth - rowHeight - 4, rectOf(row).top(), rowHeight, rowHeight};
}

const TrackRow* Scene::rowAt(int y) const {
    return y < rulerHeight() ? nullptr : rows.at(y - rulerHeight() + (y < scrollingTop() ? 0 : scroll));
}

SliceRef Scene::sliceAt(QPoint point) const {
    const TrackRow* row = rowAt(point.y());
    if (row == nullptr || row->kind != TrackRow::Kind::Lane || point.x() < namesWidth) {
        return {};
    }
    constexpr int reach = 3;
    const Lane& lane = trace->lanes[row->index];
    const Time time = scale().time(point.x() + 0.5);
    const std::size_t after = lane.firstFrom(time + 1);
    SliceRef nearest;
    double distance = lane.instants ? 2 * reach : reach;
    for (std::size_t i = std::max<std::size_t>(after, 1) - 1; i < std::min(after + 1, lane.slices.size()); ++i) {
        const Slice& slice = lane.slices[i];
        const double own =
            static_cast<double>(std::max(slice.start - time, time - slice.end)) * scale().pixelsPerNanosecond();
        if (own <= distance) {
            nearest = trace->refOf(row->index, slice);
            distance = own;
        }
    }
    return nearest;
}

int Scene::markerAt(QPoint point) const {
    for (int i = static_cast<int>(markers.size()); i-- > 0;) {
        const double offset = point.x() - scale().x(markers[i].time);
        const int flag = point.y() < rulerHeight() ? QFontMetrics(font).horizontalAdvance(markers[i].name) + 8 : 4;
        if (offset >= -4 && offset <= flag) {
            return i;
        }
    }
    return -1;
}

void Scene::show(const Evidence& evidence, bool zoom) {
    const Range wanted = evidence.range;
    selected = evidence.slice;
    const Time middle = wanted.start + wanted.length() / 2;
    const double pixels = static_cast<double>(wanted.length()) * scale().pixelsPerNanosecond();
    if ((zoom || pixels < 3) && wanted.length() > 0) {
        view = confined(zoomed(wanted, middle, zoom ? 1.8 : 40), bounds());
    } else if (wanted.end < view.start || wanted.start > view.end) {
        view = confined({wanted.start - view.length() / 3, wanted.start + view.length() - view.length() / 3}, bounds());
    }
    if (evidence.track != none) {
        currentTrack = evidence.track;
        rows.expose(evidence.track);
        if (const TrackRow* row = rows.ofPlace(evidence.track, evidence.slice.lane)) {
            scrollTo(*row);
        }
    }
}

void Scene::scrollTo(const TrackRow& row) {
    const QRect rect = rectOf(row);
    if (!isFixed(row) && (rect.top() < scrollingTop() || rect.bottom() >= size.height())) {
        scroll = std::clamp(scroll + rect.top() - (2 * scrollingTop() + size.height()) / 3, 0, mostScroll());
    }
}

} // namespace tutti
