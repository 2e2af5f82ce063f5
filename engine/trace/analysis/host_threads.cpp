#include "trace/analysis/host_threads.h"

namespace tutti::trace {

HostThreads::HostThreads(const Trace& trace, const Topology& topology, Range range)
    : trace_(trace), topology_(topology), isMember_(trace.tracks.size()) {
    for (TrackId id = 0; id < trace.tracks.size() && topology.computeKind() == Kind::Kernel; ++id) {
        const Track& track = trace.tracks[id];
        if (track.isStream && (topology.trackHolds(id, Kind::Call) || topology.trackHolds(id, Kind::Sync))) {
            isMember_[id] = true;
            processes_[track.parent].push_back({id});
        }
    }
    std::vector<Thread*> withFellows(trace.tracks.size());
    for (auto& [process, threads] : processes_) {
        for (Thread& thread : threads) {
            withFellows[thread.track] = threads.size() > 1 ? &thread : nullptr;
        }
    }
    const auto isLaunch = [&trace](const Link& link) {
        return link.from.slice && link.to.slice && isCall(trace.labelOf(link.from.slice).kind) &&
               isDeviceWork(trace.labelOf(link.to.slice).kind);
    };
    launchesAny_ = std::ranges::any_of(trace.links, isLaunch);
    for (auto link =
             std::ranges::lower_bound(trace.links, range.start, {}, [](const Link& own) { return own.from.time; });
         link != trace.links.end() && link->from.time <= range.end; ++link) {
        if (Thread* thread = withFellows[link->from.track]; thread != nullptr && isLaunch(*link)) {
            thread->launches.push_back(link->from.time);
        }
    }
}

std::optional<Range> HostThreads::momentsWithin(TrackId thread, Range range) const {
    Range found{INT64_MAX, INT64_MIN};
    // Whether the slice has a moment in the range. If so, those further from that end of the lane add nothing.
    const auto include = [&](const Slice& slice) {
        bool any = false;
        for (const Time time : {slice.start, slice.end}) {
            if (time >= range.start && time <= range.end && slice.length() > 0 &&
                isActivity(trace_.labels[slice.label].kind)) {
                found = {std::min(found.start, time), std::max(found.end, time)};
                any = true;
            }
        }
        return any;
    };
    for (const LaneId top : range.start <= range.end ? topology_.activeStacksOf(thread) : std::span<const LaneId>()) {
        for (LaneId lane = top; lane != none; lane = trace_.laneBelow(lane) != nullptr ? lane + 1 : none) {
            const std::span<const Slice> slices = trace_.lanes[lane].touching(range);
            if (slices.empty()) {
                break;
            }
            if (std::any_of(slices.begin(), slices.end(), include)) {
                std::ignore = std::any_of(slices.rbegin(), slices.rend(), include);
            }
        }
    }
    return found.start <= found.end ? std::optional(found) : std::nullopt;
}

std::span<const HostThreads::Thread> HostThreads::fellowsOf(TrackId thread) const {
    return isMember_[thread] ? processes_.at(trace_.tracks[thread].parent) : std::span<const Thread>();
}

void HostThreads::preferLatest(Moment& best, TrackId thread, Range range) const {
    if (const auto moments = momentsWithin(thread, {std::max(range.start, best.time) + 1, range.end})) {
        best = {thread, moments->end};
    }
}

HostThreads::Moment HostThreads::latest(std::uint32_t rank, Range range) const {
    Moment best;
    for (const auto& [process, threads] : processes_) {
        for (const Thread& thread : trace_.tracks[process].rank == rank ? threads : std::span<const Thread>()) {
            preferLatest(best, thread.track, range);
        }
    }
    return best;
}

HostThreads::Moment HostThreads::latestBeside(TrackId thread, Range range) const {
    Moment best;
    for (const Thread& fellow : fellowsOf(thread)) {
        if (fellow.track != thread) {
            preferLatest(best, fellow.track, range);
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
        const Range burst = momentsWithin(fellow.track, quiet).value_or(Range());
        if (burst.length() == 0 || burst.length() < quiet.length() / 2) {
            continue;
        }
        const Time rest = burst.length() / 10;
        const bool rests = !momentsWithin(fellow.track, {burst.start - rest + 1, burst.start - 1}) &&
                           !momentsWithin(fellow.track, {burst.end + 1, burst.end + rest - 1});
        if (rests && burst.end > best.time) {
            best = {fellow.track, burst.end};
        }
    }
    return best;
}

} // namespace tutti::trace
