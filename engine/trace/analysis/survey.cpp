#include "trace/analysis/survey.h"

#include "core/lists.h"
#include "core/text.h"

namespace tutti::trace {
namespace {

std::optional<double> bytesOf(std::string_view details) {
    for (const Member& member : membersOf(details)) {
        const std::string key = lowerCase(member.key);
        if (key == "bytes" || key == "size" || key == "size_bytes") {
            return parseNumber(member.value);
        }
        // XProf's, such as "kind_src:pinned kind_dst:device size:4096 dest:0".
        if (const std::size_t size = member.value.find("size:"); key == "memcpy_details" && size != std::string::npos) {
            return parseNumber(member.value.substr(size + 5, member.value.find(' ', size) - size - 5));
        }
    }
    return std::nullopt;
}

class Surveyor {
public:
    Surveyor(const Trace& trace, const Topology& topology, const SurveyedTracks& tracks, const SurveyedRange& part)
        : trace_(trace), topology_(topology), tracks_(tracks), part_(part), copies_(timeIn(tracks.own, Kind::Copy)),
          waits_(timeIn(tracks.own, Kind::Wait)) {}

    Ranges busyTime() const {
        Ranges busy = timeIn(tracks_.working, topology_.computeKind());
        if (topology_.computeKind() == Kind::Work) { // Such a state can lie inside work, as MPI_Wait does in main.
            for (const Ranges& pause : {copies_, waits_, timeIn(tracks_.own, Kind::Idle)}) {
                busy = pause.empty() ? std::move(busy) : subtract(busy, pause);
            }
        }
        return busy;
    }

    Survey survey() && {
        const Ranges busy = busyTime();
        use_.busy = lengthOf(busy);
        separateCollectives();
        append(copies_, timeIn(tracks_.shared, Kind::Copy));
        copies_ = unite(std::move(copies_));
        use_.copying = lengthOf(copies_);
        use_.overlapped = use_.copying - lengthOf(subtract(copies_, busy));

        Time from = part_.range.start;
        for (const Range& range : busy) {
            explainGap({from, range.start});
            from = range.end;
        }
        if (from < tracks_.lastBusy) {
            explainGap({from, part_.range.end});
        } else {
            split({from, part_.range.end}, copies_, IdleCause::Copy, [&](Range part) { add(IdleCause::NoWork, part); });
        }
        return {use_, tallyCopies(busy)};
    }

private:
    template <typename Take>
    void forEach(const std::vector<TrackId>& tracks, Kind kind, Take take) const {
        for (const TrackId track : tracks) {
            for (const LaneId lane : trace_.tracks[track].lanes) {
                for (const Slice& slice : topology_.holds(lane, kind) ? trace_.lanes[lane].touching(part_.range)
                                                                      : std::span<const Slice>()) {
                    if (trace_.labels[slice.label].kind == kind) {
                        take(lane, slice);
                    }
                }
            }
        }
    }

    bool isCountedHere(const Slice& slice) const {
        if (slice.start < part_.range.start) {
            return part_.isFirst && slice.end > part_.range.start;
        }
        return slice.start < part_.range.end || (part_.isLast && slice.length() == 0);
    }

    Ranges timeIn(const std::vector<TrackId>& tracks, Kind kind) const {
        Ranges ranges;
        forEach(tracks, kind,
                [&](LaneId, const Slice& slice) { ranges.push_back(clipped(slice.range(), part_.range)); });
        return unite(std::move(ranges));
    }

    void separateCollectives() {
        Ranges computing;
        Ranges communicating;
        forEach(tracks_.working, topology_.computeKind(), [&](LaneId, const Slice& slice) {
            use_.kernels += isCountedHere(slice) ? 1 : 0;
            (trace_.labels[slice.label].isCollective ? communicating : computing)
                .push_back(clipped(slice.range(), part_.range));
        });
        use_.computing = communicating.empty() ? use_.busy : lengthOf(unite(std::move(computing)));
        use_.communicating = lengthOf(unite(std::move(communicating)));
    }

    void add(IdleCause cause, Range range) {
        DeviceUse::Idle& idle = use_.idle[static_cast<int>(cause)];
        idle.total += range.length();
        if (range.length() > idle.longest.length()) {
            idle.longest = range;
        }
    }

    /// Gives the parts of the range that lie in `set` to `cause`, and the others to `rest`.
    template <typename Rest>
    void split(Range range, const Ranges& set, IdleCause cause, Rest rest) {
        for (const Range& member : overlapping(set, range)) {
            const Range inside = clipped(member, range);
            rest(Range{range.start, inside.start});
            add(cause, inside);
            range.start = inside.end;
        }
        rest(range);
    }

