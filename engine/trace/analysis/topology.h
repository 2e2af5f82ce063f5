// Which of a trace's tracks are devices, and which slices wait for which.
#pragma once

#include "trace/trace.h"

#include <map>

namespace tutti::trace {

class Topology {
public:
    struct Device {
        TrackId track;
        /// Those that hold its kernels and copies.
        std::vector<TrackId> tracks;
        /// That of its file. In a single file where several devices run collectives, they are numbered in order.
        int rank = 0;
        /// It runs collectives.
        bool communicates = false;
    };

    explicit Topology(const Trace& trace);

    /// Kind::Kernel. But in a trace with none, all work counts, and each track that has some is a device.
    Kind computeKind() const { return computeKind_; }
    const std::vector<Device>& devices() const { return devices_; }
    /// An index of devices(), or `none` for the host.
    std::uint32_t deviceOf(TrackId track) const { return deviceOfTrack_[track]; }
    /// The track that tells the rest of what the same processor does, as a StarPU worker's thread does, or `none`.
    TrackId partnerOf(TrackId track) const { return partners_[track]; }
    bool holds(LaneId lane, Kind kind) const { return (kindsOfLane_[lane] & bitOf(kind)) != 0; }
    bool trackHolds(TrackId track, Kind kind) const { return (kindsOfTrack_[track] & bitOf(kind)) != 0; }
    /// The first lane of each of the track's stacks that has anything but annotations and idleness.
    const std::vector<LaneId>& activeStacksOf(TrackId track) const { return activeStacks_[track]; }

    /// What a slice waits for, and until when.
    struct Input {
        enum class Source { Host, Copy, Device };

        Time ready;
        TrackId track;
        SliceRef slice;
        Source source;
    };
    /// By the arrows that end in the slice.
    std::vector<Input> inputsOf(SliceRef slice) const;

    /// The arrow from the host that launched a kernel or a copy, or null.
    const Link* launchOf(SliceRef work) const;

    /// The lanes that hold kernels or copies.
    const std::vector<LaneId>& deviceLanes() const { return deviceLanes_; }
    /// The kernel or copy of a rank that ends last within the range, on one device or, with `none`, on any.
    SliceRef lastToEnd(Range range, std::uint32_t rank, std::uint32_t device) const;

private:
    static unsigned bitOf(Kind kind) { return 1U << static_cast<unsigned>(kind); }
    void findDevices(TrackId track);
    void numberRanks();
    void chainLinks();
    std::uint32_t firstLinkTo(SliceRef slice) const {
        return firstLinks_[slice.lane].empty() ? none : firstLinks_[slice.lane][slice.index];
    }

    const Trace& trace_;
    Kind computeKind_ = Kind::Work;
    std::vector<unsigned> kindsOfLane_;
    std::vector<unsigned> kindsOfTrack_;
    std::vector<std::vector<LaneId>> activeStacks_;
    std::vector<Device> devices_;
    std::vector<std::uint32_t> deviceOfTrack_;
    std::vector<TrackId> partners_;
    std::vector<LaneId> deviceLanes_;
    std::map<std::uint32_t, std::vector<LaneId>> deviceLanesOfRank_;
    /// The arrows that end in one slice form a chain: by lane and slice its first, and by arrow the next.
    std::vector<std::vector<std::uint32_t>> firstLinks_;
    std::vector<std::uint32_t> nextLinks_;
};

} // namespace tutti::trace
