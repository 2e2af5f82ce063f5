#include "trace/analysis/topology.h"

#include "core/lists.h"
#include "core/parallel.h"

namespace tutti::trace {

Topology::Topology(const Trace& trace)
    : trace_(trace), kindsOfLane_(trace.lanes.size()), kindsOfTrack_(trace.tracks.size()),
      activeStacks_(trace.tracks.size()), deviceOfTrack_(trace.tracks.size(), none),
      partners_(trace.tracks.size(), none), firstLinks_(trace.lanes.size()), nextLinks_(trace.links.size(), none) {
    constexpr unsigned collectiveBit = 1U << 31;
    const std::vector<unsigned> bits = listOf(
        trace.labels, [](const Label& label) { return bitOf(label.kind) | (label.isCollective ? collectiveBit : 0); });
    forEachInParallel(trace.lanes.size(), [&](std::size_t id) {
        unsigned kinds = 0;
        for (const Slice& slice : trace.lanes[id].instants ? std::span<const Slice>() : trace.lanes[id].slices) {
            kinds |= bits[slice.label];
        }
        kindsOfLane_[id] = kinds;
    });
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        const Lane& lane = trace.lanes[id];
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
            deviceLanesOfRank_[trace.tracks[lane.track].rank].push_back(id);
        }
    }
    findDevices(Trace::root);
    for (Device& device : devices_) {
        device.communicates = std::ranges::any_of(
            device.tracks, [this](TrackId track) { return (kindsOfTrack_[track] & collectiveBit) != 0; });
        const TrackId parent = trace.tracks[device.track].parent;
        if (parent != none && deviceOf(parent) == none && trace.tracks[parent].children.size() == 1) {
            partners_[device.track] = parent;
            partners_[parent] = device.track;
        }
    }
    numberRanks();
    chainLinks();
}

void Topology::numberRanks() {
    const bool ranksShareFile = !trace_.origin.rank && std::ranges::count(devices_, true, &Device::communicates) > 1;
    int next = 0;
    for (Device& device : devices_) {
        if (const std::uint32_t rank = trace_.tracks[device.track].rank; rank != none) {
            device.rank = trace_.ranks[rank].number;
        } else {
            device.rank = ranksShareFile ? next++ : trace_.origin.rank.value_or(0);
        }
    }
}

void Topology::chainLinks() {
    for (std::size_t link = trace_.links.size(); link-- > 0;) {
        if (const SliceRef target = trace_.links[link].to.slice) {
            std::vector<std::uint32_t>& first = firstLinks_[target.lane];
            first.resize(trace_.lanes[target.lane].slices.size(), none);
            nextLinks_[link] = std::exchange(first[target.index], link);
        }
    }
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
    for (std::uint32_t index = firstLinkTo(slice); index != none; index = nextLinks_[index]) {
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

const Link* Topology::launchOf(SliceRef work) const {
    const Link* launch = nullptr;
    for (std::uint32_t index = firstLinkTo(work); index != none; index = nextLinks_[index]) {
        const Link& link = trace_.links[index];
        const Kind kind = link.from.slice ? trace_.labelOf(link.from.slice).kind : Kind::Work;
        if (isCall(kind)) {
            return &link;
        }
        if (launch == nullptr && !isDeviceWork(kind) && deviceOf(link.from.track) == none) {
            launch = &link;
        }
    }
    return launch;
}

SliceRef Topology::lastToEnd(Range range, std::uint32_t rank, std::uint32_t device) const {
    SliceRef last;
    const auto lanes = deviceLanesOfRank_.find(rank);
    for (const LaneId id : lanes != deviceLanesOfRank_.end() ? lanes->second : std::span<const LaneId>()) {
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