    /// The kernel that ends a gap, which may start after the range.
    SliceRef kernelFrom(Time time) const {
        constexpr std::size_t mostPassed = 64; // Copies and calls between kernels.
        SliceRef next;
        for (const TrackId track : tracks_.working) {
            for (const LaneId id : trace_.tracks[track].lanes) {
                const Lane& lane = trace_.lanes[id];
                const std::size_t first =
                    topology_.holds(id, topology_.computeKind()) ? lane.firstFrom(time) : lane.slices.size();
                const Time latest = next ? trace_[next].start - 1 : time < part_.range.end ? time : farthestTime;
                for (std::size_t i = first;
                     i < std::min(first + mostPassed, lane.slices.size()) && lane.slices[i].start <= latest; ++i) {
                    if (trace_.labels[lane.slices[i].label].kind == topology_.computeKind() &&
                        lane.slices[i].length() > 0) {
                        next = trace_.refOf(id, lane.slices[i]);
                        break;
                    }
                }
            }
        }
        return next;
    }

    /// Until when a gap's end waited for each thing.
    struct Awaited {
        Time host;
        Time device;
        Ranges copies;
        /// Why it went on waiting after that.
        IdleCause rest = IdleCause::Host;
    };

    void noteInputs(SliceRef slice, Awaited& awaited, bool throughCopies) const {
        for (const Topology::Input& input : topology_.inputsOf(slice)) {
            if (input.source != Topology::Input::Source::Copy) {
                Time& until = input.source == Topology::Input::Source::Host ? awaited.host : awaited.device;
                until = std::max(until, input.ready);
            } else {
                awaited.copies.push_back(trace_[input.slice].range());
                if (throughCopies) { // Until a copy starts, its own inputs are what is awaited.
                    noteInputs(input.slice, awaited, false);
                }
            }
            awaited.rest = IdleCause::Latency;
        }
    }

    void explainGap(Range gap) {
        Awaited awaited{gap.start, gap.start};
        if (const SliceRef kernel = trace_.links.empty() ? SliceRef() : kernelFrom(gap.end)) {
            noteInputs(kernel, awaited, true);
            awaited.copies = unite(std::move(awaited.copies));
        }
        const auto byInputs = [&](Range part) {
            const Time launched = std::clamp(awaited.host, part.start, part.end);
            const Time ready = std::clamp(awaited.device, launched, part.end);
            add(IdleCause::Host, {part.start, launched});
            add(IdleCause::Dependency, {launched, ready});
            add(awaited.rest, {ready, part.end});
        };
        split(gap, copies_, IdleCause::Copy, [&](Range outsideCopies) {
            split(outsideCopies, awaited.copies, IdleCause::Copy,
                  [&](Range part) { split(part, waits_, IdleCause::Dependency, byInputs); });
        });
    }

    std::map<FamilyId, CopyUse> tallyCopies(const Ranges& busy) const {
        std::map<FamilyId, CopyUse> uses;
        forEach(tracks_.own, Kind::Copy, [&](LaneId lane, const Slice& slice) {
            const Range inside = clipped(slice.range(), part_.range);
            const bool counts = isCountedHere(slice);
            if (!counts && inside.length() == 0) {
                return;
            }
            CopyUse one{.count = counts ? 1U : 0U, .total = inside.length(), .overlapped = overlapOf(busy, inside)};
            if (const std::optional<double> bytes = counts ? bytesOf(trace_.details[slice.details]) : std::nullopt) {
                one.bytes = *bytes;
                one.timeOfBytes = slice.length();
            }
            one.mostExposed = trace_.refOf(lane, slice);
            one.mostExposedTime = one.total - one.overlapped;
            uses[trace_.labels[slice.label].family].add(one);
        });
        return uses;
    }

    const Trace& trace_;
    const Topology& topology_;
    const SurveyedTracks& tracks_;
    SurveyedRange part_;
    DeviceUse use_;
    Ranges copies_;
    Ranges waits_;
};

} // namespace

void DeviceUse::add(const DeviceUse& more) {
    kernels += more.kernels;
    busy += more.busy;
    computing += more.computing;
    communicating += more.communicating;
    copying += more.copying;
    overlapped += more.overlapped;
    for (std::size_t cause = 0; cause < idle.size(); ++cause) {
        idle[cause].total += more.idle[cause].total;
        idle[cause].longest = std::ranges::max(idle[cause].longest, more.idle[cause].longest, {}, &Range::length);
    }
}

void CopyUse::add(const CopyUse& more) {
    count += more.count;
    addTo(total, more.total);
    addTo(overlapped, more.overlapped);
    bytes += more.bytes;
    addTo(timeOfBytes, more.timeOfBytes);
    if (more.mostExposedTime > mostExposedTime) {
        mostExposedTime = more.mostExposedTime;
        mostExposed = more.mostExposed;
    }
}

std::optional<double> CopyUse::gigabytesPerSecond() const {
    return timeOfBytes > 0 ? std::optional(bytes / static_cast<double>(timeOfBytes)) : std::nullopt;
}

Survey survey(const Trace& trace, const Topology& topology, const SurveyedTracks& tracks, const SurveyedRange& part) {
    return Surveyor(trace, topology, tracks, part).survey();
}

Ranges busyTimeOf(const Trace& trace, const Topology& topology, const SurveyedTracks& tracks, Range range) {
    return Surveyor(trace, topology, tracks, {range}).busyTime();
}

} // namespace tutti::trace
