// Reads Perfetto's protocol buffers: keeps each writer's state, and hands each packet to the part that knows its data.
#include "core/lists.h"
#include "core/text.h"
#include "trace/formats/perfetto_events.h"
#include "trace/formats/perfetto_packets.h"
#include "trace/formats/protobuf.h"

namespace tutti::trace {
namespace {

/// What a field of a packet holds, if it is a record of something that Tutti does not read.
std::string_view unreadDataIn(std::uint32_t field) {
    // The other fields describe the recording, the machine or its programs.
    constexpr std::pair<std::uint32_t, std::string_view> kinds[] = {{1, "ftrace events"},
                                                                    {5, "Chrome's oldest events"},
                                                                    {7, "system statistics"},
                                                                    {9, "process statistics"},
                                                                    {37, "heap profiles"},
                                                                    {38, "power counters"},
                                                                    {39, "logs"},
                                                                    {40, "power counters"},
                                                                    {52, "GPU counters"},
                                                                    {54, "stack samples"},
                                                                    {56, "heap profiles"},
                                                                    {57, "frame events"},
                                                                    {62, "Vulkan events"},
                                                                    {63, "logs"},
                                                                    {65, "Vulkan events"},
                                                                    {66, "stack samples"},
                                                                    {71, "GPU counters"},
                                                                    {73, "heap profiles"},
                                                                    {76, "frame events"},
                                                                    {84, "system statistics"},
                                                                    {95, "ETW events"},
                                                                    {117, "scheduler events"},
                                                                    {118, "scheduler events"},
                                                                    {129, "GPU counters"},
                                                                    {132, "logs"},
                                                                    {133, "packets compressed with zstd"},
                                                                    {135, "stack samples"}};
    const auto* kind = findBy(kinds, &std::pair<std::uint32_t, std::string_view>::first, field);
    return kind != nullptr ? kind->second : "";
}

class PerfettoReader {
public:
    PerfettoReader(Input& input, PerfettoClocks& clocks)
        : input_(input), clocks_(clocks), packets_(input), builder_("Perfetto", input.path()), records_(builder_),
          rocprof_(records_), tracks_(builder_, records_), events_(builder_, tracks_, clocks, rocprof_),
          stages_(builder_, tracks_) {}

    void readPackets() {
        while (const std::optional<std::string_view> packet = packets_.next()) {
            place_ += place_ < none - 1 ? 1 : 0;
            try {
                take(*packet);
            } catch (const BadPerfettoEvent& bad) {
                builder_.skip(place_, bad.cause);
            } catch (const protozero::exception&) {
                builder_.skip(place_, "it is not a well-formed packet");
            }
        }
    }

    Trace finish() && {
        if (place_ == builder_.badEvents()) {
            throw Error::badInput("it is not a trace: it begins as Perfetto's do, but holds no usable packet; " +
                                  (place_ == 0 ? packets_.cut() : builder_.firstBad().text));
        }
        if (!packets_.cut().empty()) {
            builder_.markTruncated(packets_.cut());
        }
        if (!unread_.empty()) {
            builder_.warn("it also holds data that Tutti does not read: " + join(unread_, ", "));
        }
        if (firstUnnamed_ != 0) {
            builder_.warn(
                fmt::format("some interned names are never defined, and show as (unknown); the first is in event {}",
                            firstUnnamed_));
        }
        if (lostPackets_) {
            builder_.warn("its recorder dropped packets, so events are missing; record with a larger buffer");
        }
        if (clocks_.mixesClocks()) {
            builder_.warn("no snapshot relates some of its clocks, so their times may not line up");
        }
        records_.finish();
        tracks_.finish(!rocprof_.hasRecords());
        Trace trace = std::move(builder_).finish(input_.options().stop);
        if (trace.tracks.size() == 1 && trace.lanes.empty() && trace.counters.empty() && trace.warnings.empty() &&
            !isOwn_) {
            trace.warnings.push_back({{input_.path()}, "it holds no events; record with the data source track_event"});
        }
        return trace;
    }

private:
    struct Packet {
        std::optional<std::uint64_t> stamp;
        std::optional<std::uint32_t> clock;
        std::uint32_t sequence = 0;
        std::uint64_t flags = 0;
        bool followsLoss = false;
        bool interns = false;
        std::optional<std::string_view> defaults;
        std::optional<std::string_view> note;
        ProtoField data;
    };

