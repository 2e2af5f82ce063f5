// All that decides what a timeline shows, and where on a surface each thing lies.
#pragma once

#include "plots/timeline/time_scale.h"
#include "plots/timeline/track_rows.h"
#include "trace/analysis/analysis.h"
#include "trace/slice_search.h"

#include <QFont>
#include <QRect>
#include <memory>

namespace tutti {

struct Marker {
    Time time;
    QString name;
};

/// Where the user is in a scene, which Back returns to.
struct ScenePlace {
    bool operator==(const ScenePlace&) const = default;

    trace::Range view;
    int scroll = 0;
    trace::SliceRef selected;
    trace::TrackId currentTrack = trace::none;
    std::optional<trace::Range> highlight;
    std::set<trace::TrackId> folded;
};

class Scene {
public:
    Scene(std::shared_ptr<const trace::Trace> shown, const QFont& font);
    Scene(std::shared_ptr<const TraceOutline> shown, const QFont& font);

    const std::shared_ptr<const TraceOutline> outline;
    const std::shared_ptr<const trace::Trace> trace;
    const QFont font;
    const int rowHeight;
    TrackRows rows;
    QSize size;
    int namesWidth;
    /// The bounds are at least this long, so that a shorter trace can be shown at the scale of a longer one.
    Time leastLength = 0;
    trace::Range view;
    /// How far the rows that are not pinned have moved up.
    int scroll = 0;

    trace::SliceRef selected;
    trace::TrackId currentTrack = trace::none;
    std::optional<trace::Range> range;
    /// A stretch of time that is pointed out, such as a gap that a finding names. Unlike the range, it selects nothing.
    std::optional<trace::Range> highlight;
    /// In order of time.
    std::vector<Marker> markers;
    bool showsArrows = true;
    /// Each fades all else.
    std::shared_ptr<const trace::CriticalPath> path;
    std::shared_ptr<const trace::SliceSearch> search;

    /// The trace's span, with a margin.
    trace::Range bounds() const;
    TimeScale scale() const {
        return {view, static_cast<double>(namesWidth), std::max(1.0, 0.0 + size.width() - namesWidth)};
    }
    int rulerHeight() const { return rowHeight + 6; }
    /// Pinned rows stay put above this, unless they would leave no room for others.
    int scrollingTop() const;
    int mostScroll() const { return std::max(0, rulerHeight() + rows.height() - size.height()); }

    QRect rectOf(const TrackRow& row) const;
    QRect foldButtonOf(const TrackRow& row) const;
    QRect pinButtonOf(const TrackRow& row) const;
    /// The part of a summary's row that one of its bands takes.
    QRect bandOf(const TrackRow& row, std::size_t band) const;
    /// The room beside the rank's name for a bar of the band's share of the view.
    QRect totalOf(const TrackRow& row, std::size_t band) const;
    const TrackRow* rowAt(int y) const;
    /// The slice under a point or, since some are thinner than a pixel, one very near it.
    trace::SliceRef sliceAt(QPoint point) const;
    /// Its index, or -1.
    int markerAt(QPoint point) const;

    /// Brings the evidence into view and selects it. Without `zoom`, the view moves only if it must.
    void show(const trace::Evidence& evidence, bool zoom);
    void scrollTo(const TrackRow& row);
    ScenePlace place() const { return {view, scroll, selected, currentTrack, highlight, rows.folded()}; }
    void goTo(const ScenePlace& place);

    /// The arrows of the selected slice. They are kept, since finding those of a long slice takes many frames' time.
    const std::vector<std::uint32_t>& linksOfSelected() const;

private:
    trace::SliceRef sliceNear(trace::LaneId id, int x) const;
    bool isFixed(const TrackRow& row) const { return row.pinned && scrollingTop() > rulerHeight(); }

    mutable trace::SliceRef linked_;
    mutable std::vector<std::uint32_t> links_;
};

} // namespace tutti
