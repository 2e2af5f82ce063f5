// Writes Perfetto's protocol buffers. Its slices must nest, so each stack of a track becomes a track, and its viewer
// shows those with one merge key as one.
#include "core/json.h"
#include "trace/formats/perfetto_fields.h"
#include "trace/formats/streams.h"
#include "trace/name_map.h"
#include "trace/simdjson.h"

#include <cmath>
#include <protozero/pbf_writer.hpp>

namespace tutti::trace {
namespace {

using ProtoWriter = protozero::pbf_writer;

void addText(ProtoWriter& message, std::uint32_t field, std::string_view text) {
    message.add_string(field, text.empty() ? "" : text.data(), text.size());
}

class PerfettoWriter {
public:
    PerfettoWriter(const Trace& trace, Output& out) : trace_(trace), out_(out), idsOfLabels_(trace.labels.size()) {
        offset_ = std::max<Time>(-trace.extent.start, 0);
        for (const Link& link : trace.links) {
            offset_ = std::max({offset_, -link.from.time, -link.to.time});
        }
        for (const Counter& counter : trace.counters) {
            offset_ = std::max(offset_, -counter.samples.front().time);
        }
        // Perfetto's files can be joined end to end, and then their ids should differ.
        const std::size_t mark =
            std::hash<std::string>()(fmt::format("{} {} {}", trace.extent.start, trace.extent.end, trace.sliceCount()));
        firstId_ = (mark & 0xfff) << 40 | 1;
        nextUuid_ = uuidOf(trace.tracks.size());
    }

    void write() {
        writePacket(perfetto::packet::ClearsState, [this](ProtoWriter& packet) {
            ProtoWriter note(packet, perfetto::packet::TuttiNote);
            note.add_uint64(perfetto::note::Offset, offset_);
            note.add_int64(perfetto::note::BaseTime, trace_.origin.baseTime);
            if (trace_.origin.rank) {
                note.add_int32(perfetto::note::OwnRank, *trace_.origin.rank);
            }
            if (trace_.origin.worldSize) {
                note.add_int32(perfetto::note::WorldSize, *trace_.origin.worldSize);
            }
        });
        collectFlows();
        writeTrack(Trace::root, 0);
        for (const Link& link : trace_.links) {
            writeArrow(link);
        }
        writePacket(0, [this](ProtoWriter& packet) {
            ProtoWriter note(packet, perfetto::packet::TuttiNote);
            note.add_uint64(perfetto::note::Start, stampOf(trace_.extent.start));
            note.add_uint64(perfetto::note::End, stampOf(trace_.extent.end));
            note.add_bool(perfetto::note::KeepsSpan, trace_.span == trace_.extent);
        });
    }

private:
    struct FlowEnd {
        SliceRef slice;
        bool atSliceEnd;
        bool arrives;
        std::uint32_t link;
    };
    struct LabelIds {
        std::uint64_t name = 0;
        std::uint64_t category = 0;
    };

    std::uint64_t uuidOf(TrackId track) const { return firstId_ + track; }
    std::uint64_t stampOf(Time time) const { return time + offset_; }

    template <typename Fill>
    void writePacket(std::uint32_t flags, Fill fill) {
        bytes_.clear();
        {
            ProtoWriter file(bytes_);
            ProtoWriter packet(file, perfetto::packetOfTrace);
            packet.add_uint32(perfetto::packet::Sequence, 2); // Perfetto's own service has the first.
            if (flags != 0) {
                packet.add_uint32(perfetto::packet::Flags, flags);
            }
            fill(packet);
            if (!interned_.empty()) {
                packet.add_message(perfetto::packet::InternedData, interned_);
                interned_.clear();
            }
        }
        out_.write(bytes_);
    }

    /// A text is defined in the first packet that uses it.
    std::uint64_t intern(std::uint32_t table, std::string_view text) {
        NameMap<std::uint64_t>& known = tables_[table];
        return known.get(text, [&] {
            ProtoWriter data(interned_);
            ProtoWriter entry(data, table);
            entry.add_uint64(perfetto::interned::Id, known.size() + 1);
            addText(entry, perfetto::interned::Text, text);
            return known.size() + 1;
        });
    }

