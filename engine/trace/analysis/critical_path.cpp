#include "trace/analysis/critical_path.h"

#include "core/run_control.h"
#include "trace/analysis/host_threads.h"

#include <set>

namespace tutti::trace {
namespace {

/// A moment in a slice, or at its end.
struct Place {
    SliceRef slice;
    Time time = INT64_MIN;
};

class Walker {
public:
    Walker(const Trace& trace, const Topology& topology, const Collectives& collectives, Range range)
        : trace_(trace), topology_(topology), collectives_(collectives), range_(range), hosts_(trace, topology, range),
          shares_(trace.families.size()) {}

    CriticalPath walk(const std::stop_token& stop) && {
        Place at;
        path_.knowsDependencies = !trace_.links.empty() || collectives_.matchesAny();
        for (TrackId track = 0; track < trace_.tracks.size(); ++track) {
            prefer(at, latestOn(track, range_.end, true));
        }
        path_.span = at.time > range_.start ? Range{at.time, at.time} : Range{};
        while (at.time > range_.start) {
            throwIfStopped(stop);
            const Place next = stepBack(at);
            if (next.time >= range_.start) {
                noteMove(next, at);
            }
            at = next;
        }
        return std::move(*this).finish();
    }

private:
    bool counts(const Slice& slice) const { return isActivity(trace_.labels[slice.label].kind); }
    std::uint32_t rankOf(SliceRef slice) const { return trace_.tracks[trace_.trackOf(slice)].rank; }

    /// Takes the candidate if it is later. Slices with no length can wait for each other, so none is visited twice
    /// without time passing.
    void prefer(Place& best, Place candidate) const {
        if (candidate.slice && candidate.time > best.time && !visited_.contains(candidate.slice)) {
            best = candidate;
        }
    }

    /// The last activity of a lane, or within its annotations, that starts before `time` and lasts past `floor`.
    /// Device work that is still running then is beside the moment, and counts only `withRunning`. But a stream may
    /// start a kernel in the tail of the one before.
    Place latestFrom(LaneId top, Time time, Time floor, bool withRunning) const {
        struct Cursor {
            LaneId lane;
            std::size_t next; ///< One past the slice to look at.
            Time floor;
        };
        std::vector<Cursor> outer;
        Cursor at{top, trace_.lanes[top].firstFrom(time), floor};
        while (true) {
            const Lane& lane = trace_.lanes[at.lane];
            if (at.next == 0 || lane.slices[at.next - 1].end <= at.floor) {
                if (outer.empty()) {
                    return {};
                }
                at = outer.back();
                outer.pop_back();
                continue;
            }
            const Slice& slice = lane.slices[--at.next];
            const SliceRef ref = trace_.refOf(at.lane, slice);
            const bool beside =
                !withRunning && slice.end - time > slice.length() / 4 && isDeviceWork(trace_.labels[slice.label].kind);
            if (slice.length() == 0 || beside) {
                continue;
            }
            if (counts(slice) && !visited_.contains(ref)) {
                return {ref, std::min(slice.end, time)};
            }
            if (const Lane* below = trace_.laneBelow(at.lane)) {
                outer.push_back(at);
                at = {at.lane + 1, below->firstFrom(std::min(slice.end, time)), std::max(at.floor, slice.start)};
            }
        }
    }

    /// What a track last did up to `time`, but for one of its stacks. A partner's work counts even if it is still
    /// running: StarPU's thread leaves a task a moment before its worker does.
    Place latestOn(TrackId track, Time time, bool isPartner = false, LaneId except = none) const {
        Place best;
        for (const LaneId stack : topology_.activeStacksOf(track)) {
            if (stack != except) {
                prefer(best, latestFrom(stack, time, best.time, isPartner));
            }
        }
        return best;
    }

    /// The last activity nested in the slice, up to the moment.
    Place latestInside(Place at) const {
        return trace_.laneBelow(at.slice.lane) != nullptr
                   ? latestFrom(at.slice.lane + 1, at.time, trace_[at.slice].start, true)
                   : Place();
    }

