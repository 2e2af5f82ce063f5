#include "gui/timeline/navigation.h"

namespace tutti {

using namespace trace;

namespace {

Time middleOf(Range range) {
    return range.start + range.length() / 2;
}

} // namespace

void selectAlong(Scene& scene, int step) {
    if (!scene.selected) {
        return selectAcross(scene, 1);
    }
    const SliceRef next{scene.selected.lane, scene.selected.index + step};
    if (next.index < scene.trace->lanes[next.lane].slices.size()) {
        scene.show(Evidence::of(*scene.trace, next), false);
    }
}

void selectAcross(Scene& scene, int step) {
    const Trace& trace = *scene.trace;
    const std::vector<TrackRow>& rows = scene.rows.all();
    const bool fromSlice = scene.selected && trace.trackOf(scene.selected) == scene.currentTrack;
    const TrackRow* from = fromSlice ? scene.rows.ofPlace(scene.currentTrack, scene.selected.lane)
                                     : scene.rows.ofTrack(scene.currentTrack);
    const Time time = middleOf(scene.selected ? clipped(trace[scene.selected].range(), scene.view) : scene.view);
    for (std::size_t i = from != nullptr ? from - rows.data() + step : 0; i < rows.size(); i += step) {
        const TrackRow& row = rows[i];
        const auto inView =
            row.kind == TrackRow::Kind::Lane ? trace.lanes[row.index].touching(scene.view) : std::span<const Slice>();
        if (row.first || !inView.empty()) {
            const auto nearest = std::ranges::lower_bound(inView, time, {}, &Slice::end);
            scene.selected = inView.empty()
                                 ? SliceRef()
                                 : trace.refOf(row.index, nearest == inView.end() ? inView.back() : *nearest);
            scene.currentTrack = row.track;
            return scene.scrollTo(row);
        }
    }
}

void goToMarker(Scene& scene, int step) {
    // The view cannot centre on a marker near an end, so those that would not move it are passed over.
    for (std::size_t i = step > 0 ? 0 : scene.markers.size() - 1; i < scene.markers.size(); i += step) {
        const Time start = scene.markers[i].time - scene.view.length() / 2;
        const Range view = confined({start, start + scene.view.length()}, scene.bounds());
        if ((view.start - scene.view.start) * step > 0) {
            scene.view = view;
            return;
        }
    }
}

void fitSelection(Scene& scene) {
    if (scene.selected) {
        scene.show(Evidence::of(*scene.trace, scene.selected), true);
    } else if (const std::optional<Range> range = scene.highlight ? scene.highlight : scene.range) {
        scene.view = zoomed(*range, middleOf(*range), 1.1);
    }
}

void rangeFromSelection(Scene& scene) {
    const Range wanted = scene.selected ? (*scene.trace)[scene.selected].range() : scene.highlight.value_or(scene.view);
    if (const Range range = clipped(wanted, scene.trace->span); range.length() > 0) {
        scene.range = range;
        scene.highlight.reset();
    }
}

void clearSelection(Scene& scene) {
    if (!scene.selected && !scene.highlight) {
        scene.range.reset();
    }
    scene.selected = {};
    scene.highlight.reset();
}

void toggleFold(Scene& scene, TrackId track) {
    if (track != none) {
        scene.rows.setFolded(track, !scene.rows.isFolded(track));
    }
}

void togglePin(Scene& scene, TrackId track) {
    if (track != none) {
        scene.rows.setPinned(track, !scene.rows.isPinned(track));
    }
}

} // namespace tutti
