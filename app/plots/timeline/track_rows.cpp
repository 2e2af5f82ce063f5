#include "plots/timeline/track_rows.h"

#include "plots/qt_text.h"

namespace tutti {

using namespace trace;

TrackRows::TrackRows(const TraceOutline& outline, int rowHeight)
    : outline_(outline), trace_(*outline.trace), rowHeight_(rowHeight), passes_(trace_.tracks.size(), true) {
    foldRanks();
}

bool TrackRows::isRank(TrackId track) const {
    const std::uint32_t rank = trace_.tracks[track].rank;
    return rank != none && trace_.ranks[rank].track == track;
}

// A host's stacks of calls are deep enough to push the devices off a small screen.
std::vector<TrackId> TrackRows::devicesFirst(TrackId parent) const {
    std::vector<TrackId> children = trace_.tracks[parent].children;
    std::ranges::stable_partition(children,
                                  [this](TrackId track) { return outline_.hasDeviceWork[track] || isRank(track); });
    return children;
}

const TrackRow* TrackRows::at(int y) const {
    const auto row = std::ranges::upper_bound(rows_, y, {}, &TrackRow::bottom);
    return y >= 0 && row != rows_.end() ? &*row : nullptr;
}

const TrackRow* TrackRows::ofTrack(TrackId track) const {
    return track == none || rowOfTrack_[track] == none ? nullptr : &rows_[rowOfTrack_[track]];
}

const TrackRow* TrackRows::ofPlace(TrackId track, LaneId lane) const {
    if (lane != none && rowOfLane_[lane] != none) {
        return &rows_[rowOfLane_[lane]];
    }
    while (track != Trace::root && passes_[track] && rowOfTrack_[track] == none) {
        track = trace_.tracks[track].parent;
    }
    return ofTrack(track);
}

bool TrackRows::canFold(TrackId track) const {
    const Track& own = trace_.tracks[track];
    return isRank(track) || own.lanes.size() + own.counters.size() > 1 ||
           (track != Trace::root &&
            std::ranges::any_of(own.children, [this](TrackId id) { return outline_.hasContent[id]; }));
}

void TrackRows::setFolded(TrackId track, bool folded) {
    folded_.erase(track);
    if (folded && canFold(track)) {
        folded_.insert(track);
    }
    rebuild();
}

void TrackRows::foldAll(bool folded) {
    folded_.clear();
    for (TrackId track = 0; folded && track < trace_.tracks.size(); ++track) {
        if (isRank(track) || (trace_.tracks[track].children.empty() && canFold(track))) {
            folded_.insert(track);
        }
    }
    rebuild();
}

void TrackRows::foldRanks() {
    for (const trace::JobRank& rank : trace_.ranks) {
        folded_.insert(rank.track);
    }
    rebuild();
}

void TrackRows::setFolded(std::set<TrackId> tracks) {
    folded_ = std::move(tracks);
    rebuild();
}

void TrackRows::expose(TrackId track) {
    for (; track != none; track = trace_.tracks[track].parent) {
        folded_.erase(track);
    }
    rebuild();
}

void TrackRows::setPinned(TrackId track, bool pinned) {
    pinned_.erase(track);
    if (pinned) {
        pinned_.insert(track);
    }
    rebuild();
}

void TrackRows::setFilter(const QString& text) {
    const std::vector<Track>& tracks = trace_.tracks;
    for (TrackId id = 0; id < tracks.size(); ++id) {
        passes_[id] = toQt(tracks[id].name).contains(text, Qt::CaseInsensitive) ||
                      (id != Trace::root && tracks[id].parent != Trace::root && passes_[tracks[id].parent]);
    }
    for (TrackId id = tracks.size(); --id > Trace::root;) {
        if (passes_[id] && outline_.hasContent[id] && tracks[id].parent != Trace::root) {
            passes_[tracks[id].parent] = true;
        }
    }
    rebuild();
}

std::vector<LaneId> TrackRows::lanes() const {
    std::vector<LaneId> found;
    for (LaneId lane = 0; lane < trace_.lanes.size(); ++lane) {
        if (passes_[trace_.lanes[lane].track] || isPinned(trace_.lanes[lane].track)) {
            found.push_back(lane);
        }
    }
    return found;
}

void TrackRows::rebuild() {
    rows_.clear();
    rowOfTrack_.assign(trace_.tracks.size(), none);
    rowOfLane_.assign(trace_.lanes.size(), none);
    for (const TrackId track : pinned_) {
        if (rowOfTrack_[track] == none) {
            add(track, 0, true);
        }
    }
    pinnedHeight_ = height();
    for (const TrackId track : devicesFirst(Trace::root)) {
        add(track, 0, false);
    }
    if (const Track& root = trace_.tracks[Trace::root]; !root.lanes.empty() || !root.counters.empty()) {
        add(Trace::root, 0, false);
    }
}

void TrackRows::add(TrackId id, int level, bool pinned) {
    if (!outline_.hasContent[id] || rowOfTrack_[id] != none || (!pinned && !passes_[id])) {
        return;
    }
    const Track& track = trace_.tracks[id];
    const std::size_t first = rowOfTrack_[id] = rows_.size();
    const auto addRow = [&](TrackRow::Kind kind, std::uint32_t index) {
        if (rows_.size() > first && isFolded(id)) {
            return;
        }
        if (kind == TrackRow::Kind::Lane) {
            rowOfLane_[index] = rows_.size();
        }
        constexpr std::size_t fewRanks = 6;
        const bool isTall =
            kind == TrackRow::Kind::Counter || (kind == TrackRow::Kind::Summary && trace_.ranks.size() <= fewRanks);
        rows_.push_back(
            {kind, id, index, level, rows_.size() == first, pinned, height(), isTall ? 2 * rowHeight_ : rowHeight_});
    };
    if (isRank(id) && isFolded(id)) {
        return addRow(TrackRow::Kind::Summary, track.rank);
    }
    if (track.lanes.empty()) {
        addRow(TrackRow::Kind::Title, 0);
    }
    for (const LaneId lane : track.lanes) {
        addRow(TrackRow::Kind::Lane, lane);
    }
    for (const std::uint32_t counter : track.counters) {
        addRow(TrackRow::Kind::Counter, counter);
    }
    if (isFolded(id) || id == Trace::root) {
        return;
    }
    for (const TrackId child : isRank(id) ? devicesFirst(id) : track.children) {
        add(child, level + 1, pinned);
    }
}

} // namespace tutti