    void addLabel(ProtoWriter& message, LabelId label, std::uint32_t nameField, std::uint32_t categoryField) {
        LabelIds& ids = idsOfLabels_[label];
        if (ids.name == 0) {
            const Label& own = trace_.labels[label];
            ids = {intern(perfetto::interned::Names, own.name),
                   own.category.empty() ? 0 : intern(perfetto::interned::Categories, own.category)};
        }
        message.add_uint64(nameField, ids.name);
        if (ids.category != 0) {
            message.add_uint64(categoryField, ids.category);
        }
    }

    /// A flow joins two slices, and runs from the earlier of its two events.
    void collectFlows() {
        for (std::uint32_t index = 0; index < trace_.links.size(); ++index) {
            const SliceRef from = trace_.links[index].from.slice;
            const SliceRef to = trace_.links[index].to.slice;
            if (from && to && from != to && trace_[from].start < trace_[to].end) {
                flows_.push_back({from, false, false, index});
                flows_.push_back({to, trace_[to].start <= trace_[from].start, true, index});
            }
        }
        std::ranges::stable_sort(flows_, {}, &FlowEnd::slice);
    }

    template <typename AddNote>
    void describe(std::uint64_t uuid, TrackId id, std::size_t order, AddNote addNote) {
        namespace fields = perfetto::descriptor;
        const Track& track = trace_.tracks[id];
        writePacket(0, [&](ProtoWriter& packet) {
            {
                ProtoWriter descriptor(packet, perfetto::packet::TrackDescriptor);
                descriptor.add_uint64(fields::Uuid, uuid);
                addText(descriptor, fields::Name, track.name);
                if (id != Trace::root && track.parent != Trace::root) {
                    descriptor.add_uint64(fields::Parent, uuidOf(track.parent));
                }
                descriptor.add_uint32(fields::ChildOrder, fields::ByRank);
                descriptor.add_uint64(fields::Rank, order);
                descriptor.add_uint32(fields::Merging, fields::ByKey);
                descriptor.add_string(fields::MergeKey, std::to_string(uuidOf(id)));
            }
            ProtoWriter note(packet, perfetto::packet::TuttiNote);
            note.add_bool(id == Trace::root ? perfetto::note::IsRoot : perfetto::note::IsStream,
                          id == Trace::root || track.isStream);
            addNote(note);
        });
    }

    void writeTrack(TrackId id, std::size_t order) {
        const Track& track = trace_.tracks[id];
        const auto hasEndHere = [](const Link& link) {
            return link.from.track == Trace::root || link.to.track == Trace::root;
        };
        if (id != Trace::root || !track.lanes.empty() || std::ranges::any_of(trace_.links, hasEndHere)) {
            describe(uuidOf(id), id, order, [&](ProtoWriter& note) {
                if (track.rank != none && trace_.ranks[track.rank].track == id) {
                    note.add_int32(perfetto::note::RankNumber, trace_.ranks[track.rank].number);
                    addText(note, perfetto::note::RankFile, trace_.ranks[track.rank].file);
                    note.add_int64(perfetto::note::RankShift, trace_.ranks[track.rank].shift);
                }
                if (!track.lanes.empty() && !trace_.lanes[track.lanes.front()].instants) {
                    addText(note, perfetto::note::Group, trace_.lanes[track.lanes.front()].group);
                }
            });
        }
        for (const LaneId lane : track.lanes) {
            const Lane& own = trace_.lanes[lane];
            if (own.depth > 0) {
                continue;
            }
            const bool isFurther = lane != track.lanes.front() && !own.instants;
            const std::uint64_t uuid = isFurther ? nextUuid_++ : uuidOf(id);
            if (isFurther) {
                describe(uuid, id, order, [&](ProtoWriter& note) {
                    note.add_uint64(perfetto::note::StackOf, uuidOf(id));
                    addText(note, perfetto::note::Group, own.group);
                });
            }
            writeStack(lane, uuid);
        }
        for (const std::uint32_t counter : track.counters) {
            writeCounter(trace_.counters[counter]);
        }
        for (std::size_t child = 0; child < track.children.size(); ++child) {
            writeTrack(track.children[child], child);
        }
    }

