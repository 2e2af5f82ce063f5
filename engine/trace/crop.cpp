#include "trace/crop.h"

#include "core/run_control.h"
#include "trace/analysis/ranges.h"
#include "trace/building/builder.h"

namespace tutti::trace {

Trace crop(const Trace& trace, Range range, const std::stop_token& stop) {
    range = clipped(range, trace.span);
    TraceBuilder builder(trace.format, {});
    builder.reach(range.start);
    builder.reach(range.end);
    builder.keepSpan();
    builder.origin() = trace.origin;
    DetailsStore::Copier copy(trace.details, builder.details());
    for (const Label& label : trace.labels) {
        builder.addLabel(label.name, label.category);
    }
    for (const Track& track : std::span(trace.tracks).subspan(1)) {
        const TrackId id = builder.addTrack(track.parent, track.name, track.isStream);
        if (track.rank != none && trace.ranks[track.rank].track == id) {
            builder.addRank(trace.ranks[track.rank]);
        }
    }
    for (const Track& track : trace.tracks) {
        for (std::size_t place = 0; place < track.children.size(); ++place) {
            builder.setOrder(track.children[place], static_cast<double>(place));
        }
    }
    for (const Lane& lane : trace.lanes) {
        throwIfStopped(stop);
        TraceBuilder::Group& group = builder.group(lane.track, lane.group);
        for (const Slice& slice : lane.touching(range)) {
            const auto [start, end] = clipped(slice.range(), range);
            if (lane.instants) {
                builder.addInstant(lane.track, start, slice.label, copy(slice.details));
            } else if (end > start || slice.length() == 0) {
                builder.addSlice(group, {start, end, slice.label, copy(slice.details)});
            }
        }
    }
    for (const Counter& counter : trace.counters) {
        TraceBuilder::Series& series = builder.series(counter.track, counter.name);
        const std::size_t last = counter.countUntil(range.end);
        for (std::size_t i = std::max<std::size_t>(counter.countUntil(range.start), 1) - 1; i < last; ++i) {
            series.set(std::max(counter.samples[i].time, range.start), counter.samples[i].value);
        }
    }
    for (const Link& link : trace.links) {
        if (std::min(link.from.time, link.to.time) >= range.start &&
            std::max(link.from.time, link.to.time) <= range.end) {
            const bool atEnd = link.from.slice && trace[link.from.slice].end == link.from.time;
            builder.addLink(link, {.source = atEnd ? AtBorder::Ending : AtBorder::Starting});
        }
    }
    return std::move(builder).finish(stop);
}

} // namespace tutti::trace
