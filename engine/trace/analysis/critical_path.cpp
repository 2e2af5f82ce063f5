#include "trace/analysis/critical_path.h"

#include "core/run_control.h"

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
    Walker(const Trace& trace, const Topology& topology)
        : trace_(trace), topology_(topology), shares_(trace.labels.size()) {}

    CriticalPath walk(const std::stop_token& stop) && {
        Place at;
        path_.knowsDependencies = !trace_.links.empty();
        for (TrackId track = 0; track < trace_.tracks.size(); ++track) {
            prefer(at, latestOn(track, trace_.span.end));
        }
        path_.span = at.slice ? Range{at.time, at.time} : Range{};
        while (at.slice) {
            throwIfStopped(stop);
            const Place next = stepBack(at);
            noteMove(next, at);
            at = next;
        }
        return std::move(*this).finish();
    }

private:
    bool counts(const Slice& slice) const { return isActivity(trace_.labels[slice.label].kind); }

    /// Takes the candidate if it is later. Slices with no length can wait for each other, so none is visited twice
    /// without time passing.
    void prefer(Place& best, Place candidate) const {
        if (candidate.slice && candidate.time > best.time && !visited_.contains(candidate.slice)) {
            best = candidate;
        }
    }

    /// The last activity of a lane that starts before `time` and lasts past `floor`.
    Place latestIn(LaneId id, Time time, Time floor) const {
        const Lane& lane = trace_.lanes[id];
        for (std::size_t i = lane.instants ? 0 : lane.firstFrom(time); i > 0 && lane.slices[i - 1].end > floor; --i) {
            if (const Slice& slice = lane.slices[i - 1]; counts(slice) && slice.length() > 0) {
                return {trace_.refOf(id, slice), std::min(slice.end, time)};
            }
        }
        return {};
    }

    /// What a track last did up to `time`. Device work that is still running then is beside it, and not before it,
    /// unless it is a partner's: StarPU's thread leaves a task a moment before its worker does.
    Place latestOn(TrackId track, Time time, bool isPartner = false) const {
        Place best;
        for (const LaneId lane : trace_.tracks[track].lanes) {
            if (!holdsActivity(lane)) {
                continue;
            }
            Place own = latestIn(lane, time, best.time);
            if (!isPartner && own.slice && trace_[own.slice].end > time &&
                isDeviceWork(trace_.labelOf(own.slice).kind)) {
                own = latestIn(lane, trace_[own.slice].start, best.time);
            }
            prefer(best, own);
        }
        return best;
    }

    bool holdsActivity(LaneId lane) const {
        using enum Kind;
        return std::ranges::any_of(std::array{Work, Kernel, Copy, Call, Sync, Wait},
                                   [&](Kind kind) { return topology_.holds(lane, kind); });
    }

    /// The last activity nested in the slice, up to the moment.
    Place latestInside(Place at) const {
        Place best;
        const Time start = trace_[at.slice].start;
        for (LaneId lane = at.slice.lane; trace_.laneBelow(lane) != nullptr; ++lane) {
            const Lane& below = *trace_.laneBelow(lane);
            if (below.firstFrom(start) == below.firstFrom(at.time) || best.time == at.time) {
                break;
            }
            prefer(best, latestIn(lane + 1, at.time, std::max(start, best.time)));
        }
        return best;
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
            awaited = topology_.lastToEnd({slice.start, at.time}, none);
        } else if (launched && isDeviceWork(kind)) {
            awaited = topology_.lastToEnd({best.time, slice.start}, topology_.deviceOf(trace_.trackOf(at.slice)));
        }
        prefer(best, {awaited, awaited ? trace_[awaited].end : 0});
        return best;
    }

    /// Threads that launch work hand over to each other, as PyTorch's do round the backward pass, with no arrow.
    Place latestOnFellowThread(TrackId track, Time time) const {
        Place best;
        const Track& own = trace_.tracks[track];
        if (own.isStream && topology_.computeKind() == Kind::Kernel && topology_.trackHolds(track, Kind::Call)) {
            for (const TrackId fellow : trace_.tracks[own.parent].children) {
                const Place last = topology_.trackHolds(fellow, Kind::Call) ? latestOn(fellow, time) : Place();
                prefer(best, last.slice && trace_[last.slice].end <= time ? last : Place());
            }
        }
        return best;
    }

    Place stepBack(Place at) {
        const Time start = trace_[at.slice].start;
        visited_.insert(at.slice);
        Place next = latestInside(at);
        const Place input = latestInput(at);
        if (!next.slice && input.time <= start) {
            record(at.slice, {start, at.time});
            visited_.insert(at.slice);
            // A slice round this one reaches up to its start, but was no more ready for it than an input that came
            // since.
            const TrackId track = trace_.trackOf(at.slice);
            next = latestOn(track, start);
            if (const TrackId partner = topology_.partnerOf(track); partner != none) {
                prefer(next, latestOn(partner, start, true));
            }
            const bool encloses = next.slice && trace_[next.slice].end > start;
            if (input.slice &&
                input.time >= (encloses ? std::max(latestInside(next).time, trace_[next.slice].start) : next.time)) {
                next = input;
            }
            prefer(next, latestOnFellowThread(track, start));
            return next;
        }
        prefer(next, input);
        record(at.slice, {next.time, at.time});
        return next;
    }

    void record(SliceRef slice, Range range) {
        if (range.length() == 0) {
            return;
        }
        visited_.clear();
        path_.span.start = range.start;
        path_.working += range.length();
        if (steps_++ < CriticalPath::mostSteps) {
            path_.steps.push_back({slice, range});
        }
        CriticalPath::Share& share = shares_[trace_[slice].label];
        share.time += range.length();
        share.longest =
            range.length() >= share.longest.range.length() ? CriticalPath::Step{slice, range} : share.longest;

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
        std::map<std::pair<std::string_view, Kind>, CriticalPath::Share> named;
        for (LabelId id = 0; id < shares_.size(); ++id) {
            if (const Label& label = trace_.labels[id]; shares_[id].time > 0) {
                auto& share = named.try_emplace({label.name, label.kind}, CriticalPath::Share{label.name, label.kind})
                                  .first->second;
                share.time += shares_[id].time;
                share.longest = std::ranges::max(share.longest, shares_[id].longest, {},
                                                 [](const auto& step) { return step.range.length(); });
            }
        }
        for (auto& [key, share] : named) {
            path_.shares.push_back(std::move(share));
        }
        std::ranges::stable_sort(path_.shares, std::greater(), &CriticalPath::Share::time);
        return std::move(path_);
    }

    const Trace& trace_;
    const Topology& topology_;
    CriticalPath path_;
    std::vector<CriticalPath::Share> shares_; ///< By label.
    std::set<SliceRef> visited_;
    std::size_t steps_ = 0;
    LaneId lastStack_ = none;
};

} // namespace

CriticalPath criticalPathOf(const Trace& trace, const Topology& topology, const std::stop_token& stop) {
    return Walker(trace, topology).walk(stop);
}

} // namespace tutti::trace
