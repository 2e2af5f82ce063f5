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
    /// A kernel that exchanges data with other devices, as NCCL's do.
    bool isCollective = false;
    FamilyId family = 0;
};

/// The labels of one kind whose names are equal, or differ only by an id. Tables and trees have a row for each.
struct Family {
    std::string name;
    Kind kind = Kind::Work;
    bool isCollective = false;
};

/// What a file says of the process that it recorded.
struct Origin {
    std::optional<int> rank;
    std::optional<int> worldSize;
    /// The file's times count from this, which other ranks' files may not share.
    Time baseTime = 0;
};

/// One of the recordings in a trace that was made of several.
struct JobRank {
    int number = 0;
    std::string file;
    /// A child of the root, which holds all of its tracks.
    TrackId track = 0;
    /// What was added to its times, to line its clock up with the first rank's.
    Time shift = 0;
};

struct Track {
    std::string name;
    TrackId parent = none;
    /// A thread of a process or a stream of a device, rather than a processor of its own.
    bool isStream = false;
    std::vector<TrackId> children;
    std::vector<LaneId> lanes;
    std::vector<std::uint32_t> counters;
    /// An index of Trace::ranks, or `none` if the track belongs to no rank.
    std::uint32_t rank = none;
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
    [[no_unique_address]] End to; // The label lies in its padding, since there can be tens of millions.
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
    std::vector<Family> families;
    DetailsStore details;
    /// In order of their numbers. A trace of one recording has none.
    std::vector<JobRank> ranks;
    Origin origin;

    std::vector<Warning> warnings;
    std::size_t badEvents = 0;
    bool truncated = false;

    const Slice& operator[](SliceRef slice) const { return lanes[slice.lane].slices[slice.index]; }
    const Label& labelOf(SliceRef slice) const { return labels[(*this)[slice].label]; }
    TrackId trackOf(SliceRef slice) const { return lanes[slice.lane].track; }
    SliceRef refOf(LaneId lane, const Slice& slice) const {
        return {lane, static_cast<std::uint32_t>(&slice - lanes[lane].slices.begin())};
    }

    /// For those that make a trace, once its links are final.
    void orderLinksByEnd();

    std::size_t sliceCount() const;
    /// The tracks that hold a slice.
    std::size_t trackCount() const;
    /// "GPU 0 / stream 7", or "Rank 3 / GPU 0 / stream 7".
    std::string pathOf(TrackId track) const;

    /// Such as "Rank 3 / GPU 0": the name, after that of the track's rank if it has one.
    std::string nameOf(TrackId track) const;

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
