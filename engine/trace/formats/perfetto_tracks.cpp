#include "trace/formats/perfetto_tracks.h"

#include "core/text.h"
#include "trace/formats/perfetto_fields.h"
#include "trace/formats/protobuf.h"

#include <cmath>
#include <fmt/format.h>

namespace tutti::trace {
namespace {

using TrackRole = PerfettoTrack::Role;

void describeCounter(PerfettoTrack& track, std::string_view descriptor) {
    namespace fields = perfetto::counter;
    constexpr const char* builtIn[] = {"", "Thread time (ns)", "Instructions"};
    constexpr const char* units[] = {"", "ns", "", "bytes"};
    track.role = TrackRole::Counter;
    forEachField(descriptor, [&](const ProtoField& field) {
        if (field.number == fields::Type && field.value < std::size(builtIn) && track.name.empty()) {
            track.name = builtIn[field.value];
        } else if (field.number == fields::Unit && field.value < std::size(units) && track.unit.empty()) {
            track.unit = units[field.value];
        } else if (field.number == fields::UnitName) {
            track.unit = field.bytes;
        } else if (field.number == fields::Multiplier && field.value != 0) {
            track.multiplier = static_cast<double>(field.integer());
        } else if (field.number == fields::IsIncremental) {
            track.isIncremental = field.value != 0;
        }
    });
}

std::string titleOfTrack(const PerfettoTrack& track) {
    if (!track.name.empty() || track.isOwn) {
        return track.name;
    }
    switch (track.role) {
    case TrackRole::Process:
        return fmt::format("Process {}", track.process);
    case TrackRole::Thread:
        return fmt::format("Thread {}", track.thread);
    default:
        return fmt::format("{} {}", track.role == TrackRole::Counter ? "Counter" : "Track", track.uuid);
    }
}

/// The file does not say whether a track is part of its parent or a processor of its own, but its name may.
bool seemsStream(const PerfettoTrack& track) {
    const std::string name = lowerCase(track.name);
    const bool namesDevice = (name.starts_with("gpu") || name.starts_with("device")) &&
                             name.find("stream") == name.npos && name.find("queue") == name.npos;
    return track.role == TrackRole::Thread || (!track.hasChildren && !namesDevice);
}

} // namespace

PerfettoTrack& PerfettoTracks::withUuid(std::uint64_t uuid) {
    PerfettoTrack*& track = byUuid_[uuid];
    if (track == nullptr) {
        track = &tracks_.emplace_back();
        track->uuid = uuid;
        track->isRoot = uuid == 0;
    }
    return *track;
}

PerfettoTrack& PerfettoTracks::ofProcess(std::int64_t process) {
    PerfettoTrack*& track = processes_[process];
    if (track == nullptr) {
        track = &tracks_.emplace_back();
        track->role = TrackRole::Process;
        track->process = process;
    }
    return *track;
}

PerfettoTrack& PerfettoTracks::ofThread(std::int64_t process, std::int64_t thread) {
    PerfettoTrack*& track = threads_[{process, thread}];
    if (track == nullptr) {
        track = &tracks_.emplace_back();
        track->role = TrackRole::Thread;
        track->process = process;
        track->thread = thread;
    }
    return *track;
}

PerfettoTrack& PerfettoTracks::implied(PerfettoTrack* parent, const std::string& key, std::string_view name) {
    PerfettoTrack*& track = implied_[{parent, key}];
    if (track == nullptr) {
        track = &tracks_.emplace_back();
        track->parent = parent;
        track->name = name;
    }
    return *track;
}

void PerfettoTracks::describeProcess(PerfettoTrack& track, std::string_view descriptor) {
    track.role = TrackRole::Process;
    forEachField(descriptor, [&track](const ProtoField& field) {
        if (field.number == perfetto::process::Pid) {
            track.process = field.integer();
        } else if ((field.number == perfetto::process::Name && !field.bytes.empty()) ||
                   (field.number == perfetto::process::CommandLine && track.name.empty())) {
            track.name = field.bytes;
        }
    });
}

void PerfettoTracks::describeThread(PerfettoTrack& track, std::string_view descriptor) {
    track.role = TrackRole::Thread;
    track.process = fieldOf(descriptor, perfetto::thread::Pid).integer();
    track.thread = fieldOf(descriptor, perfetto::thread::Tid).integer();
    if (const std::string_view name = fieldOf(descriptor, perfetto::thread::Name).bytes; !name.empty()) {
        track.name = name;
    }
}

void PerfettoTracks::describe(std::string_view descriptor, std::optional<std::string_view> note) {
    namespace fields = perfetto::descriptor;
    PerfettoTrack& track = withUuid(fieldOf(descriptor, fields::Uuid).value);
    const std::uint64_t merging = fieldOf(descriptor, fields::Merging).value;
    forEachField(descriptor, [&](const ProtoField& field) {
        if (field.number == fields::Name || field.number == fields::StaticName || field.number == fields::AtraceName) {
            track.name = field.bytes;
        } else if (field.number == fields::Parent && field.value != 0) {
            track.parent = &withUuid(field.value);
        } else if (field.number == fields::ChildOrder) {
            track.childOrder = field.value;
        } else if (field.number == fields::Rank) {
            track.rank = static_cast<std::int32_t>(field.value);
        } else if (merging == fields::ByKey &&
                   (field.number == fields::MergeKey || field.number == fields::MergeNumber)) {
            track.mergeKey = fmt::format("key {} {}", field.value, field.bytes);
        }
    });
    if (merging == fields::Never || note) {
        track.mergeKey = "";
    }
    if (const ProtoField counter = fieldOf(descriptor, fields::Counter); counter.hasBytes) {
        describeCounter(track, counter.bytes);
    } else if (const ProtoField thread = fieldOf(descriptor, fields::Thread); thread.hasBytes) {
        describeThread(track, thread.bytes);
        threads_.try_emplace({track.process, track.thread}, &track);
    } else if (const ProtoField process = fieldOf(descriptor, fields::Process); process.hasBytes) {
        describeProcess(track, process.bytes);
        processes_.try_emplace(track.process, &track);
    }
    track.isRoot = track.uuid == 0 && track.role == TrackRole::Plain;
    if (note) {
        track.isOwn = track.isUsed = true;
        track.isRoot = fieldOf(*note, perfetto::note::IsRoot).value != 0;
        track.isStream = fieldOf(*note, perfetto::note::IsStream).value != 0;
        track.group = fieldOf(*note, perfetto::note::Group).bytes;
        if (const ProtoField number = fieldOf(*note, perfetto::note::RankNumber); number.number != 0) {
            track.rankOfJob = {
                .number = static_cast<int>(number.value & INT32_MAX),
                .file = std::string(fieldOf(*note, perfetto::note::RankFile).bytes),
                .shift = std::clamp(fieldOf(*note, perfetto::note::RankShift).integer(), allTime.start, allTime.end)};
        }
        if (const std::uint64_t first = fieldOf(*note, perfetto::note::StackOf).value; first != 0) {
            track.stackOf = &withUuid(first);
        }
    }
}

std::int64_t PerfettoTracks::processOf(const PerfettoTrack& track) {
    const PerfettoTrack* at = &track;
    for (std::size_t depth = 0; at != nullptr && depth < TraceBuilder::deepestTrack; at = at->parent, ++depth) {
        if (at->process != 0) {
            return at->process;
        }
    }
    return 0;
}

TrackId PerfettoTracks::place(PerfettoTrack& track, std::size_t depth) {
    if (depth > 2 * TraceBuilder::deepestTrack) {
        throw Error::badInput(fmt::format("its tracks nest deeper than the limit of {}", TraceBuilder::deepestTrack));
    }
    if (track.placed == none) {
        if (track.isRoot || std::exchange(track.isBeingPlaced, true)) { // Or it is among its own parents.
            return Trace::root;
        }
        track.placed = placeAnew(track, depth + 1);
    }
    return track.placed;
}

TrackId PerfettoTracks::placeAnew(PerfettoTrack& track, std::size_t depth) {
    if (track.stackOf != nullptr) {
        return place(*track.stackOf, depth);
    }
    PerfettoTrack* above = track.role == TrackRole::Process ? nullptr : track.parent;
    if (track.role == TrackRole::Process) {
        if (const std::optional<TrackId> known = rocprof_.knownProcess(track.process)) {
            return *known;
        }
    } else if (track.role == TrackRole::Thread &&
               (above == nullptr || above->role != TrackRole::Process || above->process != track.process)) {
        above = &ofProcess(track.process);
    }
    // rocprofv3 puts the queues of all GPUs side by side, and names them "COMPUTE Agent [2] QUEUE [0] GPU".
    const bool isQueue =
        !track.isOwn && track.name.starts_with("COMPUTE ") && track.name.find("] QUEUE [") != std::string::npos;
    const TrackId parent = isQueue            ? rocprof_.trackOfGpu(0, agentNamed(track.name.substr(8)))
                           : above != nullptr ? place(*above, depth)
                                              : Trace::root;
    const auto add = [&] {
        const bool isStream = track.isStream.value_or(parent != Trace::root && seemsStream(track));
        const TrackId added = builder_.addTrack(parent, titleOfTrack(track), isStream);
        const bool ranked = above == nullptr || above->childOrder == perfetto::descriptor::ByRank;
        builder_.setOrder(added, ranked ? track.rank : 0);
        if (track.rankOfJob && parent == Trace::root) {
            track.rankOfJob->track = added;
            builder_.addRank(*track.rankOfJob);
        }
        return added;
    };
    const std::string key = track.mergeKey.value_or(track.name.empty() ? "" : "name " + track.name);
    if (key.empty() || track.role != TrackRole::Plain || track.hasChildren) {
        return add();
    }
    const auto [entry, isNew] = merged_.try_emplace({parent, key});
    if (isNew) {
        entry->second = add();
    }
    return entry->second;
}

void PerfettoTracks::orderByName() {
    for (const PerfettoTrack& track : tracks_) {
        if (track.placed != none && track.childOrder == perfetto::descriptor::ByName) {
            std::ranges::stable_sort(builder_.track(track.placed).children, {},
                                     [this](TrackId child) { return builder_.track(child).name; });
        }
    }
}

void PerfettoTracks::addSlices() {
    std::map<std::pair<TrackId, std::string>, std::vector<PerfettoTrack*>> groups;
    for (std::size_t i = 0; i < tracks_.size(); ++i) { // NOLINT(modernize-loop-convert): placing can add a process.
        PerfettoTrack& track = tracks_[i];
        if (track.isUsed && (track.role != TrackRole::Counter || !track.isOwn)) {
            groups[{place(track), track.group}].push_back(&track);
        }
    }
    for (const auto& [key, stacks] : groups) {
        TraceBuilder::Group& group = builder_.group(key.first, key.second);
        for (PerfettoTrack* stack : stacks) {
            if (stacks.size() == 1) { // Then the file has said what nests.
                group.states = std::move(stack->states);
            } else {
                group.slices.add(builder_.pair(std::move(stack->states)));
            }
            group.slices.add(std::exchange(stack->slices, {}));
            for (const Slice& instant : std::exchange(stack->instants, {})) {
                builder_.addInstant(key.first, instant.start, instant.label, instant.details);
            }
        }
    }
}

void PerfettoTracks::addCounter(PerfettoTrack& counter) {
    const TrackId track = counter.parent != nullptr ? place(*counter.parent) : Trace::root;
    std::string name = titleOfTrack(counter);
    if (const std::string unit = " (" + counter.unit + ")"; !counter.unit.empty() && !name.ends_with(unit)) {
        name += unit;
    }
    if (const int earlier = counterNames_[{track, name}]++; earlier > 0) {
        name += fmt::format(" [{}]", earlier + 1);
    }
    TraceBuilder::Series& series = builder_.series(track, name);
    const Range span = builder_.span();
    for (const Sample& sample : std::exchange(counter.samples, {})) {
        if (const double value = sample.value * counter.multiplier; std::isfinite(value)) {
            series.set(std::clamp(sample.time, span.start, span.end), value);
        }
    }
}

void PerfettoTracks::addFlows() {
    // The times of its steps tell which way a flow goes, and the file's order settles ties.
    std::ranges::stable_sort(flows_, {}, [](const FlowStep& step) { return std::pair(step.flow, step.time); });
    const FlowStep* last = nullptr;
    for (const FlowStep& step : flows_) {
        if (last != nullptr && last->flow == step.flow && step.role != FlowStep::Role::Starts) {
            // At its very end, a slice would lose the arrow to the one that follows it.
            const Time arrival = step.atSliceEnd ? std::max(step.time - 1, last->time) : step.time;
            builder_.addLink(
                {{last->time, place(*last->track)}, {arrival, place(*step.track)}, builder_.label("flow", "flow")},
                {last->atSliceEnd ? AtBorder::Ending : AtBorder::Starting, step.toNextSlice});
        }
        if (step.role != FlowStep::Role::Receives) {
            last = step.role == FlowStep::Role::Ends ? nullptr : &step;
        }
    }
    for (Arrow& arrow : arrows_) {
        arrow.link.from.track = place(*arrow.from);
        arrow.link.to.track = place(*arrow.to);
        builder_.addLink(arrow.link, arrow.binding);
    }
    // The builder needs the memory next.
    flows_ = std::vector<FlowStep>();
    arrows_ = std::vector<Arrow>();
}

void PerfettoTracks::finish(bool countersWidenSpan) {
    for (const PerfettoTrack& track : tracks_) {
        if (track.parent != nullptr && track.role != TrackRole::Counter) {
            track.parent->hasChildren = true;
        }
        for (const Sample& sample :
             countersWidenSpan ? std::span<const Sample>(track.samples) : std::span<const Sample>()) {
            builder_.reach(sample.time);
        }
    }
    addSlices();
    for (std::size_t i = 0; i < tracks_.size(); ++i) { // NOLINT(modernize-loop-convert): as above.
        if (!tracks_[i].samples.empty()) {
            addCounter(tracks_[i]);
        }
    }
    addFlows();
    orderByName();
}

} // namespace tutti::trace