    void writeStack(LaneId top, std::uint64_t uuid) {
        std::vector<std::pair<SliceRef, std::uint32_t>> todo;
        for (const Slice& outermost : trace_.lanes[top].slices) {
            todo.emplace_back(trace_.refOf(top, outermost),
                              trace_.lanes[top].instants ? perfetto::event::Instant : perfetto::event::Begin);
            while (!todo.empty()) {
                const auto [slice, type] = todo.back();
                todo.pop_back();
                writeSliceEvent(slice, type, uuid);
                if (type == perfetto::event::Begin) {
                    todo.emplace_back(slice, perfetto::event::End);
                    const std::span<const Slice> children = trace_.childrenOf(slice);
                    for (std::size_t i = children.size(); i-- > 0;) {
                        todo.emplace_back(trace_.refOf(slice.lane + 1, children[i]), perfetto::event::Begin);
                    }
                }
            }
        }
    }

    template <typename Fill>
    void writeEvent(Time time, std::uint32_t type, std::uint64_t uuid, Fill fill) {
        writePacket(perfetto::packet::NeedsState, [&](ProtoWriter& packet) {
            packet.add_uint64(perfetto::packet::Timestamp, stampOf(time));
            ProtoWriter event(packet, perfetto::packet::TrackEvent);
            event.add_uint32(perfetto::event::Type, type);
            event.add_uint64(perfetto::event::Track, uuid);
            fill(event);
        });
    }

    void writeSliceEvent(SliceRef ref, std::uint32_t type, std::uint64_t uuid) {
        namespace fields = perfetto::event;
        const Slice& slice = trace_[ref];
        writeEvent(type == fields::End ? slice.end : slice.start, type, uuid, [&](ProtoWriter& event) {
            if (type != fields::End) {
                addLabel(event, slice.label, fields::NameId, fields::CategoryIds);
                addDetails(event, slice.details);
            }
            for (const FlowEnd& end : std::ranges::equal_range(flows_, ref, {}, &FlowEnd::slice)) {
                if (end.atSliceEnd == (type == fields::End)) {
                    event.add_fixed64(end.arrives ? fields::EndingFlows : fields::Flows, firstId_ + end.link);
                }
            }
        });
    }

    void addDetails(ProtoWriter& event, DetailsId id) {
        namespace fields = perfetto::annotation;
        if (id == 0) {
            return;
        }
        const std::string details = trace_.details[id];
        if (simdjson::dom::object object; parser_.parse(details).get(object) == simdjson::SUCCESS) {
            return addMembers(event, perfetto::event::Annotations, object, 0);
        }
        // They were kept unchecked, and may hold a NaN. The members from there on survive only as text.
        for (const Member& member : membersOf(details)) {
            ProtoWriter annotation(event, perfetto::event::Annotations);
            annotation.add_uint64(fields::NameId, intern(perfetto::interned::AnnotationNames, member.key));
            addText(annotation, Json::accept(member.value) ? fields::JsonText : fields::Text, member.value);
        }
        ProtoWriter whole(event, perfetto::event::Annotations);
        addText(whole, fields::Name, "text");
        addText(whole, fields::Text, details);
    }

    void addMembers(ProtoWriter& message, std::uint32_t field, simdjson::dom::object object, int depth) {
        for (const auto& [key, value] : object) {
            ProtoWriter annotation(message, field);
            annotation.add_uint64(perfetto::annotation::NameId, intern(perfetto::interned::AnnotationNames, key));
            addValue(annotation, value, depth);
        }
    }

