// What the packets of one writer have said that its later packets rely on.
#pragma once

#include "trace/time.h"

#include <unordered_map>
#include <vector>

namespace tutti::trace {

/// Thrown to skip an event.
struct BadPerfettoEvent {
    const char* cause;
};

struct PerfettoSequence {
    /// The part that a writer clears now and then, so that a ring buffer can be read from the middle.
    class Memory {
    public:
        /// These take an InternedData and a TracePacketDefaults.
        void intern(std::string_view data);
        void setDefaults(std::string_view defaults);

        /// `table` is a field of InternedData. An entry is a text, or a whole message if it has more than that.
        const std::string* find(std::uint32_t table, std::uint64_t id) const;
        /// If there is none it gives a stand-in, since a slice that was dropped would leave its end to another.
        std::string_view entry(std::uint32_t table, std::uint64_t id) const;

        /// Set when entry() gives a stand-in.
        mutable bool lackedEntry = false;
        std::uint32_t clock = 0;
        std::optional<std::uint64_t> track;
        std::vector<std::uint64_t> extraTracks;
        std::vector<std::uint64_t> extraRealTracks;
        /// Of the counters whose values are differences, by track.
        std::unordered_map<std::uint64_t, double> sums;

    private:
        std::unordered_map<std::uint32_t, std::unordered_map<std::uint64_t, std::string>> tables_;
    };

    std::uint32_t id = 0;
    Memory memory;
    bool hasPackets = false;
    /// Packets were dropped since the memory was cleared.
    bool lostMemory = false;
    /// In the oldest form, a sequence is one thread, and its events count their time from the one before.
    std::optional<std::pair<std::int64_t, std::int64_t>> processAndThread;
    std::uint64_t microseconds = 0;
    /// Set if Tutti wrote it: what it added to the times.
    std::optional<std::uint64_t> ownOffset;
};

/// The annotations of an event as a JSON object, or nothing if there are none.
std::string detailsOfAnnotations(const std::vector<std::string_view>& annotations,
                                 const PerfettoSequence::Memory& memory);

} // namespace tutti::trace
