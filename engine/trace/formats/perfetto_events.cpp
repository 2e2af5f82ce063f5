#include "trace/formats/perfetto_events.h"

#include "trace/formats/protobuf.h"

#include <fmt/format.h>

namespace tutti::trace {
namespace {

constexpr std::uint64_t farthestMicroseconds = farthestTime / 1000;

void throwIfFault(const char* fault) {
    if (fault != nullptr) {
        throw BadPerfettoEvent{fault};
    }
}

} // namespace

std::optional<std::uint64_t> PerfettoEvents::parse(std::string_view message, PerfettoSequence& sequence) {
    namespace fields = perfetto::event;
    Event& event = event_;
    event.type = 0;
    event.track = event.correlation = std::nullopt;
    event.value.reset();
    event.name = event.legacy = {};
    event.category.clear();
    event.annotations.clear();
    event.extraValues.clear();
    event.extraRealValues.clear();
    for (auto* list : {&event.flows, &event.endingFlows, &event.extraTracks, &event.extraRealTracks}) {
        list->clear();
    }
    const auto into = [](std::vector<std::uint64_t>& list) {
        return [&list](std::uint64_t id) { list.push_back(id); };
    };
    const auto addCategory = [&event](std::string_view category) {
        event.category.append(event.category.empty() ? "" : ",").append(category);
    };
    std::optional<std::uint64_t> microseconds;
    forEachField(message, [&](const ProtoField& field) {
        switch (field.number) {
        case fields::Type:
            event.type = field.value;
            break;
        case fields::Track:
            event.track = field.value;
            break;
        case fields::Name:
            event.name = field.bytes;
            break;
        case fields::NameId:
            event.name = sequence.memory.entry(perfetto::interned::Names, field.value);
            break;
        case fields::Categories:
            return addCategory(field.bytes);
        case fields::CategoryIds:
            return field.forEachVarint(
                [&](std::uint64_t id) { addCategory(sequence.memory.entry(perfetto::interned::Categories, id)); });
        case fields::Annotations:
            return event.annotations.push_back(field.bytes);
        case fields::Value:
            event.value = static_cast<double>(field.integer());
            break;
        case fields::RealValue:
            event.value = field.real();
            break;
        case fields::Correlation:
            event.correlation = field.value;
            break;
        case fields::Flows:
            return field.forEachFixed(into(event.flows));
        case fields::OldFlows:
            return field.forEachVarint(into(event.flows));
        case fields::EndingFlows:
            return field.forEachFixed(into(event.endingFlows));
        case fields::OldEndingFlows:
            return field.forEachVarint(into(event.endingFlows));
        case fields::ExtraTracks:
            return field.forEachVarint(into(event.extraTracks));
        case fields::ExtraRealTracks:
            return field.forEachVarint(into(event.extraRealTracks));
        case fields::ExtraValues:
            return field.forEachVarint([&](std::uint64_t value) {
                event.extraValues.push_back(static_cast<double>(static_cast<std::int64_t>(value)));
            });
        case fields::ExtraRealValues:
            return field.forEachFixed(
                [&](std::uint64_t bits) { event.extraRealValues.push_back(std::bit_cast<double>(bits)); });
        case fields::Legacy:
            event.legacy = field.bytes;
            break;
        case fields::DeltaMicroseconds:
            microseconds = sequence.microseconds += field.value;
            break;
        case fields::Microseconds:
            microseconds = field.value;
            break;
        default:
            break;
        }
    });
    if (const ProtoField name = fieldOf(event.legacy, perfetto::legacy::NameId); name.number != 0) {
        event.name = sequence.memory.entry(perfetto::interned::Names, name.value);
    }
    event.details = detailsOfAnnotations(event.annotations, sequence.memory);
    if (event.correlation) {
        event.details = fmt::format(R"({{"correlation":{}{}{})", *event.correlation, event.details.empty() ? "}" : ",",
                                    event.details.empty() ? "" : event.details.substr(1));
    }
    return microseconds;
}

PerfettoTrack& PerfettoEvents::trackOf(const PerfettoSequence& sequence) {
    const std::optional<std::uint64_t> uuid = event_.track ? event_.track : sequence.memory.track;
    PerfettoTrack& usual = uuid || !sequence.processAndThread
                               ? tracks_.withUuid(uuid.value_or(0))
                               : tracks_.ofThread(sequence.processAndThread->first, sequence.processAndThread->second);
    const ProtoField process = fieldOf(event_.legacy, perfetto::legacy::Process);
    const ProtoField thread = fieldOf(event_.legacy, perfetto::legacy::Thread);
    if (thread.number != 0 && thread.integer() != -1) {
        return tracks_.ofThread(process.number != 0 ? process.integer() : PerfettoTracks::processOf(usual),
                                thread.integer());
    }
    return process.number != 0 ? tracks_.ofProcess(process.integer()) : usual;
}

LabelId PerfettoEvents::label(const PerfettoSequence& sequence) {
    return builder_.label(event_.name.empty() && !sequence.ownOffset ? "(no name)" : event_.name, event_.category);
}

void PerfettoEvents::take(std::string_view message, PerfettoSequence& sequence, std::optional<Time> time,
                          std::uint32_t place) {
    if (const std::optional<std::uint64_t> microseconds = parse(message, sequence)) {
        time = *microseconds <= farthestMicroseconds
                   ? clocks_.timeOf(*microseconds * 1000, perfetto::snapshot::Monotonic, sequence.id)
                   : std::nullopt;
    }
    const auto phase = static_cast<char>(fieldOf(event_.legacy, perfetto::legacy::Phase).value);
    if (!time && phase != 'M') {
        throw BadPerfettoEvent{perfettoLacksTime};
    }
    event_.time = time.value_or(0);
    event_.place = place;

    const auto takeExtras = [&](const auto& own, const auto& usual, const std::vector<double>& values) {
        const std::vector<std::uint64_t>& uuids = own.empty() ? usual : own;
        for (std::size_t i = 0; i < std::min(uuids.size(), values.size()); ++i) {
            takeValue(sequence, uuids[i], values[i]);
        }
    };
    takeExtras(event_.extraTracks, sequence.memory.extraTracks, event_.extraValues);
    takeExtras(event_.extraRealTracks, sequence.memory.extraRealTracks, event_.extraRealValues);

    if (event_.type == perfetto::event::Counter) {
        return takeValue(sequence, event_.track.value_or(sequence.memory.track.value_or(0)), event_.value.value_or(0));
    }
    PerfettoTrack& track = trackOf(sequence);
    if (event_.type == 0 && phase != 0) {
        takeLegacy(phase, track, sequence);
    } else if (event_.type == 0 || event_.type > perfetto::event::State) {
        throw BadPerfettoEvent{"its event has no type that Tutti knows"};
    } else if (sequence.ownOffset || !takeAsRocprof(track)) {
        takeOnTrack(event_.type, track, sequence);
    }
}

bool PerfettoEvents::takeAsRocprof(const PerfettoTrack& track) {
    if (event_.type == perfetto::event::End) {
        const bool awaited = rocprof_.awaitsEnd(track);
        throwIfFault(awaited ? rocprof_.end(track, event_.time) : nullptr);
        return awaited;
    }
    if (!PerfettoRocprof::isRecord(event_.category, event_.details)) {
        return false;
    }
    PerfettoRocprof::Event record{event_.time, std::string(event_.name), event_.category, event_.details};
    throwIfFault(event_.type == perfetto::event::Begin ? rocprof_.begin(track, std::move(record))
                                                       : rocprof_.mark(track, record));
    return true;
}

void PerfettoEvents::takeOnTrack(std::uint64_t type, PerfettoTrack& track, const PerfettoSequence& sequence) {
    const Time time = event_.time;
    const DetailsId details = builder_.details().add(event_.details);
    builder_.reach(time);
    track.isUsed = true;
    if (type == perfetto::event::Begin) {
        track.states.push(time, label(sequence), details);
    } else if (type == perfetto::event::End) {
        track.states.pop(time, event_.place, details);
    } else if (type == perfetto::event::Instant) {
        track.instants.add({time, time, label(sequence), details});
    } else if (event_.name.empty()) {
        track.states.reset(time);
    } else {
        track.states.set(time, label(sequence), details);
    }
    if (!sequence.ownOffset) { // Tutti's notes have the arrows exactly.
        takeFlows(track, type == perfetto::event::End);
    }
}

void PerfettoEvents::takeFlows(PerfettoTrack& track, bool atSliceEnd) {
    const Time time = event_.time;
    std::ranges::sort(event_.endingFlows);
    for (const std::uint64_t flow : event_.endingFlows) {
        tracks_.addFlowStep({flow, time, &track, FlowRole::Ends, atSliceEnd});
    }
    for (const std::uint64_t flow : event_.flows) {
        if (!std::ranges::binary_search(event_.endingFlows, flow)) {
            tracks_.addFlowStep({flow, time, &track, FlowRole::Passes, atSliceEnd});
        }
    }
    // Chrome's flows "in", "out" and "in and out" of a slice are 1, 2 and 3.
    if (const std::uint64_t way = fieldOf(event_.legacy, perfetto::legacy::FlowDirection).value; way != 0) {
        tracks_.addFlowStep({~fieldOf(event_.legacy, perfetto::legacy::BindId).value, time, &track,
                             way == 1   ? FlowRole::Receives
                             : way == 2 ? FlowRole::Starts
                                        : FlowRole::Passes});
    }
}

void PerfettoEvents::takeValue(PerfettoSequence& sequence, std::uint64_t uuid, double value) {
    PerfettoTrack& counter = tracks_.withUuid(uuid);
    if (counter.isIncremental) {
        value = sequence.memory.sums[uuid] += value;
    }
    counter.samples.push_back({event_.time, value});
}

std::string PerfettoEvents::legacyKey(std::int64_t process) const {
    namespace fields = perfetto::legacy;
    const ProtoField local = fieldOf(event_.legacy, fields::LocalId);
    return fmt::format("{} {} {} {}", local.number != 0 ? process : 0,
                       local.value | fieldOf(event_.legacy, fields::UnscopedId).value |
                           fieldOf(event_.legacy, fields::GlobalId).value,
                       fieldOf(event_.legacy, fields::IdScope).bytes, event_.category);
}

void PerfettoEvents::takeLegacy(char phase, PerfettoTrack& track, const PerfettoSequence& sequence) {
    namespace fields = perfetto::legacy;
    if (phase == 'B' || phase == 'E') {
        takeOnTrack(phase == 'B' ? perfetto::event::Begin : perfetto::event::End, track, sequence);
    } else if (phase == 'X') {
        const std::uint64_t length = fieldOf(event_.legacy, fields::Microseconds).value;
        if (length > farthestMicroseconds || event_.time + static_cast<Time>(length * 1000) > farthestTime) {
            throw BadPerfettoEvent{"its duration is negative or too long"};
        }
        const Slice slice{event_.time, event_.time + static_cast<Time>(length * 1000), label(sequence),
                          builder_.details().add(event_.details)};
        builder_.reach(slice.start);
        builder_.reach(slice.end);
        track.isUsed = true;
        track.slices.add(slice);
        takeFlows(track, false);
    } else if (phase == 'i' || phase == 'I' || phase == 'R') {
        const std::uint64_t scope = fieldOf(event_.legacy, fields::InstantScope).value;
        takeOnTrack(perfetto::event::Instant,
                    scope == 1   ? tracks_.withUuid(0)
                    : scope == 2 ? tracks_.ofProcess(PerfettoTracks::processOf(track))
                                 : track,
                    sequence);
    } else if (phase == 's' || phase == 't' || phase == 'f') {
        builder_.reach(event_.time);
        const FlowRole role = phase == 's' ? FlowRole::Starts : phase == 't' ? FlowRole::Passes : FlowRole::Receives;
        tracks_.addFlowStep({std::hash<std::string>()(legacyKey(PerfettoTracks::processOf(track))), event_.time, &track,
                             role, false, phase == 'f' && fieldOf(event_.legacy, fields::BindsToEnclosing).value == 0});
    } else {
        takeLegacyOfProcess(phase, track, sequence);
    }
}

void PerfettoEvents::takeLegacyOfProcess(char phase, PerfettoTrack& track, const PerfettoSequence& sequence) {
    PerfettoTrack& process = tracks_.ofProcess(PerfettoTracks::processOf(track));
    if (std::string_view("beSFn").find(phase) != std::string_view::npos) {
        // A slice whose id is global can end in another process.
        PerfettoTrack& async = tracks_.implied(nullptr, "async " + legacyKey(process.process), "");
        if (async.stackOf == nullptr) {
            async.stackOf = &process;
            async.group = asyncGroup;
        }
        takeOnTrack(phase == 'n'                   ? perfetto::event::Instant
                    : phase == 'b' || phase == 'S' ? perfetto::event::Begin
                                                   : perfetto::event::End,
                    async, sequence);
        return;
    }
    for (const Member& member : phase == 'C' || phase == 'M' ? membersOf(event_.details) : std::vector<Member>()) {
        if (const std::optional<double> value = phase == 'C' ? parseNumber(member.value) : std::nullopt) {
            const std::string name = std::string(event_.name) + (member.key == "value" ? "" : " " + member.key);
            PerfettoTrack& counter = tracks_.implied(&process, name, name);
            counter.role = PerfettoTrack::Role::Counter;
            counter.samples.push_back({event_.time, *value});
        } else if (member.key == "name" && (event_.name == "process_name" || event_.name == "thread_name")) {
            (event_.name == "process_name" ? process : track).name = member.value;
        }
    }
}

} // namespace tutti::trace
