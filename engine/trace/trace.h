// The one model of a trace, whatever it came from. TraceBuilder makes it, and nothing changes it afterwards.
#pragma once

#include "core/error.h"
#include "trace/counter.h"
#include "trace/kinds.h"

namespace tutti::trace {

struct Label {
    std::string name;
    std::string category;
    Kind kind = Kind::Work;
};

struct Track {
    std::string name;
    TrackId parent = none;
    /// A thread of a process or a stream of a device, rather than a processor of its own.
    bool isStream = false;
    std::vector<TrackId> children;
    std::vector<LaneId> lanes;
    std::vector<std::uint32_t> counters;
};

struct SliceRef {
    LaneId lane = none;
    std::uint32_t index = 0;

    explicit operator bool() const { return lane != none; }
    auto operator<=>(const SliceRef&) const = default;
};

/// An arrow: a launch, a dependency or a message.
struct Link {
    struct End {
        Time time = 0;
        TrackId track = 0;
        SliceRef slice; ///< If one lies there.
    };

    End from;
    End to;
    LabelId label = 0;
};

/// Which of two slices that meet at an arrow's start it comes from.
enum class AtBorder { Starting, Ending };

struct Trace {
    static constexpr TrackId root = 0;

    std::string format;
    /// From the earliest to the latest time outside metadata and the profiler's own markers.
    Range span;
    /// The same with those markers.
    Range extent;
    /// That in which a Paje file's times were read.
    std::optional<Unit> pajeUnit;
    /// A parent comes before its children.
    std::vector<Track> tracks;
    std::vector<Lane> lanes;
    std::vector<Counter> counters;
    /// In order of their starts.
    std::vector<Link> links;
    /// Indices of the links, in order of their ends.
    std::vector<std::uint32_t> linksByEnd;
    std::vector<Label> labels;
    DetailsStore details;

    std::vector<Warning> warnings;
    std::size_t badEvents = 0;
    bool truncated = false;

    const Slice& operator[](SliceRef slice) const { return lanes[slice.lane].slices[slice.index]; }
    const Label& labelOf(SliceRef slice) const { return labels[(*this)[slice].label]; }
    TrackId trackOf(SliceRef slice) const { return lanes[slice.lane].track; }
    SliceRef refOf(LaneId lane, const Slice& slice) const {
        return {lane, static_cast<std::uint32_t>(&slice - lanes[lane].slices.begin())};
    }

    std::size_t sliceCount() const;
    /// The tracks that hold a slice.
    std::size_t trackCount() const;
    /// "GPU 0 / stream 7".
    std::string pathOf(TrackId track) const;

    SliceRef parentOf(SliceRef slice) const;
    /// The lane that holds the children of this one's slices, if any does.
    const Lane* laneBelow(LaneId lane) const;
    /// One past the last lane of the stack that begins with this one.
    LaneId endOfStack(LaneId top) const;
    std::span<const Slice> childrenOf(SliceRef slice) const;
    Time selfTime(SliceRef slice) const;

    /// The slice that an arrow's end at this place belongs to.
    SliceRef sliceAt(TrackId track, Time time, AtBorder border) const;
    /// The arrows that start or end in the slice.
    std::vector<std::uint32_t> linksOf(SliceRef slice) const;
};

} // namespace tutti::trace
