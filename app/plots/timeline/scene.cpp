#include "plots/timeline/scene.h"

#include <QFontMetrics>

namespace tutti {

using namespace trace;

Scene::Scene(std::shared_ptr<const Trace> shown, const QFont& font)
    : Scene(std::make_shared<const TraceOutline>(std::move(shown)), font) {}

Scene::Scene(std::shared_ptr<const TraceOutline> shown, const QFont& font)
    : outline(std::move(shown)), trace(outline->trace), font(font), rowHeight(QFontMetrics(font).height() + 4),
      rows(*outline, rowHeight), namesWidth(12 * rowHeight), view(bounds()) {}

Range Scene::bounds() const {
    const Time length = std::max(trace->span.length(), leastLength);
    const Time margin = std::max<Time>(10, length / 100);
    // The other trace may be so long that this one's start and its length together would overflow.
    const Time end = trace->span.start + std::min(length, farthestTime - trace->span.start);
    return {trace->span.start - margin, end + margin};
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

QRect Scene::bandOf(const TrackRow& row, std::size_t band) const {
    constexpr int edgePercents[] = {0, 46, 82, 100};
    const auto edge = [&](std::size_t index) {
        return rectOf(row).top() + 2 + (row.height - 3) * edgePercents[index] / 100;
    };
    return {namesWidth, edge(band), size.width() - namesWidth, edge(band + 1) - edge(band)};
}

QRect Scene::totalOf(const TrackRow& row, std::size_t band) const {
    const QRect own = bandOf(row, band);
    const int left = 5 * rowHeight;
    return {left, own.top(), std::max(0, pinButtonOf(row).left() - left), own.height()};
}

const TrackRow* Scene::rowAt(int y) const {
    return y < rulerHeight() ? nullptr : rows.at(y - rulerHeight() + (y < scrollingTop() ? 0 : scroll));
}

SliceRef Scene::sliceAt(QPoint point) const {
    const TrackRow* row = rowAt(point.y());
    if (row == nullptr || point.x() < namesWidth) {
        return {};
    }
    if (row->kind != TrackRow::Kind::Summary) {
        return row->kind == TrackRow::Kind::Lane ? sliceNear(row->index, point.x()) : SliceRef();
    }
    // The bands are thin, so a slice of another will do where the one under the point has none.
    SliceRef other;
    for (const LaneId lane : outline->ranks[row->index].lanes()) {
        const SliceRef slice = sliceNear(lane, point.x());
        if (const Band band = slice ? outline->bands[(*trace)[slice].label] : Band::None; band != Band::None) {
            if (bandOf(*row, static_cast<std::size_t>(band)).contains(point)) {
                return slice;
            }
            other = slice;
        }
    }
    return other;
}

SliceRef Scene::sliceNear(LaneId id, int x) const {
    constexpr int reach = 3;
    const Lane& lane = trace->lanes[id];
    const Time time = scale().time(x + 0.5);
    const std::size_t after = lane.firstFrom(time + 1);
    SliceRef nearest;
    double distance = lane.instants ? 2 * reach : reach;
    for (std::size_t i = std::max<std::size_t>(after, 1) - 1; i < std::min(after + 1, lane.slices.size()); ++i) {
        const Slice& slice = lane.slices[i];
        const double own =
            static_cast<double>(std::max(slice.start - time, time - slice.end)) * scale().pixelsPerNanosecond();
        if (own <= distance) {
            nearest = trace->refOf(id, slice);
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

void Scene::goTo(const ScenePlace& place) {
    view = place.view;
    scroll = place.scroll;
    selected = place.selected;
    currentTrack = place.currentTrack;
    highlight = place.highlight;
    rows.setFolded(place.folded);
}

const std::vector<std::uint32_t>& Scene::linksOfSelected() const {
    if (std::exchange(linked_, selected) != selected) {
        links_ = selected ? trace->linksOf(selected) : std::vector<std::uint32_t>();
    }
    return links_;
}

} // namespace tutti
