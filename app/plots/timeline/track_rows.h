// Which rows a timeline has, given the tracks that are folded, pinned or filtered out.
#pragma once

#include "plots/timeline/trace_outline.h"

#include <QString>
#include <set>

namespace tutti {

struct TrackRow {
    /// A summary stands for all of a rank that is folded.
    enum class Kind { Title, Lane, Counter, Summary };

    Kind kind = Kind::Title;
    trace::TrackId track = 0;
    std::uint32_t index = 0; ///< Of the lane, the counter or the rank.
    int level = 0;
    bool first = false; ///< It bears the track's name.
    bool pinned = false;
    int top = 0; ///< From the first row.
    int height = 0;

    int bottom() const { return top + height; }
};

class TrackRows {
public:
    /// Ranks are folded at first.
    TrackRows(const TraceOutline& outline, int rowHeight);

    /// Pinned ones come first.
    const std::vector<TrackRow>& all() const { return rows_; }
    int height() const { return rows_.empty() ? 0 : rows_.back().bottom(); }
    int pinnedHeight() const { return pinnedHeight_; }

    /// Each is null if there is none.
    const TrackRow* at(int y) const;
    const TrackRow* ofTrack(trace::TrackId track) const;
    /// The lane's row or, if that is folded away, the row that stands for it.
    const TrackRow* ofPlace(trace::TrackId track, trace::LaneId lane) const;

    bool canFold(trace::TrackId track) const;
    bool isFolded(trace::TrackId track) const { return folded_.contains(track); }
    bool isPinned(trace::TrackId track) const { return pinned_.contains(track); }
    void setFolded(trace::TrackId track, bool folded);
    void foldAll(bool folded);
    void foldRanks();
    const std::set<trace::TrackId>& folded() const { return folded_; }
    void setFolded(std::set<trace::TrackId> tracks);
    /// Unfolds it and its ancestors.
    void expose(trace::TrackId track);
    void setPinned(trace::TrackId track, bool pinned);

    /// Keeps the tracks whose names hold the text, with their ancestors and descendants.
    void setFilter(const QString& text);
    bool passesFilter(trace::TrackId track) const { return passes_[track]; }
    /// Of the tracks that pass the filter, folded or not.
    std::vector<trace::LaneId> lanes() const;

private:
    void rebuild();
    void add(trace::TrackId track, int level, bool pinned);
    bool isRank(trace::TrackId track) const;
    std::vector<trace::TrackId> devicesFirst(trace::TrackId parent) const;

    const TraceOutline& outline_;
    const trace::Trace& trace_;
    int rowHeight_;
    std::vector<bool> passes_;
    std::set<trace::TrackId> folded_;
    std::set<trace::TrackId> pinned_;

    std::vector<TrackRow> rows_;
    std::vector<std::uint32_t> rowOfTrack_;
    std::vector<std::uint32_t> rowOfLane_;
    int pinnedHeight_ = 0;
};

} // namespace tutti
