#include "trace/analysis/topology.h"

#include <numeric>

namespace tutti::trace {

Topology::Topology(const Trace& trace)
    : trace_(trace), kindsOfLane_(trace.lanes.size()), kindsOfTrack_(trace.tracks.size()),
      activeStacks_(trace.tracks.size()), deviceOfTrack_(trace.tracks.size(), none),
      partners_(trace.tracks.size(), none), linksByTarget_(trace.links.size()) {
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        const Lane& lane = trace.lanes[id];
        for (const Slice& slice : lane.instants ? std::span<const Slice>() : lane.slices) {
            kindsOfLane_[id] |= bitOf(trace.labels[slice.label].kind);
        }
        kindsOfTrack_[lane.track] |= kindsOfLane_[id];
        std::vector<LaneId>& stacks = activeStacks_[lane.track];
        const bool active = (kindsOfLane_[id] & ~bitOf(Kind::Annotation) & ~bitOf(Kind::Idle)) != 0;
        if (active && (stacks.empty() || stacks.back() != id - lane.depth)) {
            stacks.push_back(id - lane.depth);
        }
        if (holds(id, Kind::Kernel)) {
            computeKind_ = Kind::Kernel;
        }
        if (holds(id, Kind::Kernel) || holds(id, Kind::Copy)) {
            deviceLanes_.push_back(id);
        }
    }
    findDevices(Trace::root);
    for (const Device& device : devices_) {
        const TrackId parent = trace.tracks[device.track].parent;
        if (parent != none && deviceOf(parent) == none && trace.tracks[parent].children.size() == 1) {
            partners_[device.track] = parent;
            partners_[parent] = device.track;
        }
    }
    std::iota(linksByTarget_.begin(), linksByTarget_.end(), 0);
    std::ranges::stable_sort(linksByTarget_, {}, [&](std::uint32_t link) { return trace.links[link].to.slice; });
}

void Topology::findDevices(TrackId track) {
    const bool streamsShare = computeKind_ == Kind::Kernel;
    Device device{track, {track}};
    for (const TrackId child : trace_.tracks[track].children) {
        if (streamsShare && trace_.tracks[child].isStream) {
            device.tracks.push_back(child);
        }
    }
    const auto computes = [this](TrackId own) { return trackHolds(own, computeKind_); };
    if (deviceOf(track) == none && std::ranges::any_of(device.tracks, computes)) {
        // A host's thread can share a process with streams.
        std::erase_if(device.tracks, [&](TrackId own) { return !computes(own) && !trackHolds(own, Kind::Copy); });
        for (const TrackId own : device.tracks) {
            deviceOfTrack_[own] = devices_.size();
        }
        devices_.push_back(std::move(device));
    }
    for (const TrackId child : trace_.tracks[track].children) {
        findDevices(child);
    }
}

std::vector<Topology::Input> Topology::inputsOf(SliceRef slice) const {
    std::vector<Input> inputs;
    const auto targetOf = [this](std::uint32_t link) { return trace_.links[link].to.slice; };
    for (const std::uint32_t index : std::ranges::equal_range(linksByTarget_, slice, {}, targetOf)) {
        const auto& [from, to, label] = trace_.links[index];
        if (from.slice == slice) {
            continue;
        }
        const Kind kind = from.slice ? trace_.labelOf(from.slice).kind : Kind::Work;
        Time ready = from.time;
        // Arrows start anywhere in a slice. What ends in time was waited for whole, and a launch is done once the
        // kernel runs. Anything else sent a message and went on.
        if (from.slice && (trace_[from.slice].end <= to.time || isCall(kind))) {
            ready = trace_[from.slice].end;
        }
        const bool onHost = isCall(kind) || (computeKind_ == Kind::Kernel && deviceOf(from.track) == none);
        inputs.push_back({std::min(ready, to.time), from.track, from.slice,
                          kind == Kind::Copy ? Input::Source::Copy
                          : onHost           ? Input::Source::Host
                                             : Input::Source::Device});
    }
    return inputs;
}

SliceRef Topology::lastToEnd(Range range, std::uint32_t device) const {
    SliceRef last;
    for (const LaneId id : deviceLanes_) {
        const Lane& lane = trace_.lanes[id];
        const std::uint32_t own = deviceOf(lane.track);
        if (device != none && own != none && own != device) {
            continue;
        }
        for (std::size_t i = std::ranges::upper_bound(lane.slices, range.end, {}, &Slice::end) - lane.slices.begin();
             i > 0 && lane.slices[i - 1].end > (last ? trace_[last].end : range.start); --i) {
            const Slice& slice = lane.slices[i - 1];
            if (isDeviceWork(trace_.labels[slice.label].kind) && slice.length() > 0) {
                last = trace_.refOf(id, slice);
            }
        }
    }
    return last;
}

} // namespace tutti::trace