    /// What its track did last before the slice: the activity round it, or else one that came earlier.
    Place latestBefore(SliceRef slice) const {
        const Time start = trace_[slice].start;
        Place best;
        for (SliceRef inner = slice; inner && !best.slice;) {
            const SliceRef parent = trace_.parentOf(inner);
            if (parent && counts(trace_[parent]) && !visited_.contains(parent)) {
                return {parent, start};
            }
            best = latestFrom(inner.lane, trace_[inner].start, parent ? trace_[parent].start : INT64_MIN, true);
            inner = parent;
        }
        prefer(best, latestOn(trace_.trackOf(slice), start, false, slice.lane - trace_.lanes[slice.lane].depth));
        return best;
    }

    Place latestOn(HostThreads::Moment moment, Time time) const {
        return moment.thread != none ? latestOn(moment.thread, time) : Place();
    }

    /// What set off device work that no arrow leads to, if that is later than the work before it on its stream.
    Place causeOfUnlaunched(SliceRef slice, Time since) const {
        const Time start = trace_[slice].start;
        const std::uint32_t device = topology_.deviceOf(trace_.trackOf(slice));
        const Label& label = trace_.labelOf(slice);
        Place cause;
        if (const SliceRef ended = topology_.lastToEnd({since, start}, rankOf(slice), device)) {
            prefer(cause, {ended, trace_[ended].end});
        }
        if (label.kind != Kind::Copy) {
            return cause;
        }
        // Unified memory moves when a kernel or the host touches it.
        if (device != none && label.name.ends_with("(unified)")) {
            for (const TrackId stream : topology_.devices()[device].tracks) {
                const Place last = topology_.trackHolds(stream, Kind::Kernel) ? latestOn(stream, start, true) : Place();
                prefer(cause, last.time == start ? last : Place());
            }
        }
        if (const HostThreads::Moment host = hosts_.latest(rankOf(slice), {std::max(since, cause.time), start});
            host.thread != none) {
            prefer(cause, latestOn(host, start));
        }
        return cause;
    }

    /// What ended the slice's wait by the moment, elsewhere.
    Place latestInput(Place at) const {
        Place best;
        bool launched = false;
        for (const Topology::Input& input : topology_.inputsOf(at.slice)) {
            if (input.ready <= at.time) {
                const bool usable =
                    input.slice && counts(trace_[input.slice]) && input.ready >= trace_[input.slice].start;
                prefer(best, usable ? Place{input.slice, input.ready} : latestOn(input.track, input.ready));
                launched = launched || input.source == Topology::Input::Source::Host;
            }
        }
        const Slice& slice = trace_[at.slice];
        const Kind kind = trace_.labels[slice.label].kind;
        SliceRef awaited;
        if (kind == Kind::Sync) {
            awaited = topology_.lastToEnd({slice.start, at.time}, rankOf(at.slice), none);
        } else if (launched && isDeviceWork(kind)) {
            awaited = topology_.lastToEnd({best.time, slice.start}, rankOf(at.slice),
                                          topology_.deviceOf(trace_.trackOf(at.slice)));
        }
        prefer(best, {awaited, awaited ? trace_[awaited].end : 0});
        // A collective waits for the last device to arrive.
        if (const SliceRef last = collectives_.lastToArriveAt(at.slice)) {
            if (const Time arrival = trace_[last].start; arrival > slice.start && arrival <= at.time) {
                prefer(best, {last, arrival});
            }
        }
        return best;
    }

    /// Where the path goes from the start of a slice. `input` is the last that had an arrow to it.
    Place leave(SliceRef slice, Place input) const {
        const Time start = trace_[slice].start;
        const TrackId track = trace_.trackOf(slice);
        Place next = latestBefore(slice);
        if (const TrackId partner = topology_.partnerOf(track); partner != none) {
            prefer(next, latestOn(partner, start, true));
        }
        // A slice round this one reaches up to its start, but was no more ready for it than an input that came since.
        const bool encloses =
            next.slice && trace_[next.slice].end > start && !isDeviceWork(trace_.labelOf(next.slice).kind);
        if (input.slice &&
            input.time >= (encloses ? std::max(latestInside(next).time, trace_[next.slice].start) : next.time)) {
            next = input;
        }
        if (isDeviceWork(trace_.labelOf(slice).kind)) {
            if (!input.slice && (hosts_.launchesAny() || trace_.labelOf(slice).isCollective)) {
                prefer(next, causeOfUnlaunched(slice, next.time));
            }
        } else if (next.time < start) {
            if (const HostThreads::Moment fellow = hosts_.latestBeside(track, {next.time, start});
                fellow.thread != none) {
                prefer(next, latestOn(fellow, start));
            }
        }
        return next;
    }

