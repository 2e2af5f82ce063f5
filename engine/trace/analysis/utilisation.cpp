#include "trace/analysis/utilisation.h"

#include "core/lists.h"
#include "core/run_control.h"
#include "core/text.h"
#include "trace/analysis/ranges.h"

#include <map>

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
    Surveyor(const Trace& trace, const Topology& topology) : trace_(trace), topology_(topology) {
        std::vector<bool> owned(trace.tracks.size());
        for (const Topology::Device& device : topology.devices()) {
            for (const TrackId track : withPartner(device)) {
                owned[track] = true;
            }
        }
        for (TrackId track = 0; track < owned.size(); ++track) {
            if (!owned[track] && topology.trackHolds(track, Kind::Copy)) {
                unowned_.push_back(track);
            }
        }
        unownedCopies_ = timeIn(unowned_, Kind::Copy);
    }

    DeviceUse survey(const Topology::Device& device) {
        const Track& track = trace_.tracks[device.track];
        use_ = {device.track, track.isStream ? trace_.pathOf(device.track) : track.name};
        const std::vector<TrackId> tracks = withPartner(device);
        Ranges busy = timeIn(device.tracks, topology_.computeKind(), &use_.kernels);
        copies_ = timeIn(tracks, Kind::Copy);
        waits_ = timeIn(tracks, Kind::Wait);
        if (topology_.computeKind() == Kind::Work) { // Such a state can lie inside work, as MPI_Wait does in main.
            for (const Ranges& pause : {copies_, waits_, timeIn(tracks, Kind::Idle)}) {
                busy = pause.empty() ? std::move(busy) : subtract(busy, pause);
            }
        }
        append(copies_, unownedCopies_);
        copies_ = unite(std::move(copies_));

        use_.busy = lengthOf(busy);
        use_.copying = lengthOf(copies_);
        use_.overlapped = use_.copying - lengthOf(subtract(copies_, busy));
        Time from = trace_.span.start;
        for (const Range& range : busy) {
            explainGap({from, range.start}, device);
            from = range.end;
        }
        split({from, trace_.span.end}, copies_, IdleCause::Copy, [&](Range part) { add(IdleCause::NoWork, part); });

        tally(tracks, busy);
        if (!unowned_.empty()) {
            append(anyBusy_, busy);
        }
        return use_;
    }

    std::vector<CopyUse> copies() && {
        tally(unowned_, unite(std::move(anyBusy_)));
        std::vector<CopyUse> all;
        all.reserve(copyUses_.size());
        for (auto& [name, copy] : copyUses_) {
            all.push_back(std::move(copy.first));
        }
        std::ranges::stable_sort(all, std::greater(), &CopyUse::total);
        return all;
    }

private:
    std::vector<TrackId> withPartner(const Topology::Device& device) const {
        std::vector<TrackId> tracks = device.tracks;
        if (const TrackId partner = topology_.partnerOf(device.track); partner != none) {
            tracks.push_back(partner);
        }
        return tracks;
    }

    template <typename Take>
    void forEach(const std::vector<TrackId>& tracks, Kind kind, Take take) const {
        for (const TrackId track : tracks) {
            for (const LaneId lane : trace_.tracks[track].lanes) {
                for (const Slice& slice :
                     topology_.holds(lane, kind) ? trace_.lanes[lane].slices : std::span<const Slice>()) {
                    if (trace_.labels[slice.label].kind == kind) {
                        take(lane, slice);
                    }
                }
            }
        }
    }

    Ranges timeIn(const std::vector<TrackId>& tracks, Kind kind, std::size_t* count = nullptr) const {
        std::size_t found = 0;
        forEach(tracks, kind, [&](LaneId, const Slice&) { ++found; });
        Ranges ranges;
        ranges.reserve(found);
        forEach(tracks, kind, [&](LaneId, const Slice& slice) { ranges.push_back(slice.range()); });
        if (count != nullptr) {
            *count = found;
        }
        return unite(std::move(ranges));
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

    /// The kernel that ends a gap.
    SliceRef kernelAt(Time start, const Topology::Device& device) const {
        for (const TrackId track : device.tracks) {
            for (const LaneId id : trace_.tracks[track].lanes) {
                const Lane& lane = trace_.lanes[id];
                const std::size_t after = topology_.holds(id, topology_.computeKind()) ? lane.firstFrom(start + 1) : 0;
                if (after > 0 && lane.slices[after - 1].start == start &&
                    trace_.labels[lane.slices[after - 1].label].kind == topology_.computeKind()) {
                    return trace_.refOf(id, lane.slices[after - 1]);
                }
            }
        }
        return {};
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

    void explainGap(Range gap, const Topology::Device& device) {
        Awaited awaited{gap.start, gap.start};
        if (const SliceRef kernel = trace_.links.empty() ? SliceRef() : kernelAt(gap.end, device)) {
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

    void tally(const std::vector<TrackId>& tracks, const Ranges& busy) {
        forEach(tracks, Kind::Copy, [&](LaneId lane, const Slice& slice) {
            const std::string& name = trace_.labels[slice.label].name;
            auto& [copy, mostExposed] = copyUses_.try_emplace(name, CopyUse{name}, -1).first->second;
            const Time overlapped = overlapOf(busy, slice.range());
            ++copy.count;
            addTo(copy.total, slice.length());
            addTo(copy.overlapped, overlapped);
            if (const std::optional<double> bytes = bytesOf(trace_.details[slice.details])) {
                copy.bytes += *bytes;
                addTo(copy.timeOfBytes, slice.length());
            }
            if (slice.length() - overlapped > mostExposed) {
                mostExposed = slice.length() - overlapped;
                copy.mostExposed = trace_.refOf(lane, slice);
            }
        });
    }

    const Trace& trace_;
    const Topology& topology_;
    std::vector<TrackId> unowned_;
    Ranges unownedCopies_;
    Ranges anyBusy_;
    std::map<std::string_view, std::pair<CopyUse, Time>> copyUses_;

    // Of the device in hand.
    DeviceUse use_;
    Ranges copies_;
    Ranges waits_;
};

} // namespace

std::optional<double> CopyUse::gigabytesPerSecond() const {
    return timeOfBytes > 0 ? std::optional(bytes / static_cast<double>(timeOfBytes)) : std::nullopt;
}

Utilisation utilisationOf(const Trace& trace, const Topology& topology, const std::stop_token& stop) {
    Surveyor surveyor(trace, topology);
    Utilisation found;
    for (const Topology::Device& device : topology.devices()) {
        throwIfStopped(stop);
        found.devices.push_back(surveyor.survey(device));
    }
    found.copies = std::move(surveyor).copies();
    return found;
}

} // namespace tutti::trace