    Packet parse(std::string_view bytes) {
        namespace fields = perfetto::packet;
        Packet packet;
        forEachField(bytes, [&](const ProtoField& field) {
            switch (field.number) {
            case fields::Timestamp:
                packet.stamp = field.value;
                break;
            case fields::Clock:
                packet.clock = field.value;
                break;
            case fields::Sequence:
                packet.sequence = field.value;
                break;
            case fields::Flags:
                packet.flags |= field.value;
                break;
            case fields::StateCleared:
                packet.flags |= field.value != 0 ? fields::ClearsState : 0U;
                break;
            case fields::PreviousDropped:
                packet.followsLoss = field.value != 0;
                break;
            case fields::InternedData:
                packet.interns = true;
                break;
            case fields::Defaults:
                packet.defaults = field.bytes;
                break;
            case fields::TuttiNote:
                packet.note = field.bytes;
                break;
            case fields::TrackEvent:
            case fields::TrackDescriptor:
            case fields::ClockSnapshot:
            case fields::Process:
            case fields::Thread:
            case fields::GpuRenderStage:
            case fields::Compressed:
                packet.data = field;
                break;
            default:
                if (const std::string_view kind = unreadDataIn(field.number); !kind.empty()) {
                    addOnce(unread_, std::string(kind));
                }
            }
        });
        return packet;
    }

    PerfettoSequence& updateSequence(const Packet& packet, std::string_view bytes) {
        PerfettoSequence& sequence = sequences_[packet.sequence];
        sequence.id = packet.sequence;
        // The first packet of every sequence says that it may follow a loss.
        lostPackets_ = lostPackets_ || (packet.followsLoss && sequence.hasPackets);
        sequence.hasPackets = true;
        sequence.lostMemory = sequence.lostMemory || packet.followsLoss;
        if ((packet.flags & perfetto::packet::ClearsState) != 0) {
            sequence.memory = {};
            sequence.lostMemory = false;
            sequence.ownOffset.reset();
        }
        if (packet.defaults) {
            sequence.memory.setDefaults(*packet.defaults);
        }
        if (packet.interns) { // It may come in several parts.
            forEachField(bytes, [&sequence](const ProtoField& field) {
                if (field.number == perfetto::packet::InternedData) {
                    sequence.memory.intern(field.bytes);
                }
            });
        }
        return sequence;
    }

    static std::optional<Time> ownTime(std::uint64_t stamp, const PerfettoSequence& sequence) {
        const auto time = static_cast<Time>(stamp - sequence.ownOffset.value_or(0));
        return time >= allTime.start && time <= allTime.end ? std::optional(time) : std::nullopt;
    }

    void take(std::string_view bytes) {
        namespace fields = perfetto::packet;
        const Packet packet = parse(bytes);
        if (packet.data.number == fields::Compressed) {
            if (const char* fault = packets_.unpack(packet.data.bytes)) {
                throw BadPerfettoEvent{fault};
            }
            return;
        }
        PerfettoSequence& sequence = updateSequence(packet, bytes);
        const std::string_view data = packet.data.bytes;
        if (packet.note) {
            takeNote(*packet.note, sequence);
        }
        const bool isEvent = packet.data.number == fields::TrackEvent || packet.data.number == fields::GpuRenderStage;
        if (isEvent && sequence.lostMemory && (packet.flags & fields::NeedsState) != 0) {
            throw BadPerfettoEvent{"it relies on earlier packets, which the recorder dropped"};
        }
        std::optional<Time> time;
        const std::uint32_t clock = packet.clock.value_or(sequence.memory.clock);
        if (packet.stamp && isEvent) {
            time = sequence.ownOffset ? ownTime(*packet.stamp, sequence)
                                      : clocks_.timeOf(*packet.stamp, clock, sequence.id);
        } else if (packet.stamp && packet.data.number != fields::ClockSnapshot) {
            clocks_.pass(*packet.stamp, clock, sequence.id);
        }
        switch (packet.data.number) {
        case fields::TrackEvent:
            events_.take(data, sequence, time, place_);
            if (std::exchange(sequence.memory.lackedEntry, false) && firstUnnamed_ == 0) {
                firstUnnamed_ = place_;
            }
            break;
        case fields::GpuRenderStage:
            return stages_.take(data, sequence.memory, time);
        case fields::TrackDescriptor:
            return tracks_.describe(data, sequence.ownOffset ? packet.note : std::nullopt);
        case fields::ClockSnapshot:
            return clocks_.addSnapshot(data, sequence.id);
        case fields::Process:
            return PerfettoTracks::describeProcess(tracks_.ofProcess(fieldOf(data, perfetto::process::Pid).integer()),
                                                   data);
        case fields::Thread:
            return takeThread(data, sequence);
        default:
            break;
        }
    }

