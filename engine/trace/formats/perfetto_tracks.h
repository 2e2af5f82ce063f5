// Perfetto's tracks and the flows between them. A track may be described after its events, so both wait here until the
// file ends, and only then become the builder's tracks and arrows.
#pragma once

#include "trace/formats/rocprof_records.h"

#include <deque>
#include <unordered_map>

namespace tutti::trace {

struct PerfettoTrack {
    enum class Role { Plain, Process, Thread, Counter };

    Role role = Role::Plain;
    std::string name;
    std::uint64_t uuid = 0;
    PerfettoTrack* parent = nullptr;
    std::int64_t process = 0;
    std::int64_t thread = 0;
    std::uint64_t childOrder = 0;
    std::int32_t rank = 0;
    /// Siblings with the same key are one track. By default it is the name, and an empty one is never shared.
    std::optional<std::string> mergeKey;

    bool isIncremental = false;
    double multiplier = 1;
    std::string unit;

    /// Unless it is set, it is guessed.
    std::optional<bool> isStream;

    /// Only Tutti's own files have these.
    bool isOwn = false;
    bool isRoot = false;
    PerfettoTrack* stackOf = nullptr;
    std::optional<JobRank> rankOfJob;

    std::string group;
    bool isUsed = false;
    StateLog states;
    Column<Slice> slices;
    Column<Slice> instants;
    std::vector<Sample> samples;

    bool hasChildren = false;
    bool isBeingPlaced = false;
    TrackId placed = none;
};

class PerfettoTracks {
public:
    struct FlowStep {
        /// After a step that only receives, the flow goes on from the step before.
        enum class Role : std::uint8_t { Starts, Passes, Receives, Ends };

        std::uint64_t flow;
        Time time;
        PerfettoTrack* track;
        Role role = Role::Passes;
        bool atSliceEnd = false;
        bool toNextSlice = false;
    };
    struct Arrow {
        PerfettoTrack* from;
        PerfettoTrack* to;
        Link link;
        TraceBuilder::Binding binding;
    };

    PerfettoTracks(TraceBuilder& builder, RocprofRecords& rocprof) : builder_(builder), rocprof_(rocprof) {}

    /// These references last as long as this does.
    PerfettoTrack& withUuid(std::uint64_t uuid);
    PerfettoTrack& ofProcess(std::int64_t process);
    PerfettoTrack& ofThread(std::int64_t process, std::int64_t thread);
    /// For a track that the file only implies. The key tells it from its siblings.
    PerfettoTrack& implied(PerfettoTrack* parent, const std::string& key, std::string_view name);

    /// Takes a TrackDescriptor, and Tutti's note beside it if it has one.
    void describe(std::string_view descriptor, std::optional<std::string_view> note);
    /// These take a ProcessDescriptor and a ThreadDescriptor.
    static void describeProcess(PerfettoTrack& track, std::string_view descriptor);
    static void describeThread(PerfettoTrack& track, std::string_view descriptor);

    /// That of the nearest track, from this one up, that names one. Else 0.
    static std::int64_t processOf(const PerfettoTrack& track);

    void addFlowStep(const FlowStep& step) { flows_.push_back(step); }
    void addArrow(const Arrow& arrow) { arrows_.push_back(arrow); }

    /// rocprofv3's counters start before its first record, and would lengthen the trace.
    void finish(bool countersWidenSpan);

private:
    TrackId place(PerfettoTrack& track, std::size_t depth = 0);
    TrackId placeAnew(PerfettoTrack& track, std::size_t depth);
    void orderByName();
    void addSlices();
    void addCounter(PerfettoTrack& counter);
    void addFlows();

    TraceBuilder& builder_;
    RocprofRecords& rocprof_;
    std::deque<PerfettoTrack> tracks_;
    std::unordered_map<std::uint64_t, PerfettoTrack*> byUuid_;
    std::map<std::int64_t, PerfettoTrack*> processes_;
    std::map<std::pair<std::int64_t, std::int64_t>, PerfettoTrack*> threads_;
    std::map<std::pair<PerfettoTrack*, std::string>, PerfettoTrack*> implied_;
    std::map<std::pair<TrackId, std::string>, TrackId> merged_;
    std::map<std::pair<TrackId, std::string>, int> counterNames_;
    std::vector<FlowStep> flows_;
    std::vector<Arrow> arrows_;
};

} // namespace tutti::trace
