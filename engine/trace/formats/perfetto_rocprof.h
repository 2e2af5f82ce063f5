// Takes the slices that rocprofv3 wrote in Perfetto's format back to its records. Its tracks do not show which GPU ran
// what, and its flows chain kernels that only share a launch, but the slices' annotations say all that.
#pragma once

#include "trace/formats/perfetto_tracks.h"

#include <unordered_set>

namespace tutti::trace {

class PerfettoRocprof {
public:
    struct Event {
        Time time = 0;
        std::string name;
        std::string category;
        std::string details;
    };

    explicit PerfettoRocprof(RocprofRecords& records) : records_(records) {}

    static bool isRecord(std::string_view category, std::string_view details);

    /// Each returns why the record is bad, or null.
    const char* begin(const PerfettoTrack& track, Event event);
    const char* mark(const PerfettoTrack& track, const Event& event) { return add(track, event, event.time); }
    /// Only if awaitsEnd().
    const char* end(const PerfettoTrack& track, Time time);

    bool awaitsEnd(const PerfettoTrack& track) const;
    bool hasRecords() const { return hasRecords_; }

private:
    /// The record's own length counts if it has one.
    const char* add(const PerfettoTrack& track, const Event& event, Time end);
    const char* addKernel(const PerfettoTrack& track, const RocprofRecords::Record& record,
                          const std::vector<Member>& members);

    RocprofRecords& records_;
    /// The slices that have begun. Those that gave their length then are empty.
    std::unordered_map<const PerfettoTrack*, std::vector<std::optional<Event>>> open_;
    std::unordered_set<std::size_t> seen_;
    std::int64_t dispatches_ = 0;
    bool hasRecords_ = false;
};

} // namespace tutti::trace