    void addValue(ProtoWriter& annotation, simdjson::dom::element value, int depth) {
        namespace fields = perfetto::annotation;
        using Type = simdjson::dom::element_type;
        constexpr int deepest = 16; // Google's parsers refuse messages that nest deeply.
        const Type type = value.type();
        if (type == Type::STRING) {
            addText(annotation, fields::Text, value.get_string().value_unsafe());
        } else if (type == Type::INT64) {
            annotation.add_int64(fields::Integer, value.get_int64().value_unsafe());
        } else if (type == Type::UINT64) {
            annotation.add_uint64(fields::Unsigned, value.get_uint64().value_unsafe());
        } else if (type == Type::DOUBLE) {
            annotation.add_double(fields::Real, value.get_double().value_unsafe());
        } else if (type == Type::BOOL) {
            annotation.add_bool(fields::Flag, value.get_bool().value_unsafe());
        } else if (type == Type::OBJECT && depth < deepest && value.get_object().size() > 0) {
            addMembers(annotation, fields::Members, value.get_object().value_unsafe(), depth + 1);
        } else if (type == Type::ARRAY && depth < deepest && value.get_array().size() > 0) {
            const simdjson::dom::array elements = value.get_array().value_unsafe();
            for (const simdjson::dom::element element : elements) {
                ProtoWriter inner(annotation, fields::Elements);
                addValue(inner, element, depth + 1);
            }
        } else {
            annotation.add_string(fields::JsonText, simdjson::minify(value));
        }
    }

    void writeCounter(const Counter& counter) {
        const std::uint64_t uuid = nextUuid_++;
        writePacket(0, [&](ProtoWriter& packet) {
            {
                ProtoWriter descriptor(packet, perfetto::packet::TrackDescriptor);
                descriptor.add_uint64(perfetto::descriptor::Uuid, uuid);
                addText(descriptor, perfetto::descriptor::Name, counter.name);
                if (counter.track != Trace::root) {
                    descriptor.add_uint64(perfetto::descriptor::Parent, uuidOf(counter.track));
                }
                addText(descriptor, perfetto::descriptor::Counter, "");
            }
            addText(packet, perfetto::packet::TuttiNote, "");
        });
        for (const Sample& sample : counter.samples) {
            writeEvent(sample.time, perfetto::event::Counter, uuid, [&sample](ProtoWriter& event) {
                if (std::abs(sample.value) < 1e18 && sample.value == std::floor(sample.value)) {
                    event.add_int64(perfetto::event::Value, static_cast<std::int64_t>(sample.value));
                } else {
                    event.add_double(perfetto::event::RealValue, sample.value);
                }
            });
        }
    }

    /// A flow has no name and no times of its own, and needs a slice at each end.
    void writeArrow(const Link& link) {
        namespace fields = perfetto::arrow;
        const auto finds = [&](AtBorder border) {
            return trace_.sliceAt(link.from.track, link.from.time, border) == link.from.slice;
        };
        const bool atEnd = !finds(AtBorder::Starting) && finds(AtBorder::Ending);
        const Time start =
            atEnd || finds(AtBorder::Starting) ? link.from.time : findableStart(trace_, link, AtBorder::Starting);
        writePacket(perfetto::packet::NeedsState, [&](ProtoWriter& packet) {
            ProtoWriter note(packet, perfetto::packet::TuttiNote);
            ProtoWriter arrow(note, perfetto::note::Arrow);
            arrow.add_uint64(fields::FromTrack, uuidOf(link.from.track));
            arrow.add_uint64(fields::FromTime, stampOf(start));
            arrow.add_uint64(fields::ToTrack, uuidOf(link.to.track));
            arrow.add_uint64(fields::ToTime, stampOf(link.to.time));
            addLabel(arrow, link.label, fields::NameId, fields::CategoryId);
            if (atEnd) {
                arrow.add_bool(fields::AtEnd, true);
            }
        });
    }

    const Trace& trace_;
    Output& out_;
    Time offset_ = 0;
    std::uint64_t firstId_ = 0;
    std::uint64_t nextUuid_ = 0;
    std::array<NameMap<std::uint64_t>, perfetto::interned::AnnotationNames + 1> tables_;
    std::vector<LabelIds> idsOfLabels_;
    std::vector<FlowEnd> flows_;
    simdjson::dom::parser parser_;
    std::string bytes_;
    std::string interned_; ///< What the packet that is being written defines.
};

} // namespace

void writePerfetto(const Trace& trace, Output& output) {
    PerfettoWriter(trace, output).write();
}

} // namespace tutti::trace
