// Gives Perfetto's events their meaning: slices, instants, values of counters and steps of flows.
#pragma once

#include "trace/formats/perfetto_clocks.h"
#include "trace/formats/perfetto_rocprof.h"
#include "trace/formats/perfetto_sequence.h"

namespace tutti::trace {

/// Its functions throw BadPerfettoEvent, and protozero's exceptions.
class PerfettoEvents {
public:
    PerfettoEvents(TraceBuilder& builder, PerfettoTracks& tracks, PerfettoClocks& clocks, PerfettoRocprof& rocprof)
        : builder_(builder), tracks_(tracks), clocks_(clocks), rocprof_(rocprof) {}

    /// Takes a TrackEvent. `time` is its packet's, and `place` that packet's number.
    void take(std::string_view message, PerfettoSequence& sequence, std::optional<Time> time, std::uint32_t place);

private:
    using FlowRole = PerfettoTracks::FlowStep::Role;

    /// Kept from one event to the next, for the sake of its lists' memory.
    struct Event {
        std::uint64_t type = 0;
        Time time = 0;
        std::uint32_t place = 0;
        std::optional<std::uint64_t> track;
        std::optional<double> value;
        std::optional<std::uint64_t> correlation;
        std::string_view name;
        std::string_view legacy;
        std::string category;
        std::string details;
        std::vector<std::string_view> annotations;
        std::vector<std::uint64_t> flows;
        std::vector<std::uint64_t> endingFlows;
        std::vector<std::uint64_t> extraTracks;
        std::vector<std::uint64_t> extraRealTracks;
        std::vector<double> extraValues;
        std::vector<double> extraRealValues;
    };

    /// Returns the time in microseconds that the oldest form keeps in the event itself.
    std::optional<std::uint64_t> parse(std::string_view message, PerfettoSequence& sequence);
    PerfettoTrack& trackOf(const PerfettoSequence& sequence);
    LabelId label(const PerfettoSequence& sequence);
    bool takeAsRocprof(const PerfettoTrack& track);
    void takeOnTrack(std::uint64_t type, PerfettoTrack& track, const PerfettoSequence& sequence);
    void takeFlows(PerfettoTrack& track, bool atSliceEnd);
    void takeValue(PerfettoSequence& sequence, std::uint64_t uuid, double value);
    void takeLegacy(char phase, PerfettoTrack& track, const PerfettoSequence& sequence);
    void takeLegacyOfProcess(char phase, PerfettoTrack& track, const PerfettoSequence& sequence);
    std::string legacyKey(std::int64_t process) const;

    TraceBuilder& builder_;
    PerfettoTracks& tracks_;
    PerfettoClocks& clocks_;
    PerfettoRocprof& rocprof_;
    Event event_;
};

/// The work of a GPU's queues, which Android's drivers and others record in packets of their own.
class PerfettoGpuStages {
public:
    PerfettoGpuStages(TraceBuilder& builder, PerfettoTracks& tracks) : builder_(builder), tracks_(tracks) {}

    /// Takes a GpuRenderStageEvent.
    void take(std::string_view message, const PerfettoSequence::Memory& memory, std::optional<Time> time);

private:
    TraceBuilder& builder_;
    PerfettoTracks& tracks_;
    /// Older drivers list their names once, and then refer to their places.
    std::vector<std::string> queues_;
    std::vector<std::string> stages_;
};

constexpr const char* perfettoLacksTime = "it has no time within 127 years of 0, on a clock that the trace defines";

} // namespace tutti::trace
