// The numbers of the fields that Tutti reads or writes in Perfetto's messages. Each namespace is one message.
#pragma once

#include <cstdint>

namespace tutti::trace::perfetto {

constexpr std::uint32_t packetOfTrace = 1;

namespace packet {
enum Field : std::uint32_t {
    ClockSnapshot = 6,
    Timestamp = 8,
    Sequence = 10,
    TrackEvent = 11,
    InternedData = 12,
    Flags = 13,
    StateCleared = 41,
    PreviousDropped = 42,
    Process = 43,
    Thread = 44,
    Compressed = 50,
    GpuRenderStage = 53,
    Clock = 58,
    Defaults = 59,
    TrackDescriptor = 60,
    /// In the range that Perfetto leaves to extensions. Other programs pass over it.
    TuttiNote = 1847
};
enum Flag : std::uint32_t { ClearsState = 1, NeedsState = 2 };
} // namespace packet

/// What Perfetto's format cannot hold, and Tutti needs to read its own file back whole.
namespace note {
enum Field : std::uint32_t {
    /// On a sequence's first packet: what was added to its times, since Perfetto has no negative ones.
    Offset = 1,
    /// These four are beside a track's descriptor. A further stack of a track names the track of its first.
    StackOf = 2,
    Group = 3,
    IsStream = 4,
    IsRoot = 5,
    Arrow = 6,
    /// These are on the last packet.
    Start = 7,
    End = 8,
    KeepsSpan = 9,
    /// These three are beside the descriptor of a rank's track.
    RankNumber = 10,
    RankFile = 11,
    RankShift = 12,
    /// These are on the first packet, and hold the trace's Origin.
    OwnRank = 13,
    WorldSize = 14,
    BaseTime = 15
};
} // namespace note

namespace arrow {
enum Field : std::uint32_t {
    FromTrack = 1,
    FromTime = 2,
    ToTrack = 3,
    ToTime = 4,
    NameId = 5,
    CategoryId = 6,
    AtEnd = 7
};
} // namespace arrow

namespace interned {
enum Field : std::uint32_t {
    Categories = 1,
    Names = 2,
    AnnotationNames = 3,
    GpuSpecifications = 24,
    AnnotationStrings = 29,
    Kernels = 1000
};
/// Of each entry.
enum EntryField : std::uint32_t { Id = 1, Text = 2 };
} // namespace interned

/// A sequence's defaults use the same numbers.
namespace event {
enum Field : std::uint32_t {
    DeltaMicroseconds = 1,
    CategoryIds = 3,
    Annotations = 4,
    Legacy = 6,
    Type = 9,
    NameId = 10,
    Track = 11,
    ExtraValues = 12,
    Microseconds = 16,
    Categories = 22,
    Name = 23,
    Value = 30,
    ExtraTracks = 31,
    OldFlows = 36,
    OldEndingFlows = 42,
    RealValue = 44,
    ExtraRealTracks = 45,
    ExtraRealValues = 46,
    Flows = 47,
    EndingFlows = 48,
    Correlation = 52
};
enum TypeCode : std::uint32_t { Begin = 1, End = 2, Instant = 3, Counter = 4, State = 5 };
} // namespace event

/// An event of Chrome's JSON, inside one of Perfetto's.
namespace legacy {
enum Field : std::uint32_t {
    NameId = 1,
    Phase = 2,
    Microseconds = 3,
    UnscopedId = 6,
    IdScope = 7,
    BindId = 8,
    LocalId = 10,
    GlobalId = 11,
    BindsToEnclosing = 12,
    FlowDirection = 13,
    InstantScope = 14,
    Process = 18,
    Thread = 19
};
} // namespace legacy

namespace annotation {
enum Field : std::uint32_t {
    NameId = 1,
    Flag = 2,
    Unsigned = 3,
    Integer = 4,
    Real = 5,
    Text = 6,
    Pointer = 7,
    Nested = 8,
    JsonText = 9,
    Name = 10,
    Members = 11,
    Elements = 12,
    TextId = 17
};
} // namespace annotation

/// The older form of an annotation's objects and arrays.
namespace nested {
enum Field : std::uint32_t { Type = 1, Keys = 2, Members = 3, Elements = 4, Integer = 5, Real = 6, Flag = 7, Text = 8 };
enum TypeCode : std::uint32_t { Object = 1, Array = 2 };
} // namespace nested

namespace descriptor {
enum Field : std::uint32_t {
    Uuid = 1,
    Name = 2,
    Process = 3,
    Thread = 4,
    Parent = 5,
    Counter = 8,
    StaticName = 10,
    ChildOrder = 11,
    Rank = 12,
    AtraceName = 13,
    Merging = 15,
    MergeKey = 16,
    MergeNumber = 17
};
enum Order : std::uint32_t { ByName = 1, ByRank = 3 };
enum Merge : std::uint32_t { Never = 2, ByKey = 3 };
} // namespace descriptor

namespace process {
enum Field : std::uint32_t { Pid = 1, CommandLine = 2, Name = 6 };
} // namespace process

namespace thread {
enum Field : std::uint32_t { Pid = 1, Tid = 2, Name = 5, ReferenceMicroseconds = 6 };
} // namespace thread

namespace counter {
enum Field : std::uint32_t { Type = 1, Unit = 3, Multiplier = 4, IsIncremental = 5, UnitName = 6 };
} // namespace counter

namespace snapshot {
enum Field : std::uint32_t { Clocks = 1, Primary = 2 };
enum ClockField : std::uint32_t { Id = 1, Timestamp = 2, IsIncremental = 3, Multiplier = 4 };
enum Builtin : std::uint32_t { Monotonic = 3, Boot = 6 };
} // namespace snapshot

namespace stage {
enum Field : std::uint32_t {
    Duration = 2,
    OldQueue = 3,
    OldStage = 4,
    ExtraData = 6,
    OldSpecifications = 7,
    Gpu = 11,
    QueueId = 13,
    StageId = 14,
    Name = 17,
    KernelId = 19,
    NameId = 20,
    Launch = 21
};
} // namespace stage

} // namespace tutti::trace::perfetto