    void takeThread(std::string_view descriptor, PerfettoSequence& sequence) {
        const std::int64_t process = fieldOf(descriptor, perfetto::thread::Pid).integer();
        const std::int64_t thread = fieldOf(descriptor, perfetto::thread::Tid).integer();
        PerfettoTracks::describeThread(tracks_.ofThread(process, thread), descriptor);
        sequence.processAndThread = {process, thread};
        sequence.microseconds = fieldOf(descriptor, perfetto::thread::ReferenceMicroseconds).value;
    }

    void takeNote(std::string_view note, PerfettoSequence& sequence) {
        namespace fields = perfetto::note;
        forEachField(note, [&](const ProtoField& field) {
            if (field.number == fields::Offset) {
                sequence.ownOffset = field.value;
                isOwn_ = true;
            } else if (field.number == fields::Arrow) {
                takeArrow(field.bytes, sequence);
            } else if (field.number == fields::Start || field.number == fields::End) {
                reach(field.value, sequence);
            } else if (field.number == fields::KeepsSpan && field.value != 0) {
                builder_.keepSpan();
            } else if (field.number == fields::BaseTime) {
                builder_.origin().baseTime = std::clamp(field.integer(), allTime.start, allTime.end);
            } else if (field.number == fields::OwnRank) {
                builder_.origin().rank = static_cast<int>(field.value & INT32_MAX);
            } else if (field.number == fields::WorldSize) {
                builder_.origin().worldSize = static_cast<int>(field.value & INT32_MAX);
            }
        });
    }

    Time reach(std::uint64_t stamp, const PerfettoSequence& sequence) {
        const std::optional<Time> time = ownTime(stamp, sequence);
        if (!time) {
            throw BadPerfettoEvent{perfettoLacksTime};
        }
        builder_.reach(*time);
        return *time;
    }

    void takeArrow(std::string_view arrow, const PerfettoSequence& sequence) {
        namespace fields = perfetto::arrow;
        std::array<std::uint64_t, fields::AtEnd + 1> values{};
        forEachField(arrow, [&values](const ProtoField& field) {
            if (field.number < values.size()) {
                values[field.number] = field.value;
            }
        });
        const std::string* category = sequence.memory.find(perfetto::interned::Categories, values[fields::CategoryId]);
        const LabelId label = builder_.label(sequence.memory.entry(perfetto::interned::Names, values[fields::NameId]),
                                             category != nullptr ? std::string_view(*category) : std::string_view());
        tracks_.addArrow(
            {&tracks_.withUuid(values[fields::FromTrack]),
             &tracks_.withUuid(values[fields::ToTrack]),
             {{reach(values[fields::FromTime], sequence)}, {reach(values[fields::ToTime], sequence)}, label},
             {values[fields::AtEnd] != 0 ? AtBorder::Ending : AtBorder::Starting}});
    }

    Input& input_;
    PerfettoClocks& clocks_;
    PerfettoPackets packets_;
    TraceBuilder builder_;
    RocprofRecords records_;
    PerfettoRocprof rocprof_;
    PerfettoTracks tracks_;
    PerfettoEvents events_;
    PerfettoGpuStages stages_;
    std::unordered_map<std::uint32_t, PerfettoSequence> sequences_;
    std::uint32_t place_ = 0;
    std::uint32_t firstUnnamed_ = 0;
    std::vector<std::string> unread_;
    bool lostPackets_ = false;
    bool isOwn_ = false;
};

} // namespace

Trace readPerfetto(Input& input) {
    PerfettoClocks clocks;
    {
        PerfettoReader reader(input, clocks);
        reader.readPackets();
        if (std::error_code absent; !clocks.learntTooLate() || !is_regular_file(input.path(), absent)) {
            return std::move(reader).finish();
        }
    }
    clocks.rewind();
    Input again(input.path(), input.options());
    PerfettoReader reader(again, clocks);
    reader.readPackets();
    return std::move(reader).finish();
}

} // namespace tutti::trace