    Place stepBack(Place at) {
        const Time start = trace_[at.slice].start;
        visited_.insert(at.slice);
        Place next = latestInside(at);
        const Place input = latestInput(at);
        if (const Kind kind = trace_.labelOf(at.slice).kind; kind == Kind::Work || kind == Kind::Wait) {
            const Range quiet{std::max({start, next.time, input.time}), at.time};
            const HostThreads::Moment awaited = hosts_.endOfBurstWithin(trace_.trackOf(at.slice), quiet);
            const Place last = latestOn(awaited, awaited.time);
            prefer(next, last.time > quiet.start ? last : Place());
        }
        if (!next.slice && input.time <= start) {
            record(at.slice, {start, at.time});
            visited_.insert(at.slice);
            return leave(at.slice, input);
        }
        prefer(next, input);
        record(at.slice, {next.time, at.time});
        return next;
    }

    void record(SliceRef slice, Range range) {
        range = clipped(range, range_);
        if (range.length() == 0) {
            return;
        }
        visited_.clear();
        path_.span.start = range.start;
        path_.working += range.length();
        if (steps_++ < CriticalPath::mostSteps) {
            path_.steps.push_back({slice, range});
        }
        CriticalPath::Share& share = shares_[trace_.labelOf(slice).family];
        share.time += range.length();
        if (range.length() >= share.longest.range.length()) {
            share.longest = CriticalPath::Step{slice, range};
        }

        const LaneId stack = slice.lane - trace_.lanes[slice.lane].depth;
        Ranges& stretches = path_.stretches[stack];
        if (std::exchange(lastStack_, stack) == stack) {
            stretches.back().start = range.start;
        } else {
            stretches.push_back(range);
        }
    }

    void noteMove(Place from, Place to) {
        const TrackId track = trace_.trackOf(to.slice);
        if (from.slice && trace_.trackOf(from.slice) != track &&
            trace_.trackOf(from.slice) != topology_.partnerOf(track)) {
            const Time arrival = std::clamp(from.time, trace_[to.slice].start, to.time);
            path_.jumps.push_back({{from.time, trace_.trackOf(from.slice), from.slice}, {arrival, track, to.slice}});
        }
    }

    CriticalPath finish() && {
        path_.steps.resize(steps_ > CriticalPath::mostSteps ? 0 : steps_);
        std::ranges::reverse(path_.steps);
        std::ranges::reverse(path_.jumps);
        for (auto& [stack, stretches] : path_.stretches) {
            std::ranges::reverse(stretches);
        }
        for (FamilyId id = 0; id < shares_.size(); ++id) {
            if (const Family& family = trace_.families[id]; shares_[id].time > 0) {
                path_.shares.push_back({family.name, family.kind, shares_[id].time, shares_[id].longest});
            }
        }
        std::ranges::sort(path_.shares, {}, [](const auto& share) { return std::tie(share.name, share.kind); });
        std::ranges::stable_sort(path_.shares, std::greater(), &CriticalPath::Share::time);
        return std::move(path_);
    }

    const Trace& trace_;
    const Topology& topology_;
    const Collectives& collectives_;
    Range range_;
    HostThreads hosts_;
    CriticalPath path_;
    std::vector<CriticalPath::Share> shares_; ///< By family.
    std::set<SliceRef> visited_;
    std::size_t steps_ = 0;
    LaneId lastStack_ = none;
};

} // namespace

CriticalPath criticalPathOf(const Trace& trace, const Topology& topology, const Collectives& collectives, Range range,
                            const std::stop_token& stop) {
    return Walker(trace, topology, collectives, range).walk(stop);
}

} // namespace tutti::trace
