#include "trace/analysis/host_threads.h"

#include "core/lists.h"

namespace tutti::trace {

HostThreads::HostThreads(const Trace& trace, const Topology& topology) : trace_(trace), isMember_(trace.tracks.size()) {
    std::map<TrackId, std::vector<Time>> launches; // In order of time, as the links are.
    for (const Link& link : trace.links) {
        if (link.from.slice && link.to.slice && isCall(trace.labelOf(link.from.slice).kind) &&
            isDeviceWork(trace.labelOf(link.to.slice).kind)) {
            launches[link.from.track].push_back(link.from.time);
        }
    }
    launchesAny_ = !launches.empty();
    for (TrackId id = 0; id < trace.tracks.size() && topology.computeKind() == Kind::Kernel; ++id) {
        const Track& track = trace.tracks[id];
        if (track.isStream && (topology.trackHolds(id, Kind::Call) || topology.trackHolds(id, Kind::Sync))) {
            isMember_[id] = true;
            processes_[track.parent].push_back({id, std::move(launches[id])});
        }
    }
}

const std::vector<Time>& HostThreads::momentsOf(const Thread& thread) const {
    if (!thread.moments.empty()) {
        return thread.moments;
    }
    for (const LaneId id : trace_.tracks[thread.track].lanes) {
        for (const Slice& slice : trace_.lanes[id].slices) {
            if (slice.length() > 0 && isActivity(trace_.labels[slice.label].kind)) {
                append(thread.moments, {slice.start, slice.end});
            }
        }
    }
    std::ranges::sort(thread.moments);
    return thread.moments;
}

std::span<const HostThreads::Thread> HostThreads::fellowsOf(TrackId thread) const {
    return isMember_[thread] ? processes_.at(trace_.tracks[thread].parent) : std::span<const Thread>();
}

void HostThreads::preferLatest(Moment& best, const Thread& thread, Time time) const {
    const std::vector<Time>& moments = momentsOf(thread);
    if (const auto after = std::ranges::upper_bound(moments, time); after != moments.begin() && after[-1] > best.time) {
        best = {thread.track, after[-1]};
    }
}

HostThreads::Moment HostThreads::latest(Time time) const {
    Moment best;
    for (const auto& [process, threads] : processes_) {
        std::ranges::for_each(threads, [&](const Thread& thread) { preferLatest(best, thread, time); });
    }
    return best;
}

HostThreads::Moment HostThreads::latestBeside(TrackId thread, Time time) const {
    Moment best;
    for (const Thread& fellow : fellowsOf(thread)) {
        if (fellow.track != thread) {
            preferLatest(best, fellow, time);
        }
    }
    return best;
}

// The burst fills most of the quiet time, and its thread rests before and after. One that works on regardless does not.
HostThreads::Moment HostThreads::endOfBurstWithin(TrackId thread, Range quiet) const {
    Moment best;
    for (const Thread& fellow : fellowsOf(thread)) {
        const auto launch = std::ranges::lower_bound(fellow.launches, quiet.start);
        if (fellow.track == thread || launch == fellow.launches.end() || *launch >= quiet.end) {
            continue;
        }
        const std::vector<Time>& moments = momentsOf(fellow);
        const auto first = std::ranges::lower_bound(moments, quiet.start);
        const auto after = std::ranges::upper_bound(moments, quiet.end);
        const Time burst = first < after ? after[-1] - *first : 0;
        if (burst == 0 || burst < quiet.length() / 2) {
            continue;
        }
        const bool rests = (first == moments.begin() || *first - first[-1] >= burst / 10) &&
                           (after == moments.end() || *after - after[-1] >= burst / 10);
        if (rests && after[-1] > best.time) {
            best = {fellow.track, after[-1]};
        }
    }
    return best;
}

} // namespace tutti::trace
