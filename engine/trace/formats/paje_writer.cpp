// Writes Paje as pj_dump and ViTE want it: every type and value defined first, and then all events in order of time.
#include "trace/formats/paje_syntax.h"
#include "trace/formats/streams.h"

#include <map>
#include <queue>
#include <set>

namespace tutti::trace {
namespace {

/// An event's number is its place here.
constexpr std::pair<std::string_view, std::string_view> definitions[] = {
    {"DefineContainerType", "Alias Type Name"},
    {"DefineStateType", "Alias Type Name"},
    {"DefineEventType", "Alias Type Name"},
    {"DefineVariableType", "Alias Type Name Color"},
    {"DefineLinkType", "Alias Type StartContainerType EndContainerType Name"},
    {"DefineEntityValue", "Alias Type Name Color TuttiCategory"},
    {"CreateContainer", "Time Alias Type Container Name"},
    {"DestroyContainer", "Time Type Name"},
    {"PushState", "Time Type Container Value"},
    {"PushState", "Time Type Container Value TuttiArguments"},
    {"NewEvent", "Time Type Container Value"},
    {"NewEvent", "Time Type Container Value TuttiArguments"},
    {"PopState", "Time Type Container"},
    {"SetVariable", "Time Type Container Value"},
    {"StartLink", "Time Type Container Value StartContainer Key"},
    {"EndLink", "Time Type Container Value EndContainer Key"},
};

/// Paje has no way to escape a quotation mark or a line break, and other readers choke on an empty word.
std::string word(std::string text) {
    std::ranges::replace(text, '"', '\'');
    std::ranges::replace_if(
        text, [](unsigned char c) { return c < ' '; }, ' ');
    return fmt::format("\"{}\"", text.empty() ? " " : text);
}

std::string percentEncoded(std::string_view text) {
    std::string encoded;
    for (const char c : text) {
        const bool plain = static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '%';
        encoded += plain ? std::string(1, c) : fmt::format("%{:02x}", static_cast<unsigned char>(c));
    }
    return encoded;
}

class PajeWriter {
public:
    PajeWriter(const Trace& trace, Output& out) : trace_(trace), out_(out) {
        // Other readers keep times as doubles, which hold nanoseconds for some 25 days, and start at 0. But no time
        // that is written may pass the farthest.
        if ((trace.extent.start < 0 || trace.extent.end > Time{1} << 51) && trace.extent.length() <= farthestTime) {
            origin_ = trace.extent.start;
        }
    }

    void write() {
        writeHeader();
        if (origin_ != 0) {
            type(0, "0", fmt::format("{}{}", paje::originType, origin_));
        }
        for (TrackId track = 0; track < trace_.tracks.size(); ++track) {
            defineTrack(track);
        }
        defineLinks();
        for (TrackId track = 0; track < trace_.tracks.size(); ++track) {
            const Track& own = trace_.tracks[track];
            if (track != Trace::root || usesRoot()) {
                out_.print("6 {} c{} {} {} {}\n", text(trace_.extent.start), track, containerTypes_[track],
                           own.parent == none || own.parent == Trace::root ? "0" : fmt::format("c{}", own.parent),
                           word(own.name));
            }
        }
        mergeSources();
        for (TrackId track = trace_.tracks.size(); track-- > (usesRoot() ? 0 : 1);) {
            out_.print("7 {} {} c{}\n", text(trace_.extent.end), containerTypes_[track], track);
        }
    }

private:
    /// Events in order of time. Called with false, it only gives the time of its next event; with true, it writes that
    /// event first. It gives nothing once it has no more.
    using Source = std::function<std::optional<Time>(bool)>;

    std::string text(Time time) const { return exactTime(time - origin_, Unit::Second); }

    /// Paje's root holds nothing, so the root track's own events get a container beside its children.
    bool usesRoot() const {
        const Track& root = trace_.tracks[Trace::root];
        return !root.lanes.empty() || !root.counters.empty() || rootIsLinked_;
    }

    void writeHeader() {
        for (std::size_t number = 0; number < std::size(definitions); ++number) {
            const auto& [event, names] = definitions[number];
            out_.print("%EventDef Paje{} {}\n", event, number);
            paje::Words fields;
            paje::split(names, fields);
            for (const std::string_view field : fields) {
                const bool isNumber = field == "Value" && event == "SetVariable";
                out_.print("% {} {}\n", field,
                           field == "Time"    ? "date"
                           : field == "Color" ? "color"
                           : isNumber         ? "double"
                                              : "string");
            }
            out_.print("%EndEventDef\n");
        }
    }

    /// The alias of a type, which is defined when it is first asked for. `middle` and `rest` are further fields.
    std::string type(int event, const std::string& parent, const std::string& name, const std::string& middle = {},
                     std::string_view rest = {}) {
        const auto [entry, isNew] = types_.try_emplace({event, parent + middle, name});
        if (isNew) {
            entry->second = fmt::format("t{}", types_.size());
            const int uses = ++typeNames_[{parent, name}]; // pj_dump refuses two of one name under one parent.
            out_.print("{} {} {}{} {}{}\n", event, entry->second, parent, middle,
                       word(uses == 1 ? name : fmt::format("{} ({})", name, uses)), rest);
        }
        return entry->second;
    }

    void defineValue(const std::string& type, LabelId id) {
        constexpr const char* colours[] = {"0.34 0.71 0.91", "0.90 0.62 0.00", "0.00 0.62 0.45", "0.94 0.89 0.26",
                                           "0.00 0.45 0.70", "0.84 0.37 0.00", "0.80 0.47 0.65"};
        if (values_.emplace(type, id).second) {
            const Label& label = trace_.labels[id];
            out_.print("5 v{} {} {} \"{}\" {}\n", id, type, word(label.name), colours[id % std::size(colours)],
                       word(label.category));
        }
    }

    void defineTrack(TrackId id) {
        const Track& track = trace_.tracks[id];
        const bool atTop = id == Trace::root || track.parent == Trace::root;
        const std::string own =
            containerTypes_.emplace_back(type(0, atTop ? "0" : containerTypes_[track.parent],
                                              track.isStream ? std::string(paje::streamType) : "Container"));
        std::map<std::string, int> stacks;
        std::string entity;
        for (const LaneId laneId : track.lanes) {
            const Lane& lane = trace_.lanes[laneId];
            if (lane.instants) {
                entity = type(2, own, "Event");
                addInstants(lane, entity);
            } else if (lane.depth == 0) { // States of one type must nest, so each stack has its own.
                const std::string name = lane.group.empty() ? "State" : lane.group;
                const int count = ++stacks[name];
                entity = type(1, own, count == 1 ? name : fmt::format("{} {}", name, count));
                addStack(laneId, entity);
            }
            std::set<LabelId> used;
            for (const Slice& slice : lane.slices) {
                if (used.insert(slice.label).second) {
                    defineValue(entity, slice.label);
                }
            }
        }
        for (const std::uint32_t index : track.counters) {
            const Counter& counter = trace_.counters[index];
            addList(
                counter.samples.size(), [&counter](std::size_t i) { return counter.samples[i].time; },
                [this, &counter, variable = type(3, own, counter.name, {}, " \"0.00 0.45 0.70\"")](std::size_t i) {
                    out_.print("13 {} {} c{} {}\n", text(counter.samples[i].time), variable, counter.track,
                               counter.samples[i].value);
                });
        }
    }

    void defineLinks() {
        for (const Link& link : trace_.links) {
            rootIsLinked_ = rootIsLinked_ || link.from.track == Trace::root || link.to.track == Trace::root;
            linkTypes_.push_back(
                type(4, "0", "Link",
                     fmt::format(" {} {}", containerTypes_[link.from.track], containerTypes_[link.to.track])));
            defineValue(linkTypes_.back(), link.label);
            linkStarts_.emplace_back(findableStart(trace_, link, AtBorder::Ending), linkStarts_.size());
        }
        std::ranges::sort(linkStarts_);
        const auto print = [this](int event, Time time, std::uint32_t link, TrackId track) {
            out_.print("{} {} {} 0 v{} c{} {}\n", event, text(time), linkTypes_[link], trace_.links[link].label, track,
                       link);
        };
        addList(
            linkStarts_.size(), [this](std::size_t i) { return linkStarts_[i].first; },
            [this, print](std::size_t i) {
                const auto [time, link] = linkStarts_[i];
                print(14, time, link, trace_.links[link].from.track);
            });
        addList(
            trace_.links.size(), [this](std::size_t i) { return trace_.links[trace_.linksByEnd[i]].to.time; },
            [this, print](std::size_t i) {
                const Link::End& end = trace_.links[trace_.linksByEnd[i]].to;
                print(15, end.time, trace_.linksByEnd[i], end.track);
            });
    }

    template <typename TimeOf, typename Print>
    void addList(std::size_t count, TimeOf timeOf, Print print) {
        sources_.emplace_back([=, next = std::size_t{0}](bool advance) mutable {
            if (advance) {
                print(next++);
            }
            return next < count ? std::optional(timeOf(next)) : std::nullopt;
        });
    }

    void printSlice(int event, const std::string& type, TrackId track, const Slice& slice) {
        if (slice.details == 0) {
            out_.print("{} {} {} c{} v{}\n", event, text(slice.start), type, track, slice.label);
        } else {
            out_.print("{} {} {} c{} v{} \"{}\"\n", event + 1, text(slice.start), type, track, slice.label,
                       percentEncoded(trace_.details[slice.details]));
        }
    }

    void addInstants(const Lane& lane, const std::string& type) {
        addList(
            lane.slices.size(), [&lane](std::size_t i) { return lane.slices[i].start; },
            [this, &lane, type](std::size_t i) { printSlice(10, type, lane.track, lane.slices[i]); });
    }

    void addStack(LaneId top, const std::string& type) {
        std::vector<std::span<const Slice>> rest{trace_.lanes[top].slices};
        while (const Lane* below = trace_.laneBelow(top + rest.size() - 1)) {
            rest.emplace_back(below->slices);
        }
        const TrackId track = trace_.lanes[top].track;
        sources_.emplace_back([=, this, open = std::vector<Time>()](bool advance) mutable -> std::optional<Time> {
            const auto child = [&]() -> const Slice* {
                const bool any = open.size() < rest.size() && !rest[open.size()].empty();
                return any && (open.empty() || rest[open.size()][0].start < open.back()) ? rest[open.size()].data()
                                                                                         : nullptr;
            };
            if (const Slice* next = child(); advance && next != nullptr) {
                printSlice(8, type, track, *next);
                rest[open.size()] = rest[open.size()].subspan(1);
                open.push_back(next->end);
            } else if (advance) {
                out_.print("12 {} {} c{}\n", text(open.back()), type, track);
                open.pop_back();
            }
            if (const Slice* next = child()) {
                return next->start;
            }
            return open.empty() ? std::nullopt : std::optional(open.back());
        });
    }

    void mergeSources() {
        using Next = std::pair<Time, std::size_t>;
        std::priority_queue<Next, std::vector<Next>, std::greater<>> queue;
        const auto step = [&](std::size_t source, bool advance) {
            if (const std::optional<Time> time = sources_[source](advance)) {
                queue.emplace(*time, source);
            }
        };
        for (std::size_t source = 0; source < sources_.size(); ++source) {
            step(source, false);
        }
        while (!queue.empty()) {
            const std::size_t source = queue.top().second;
            queue.pop();
            step(source, true);
        }
    }

    const Trace& trace_;
    Output& out_;
    Time origin_ = 0;
    bool rootIsLinked_ = false;
    std::map<std::tuple<int, std::string, std::string>, std::string> types_;
    std::map<std::pair<std::string, std::string>, int> typeNames_;
    std::set<std::pair<std::string, LabelId>> values_;
    std::vector<std::string> containerTypes_; ///< By track.
    std::vector<std::string> linkTypes_;      ///< By link.
    std::vector<std::pair<Time, std::uint32_t>> linkStarts_;
    std::vector<Source> sources_;
};

} // namespace

void writePaje(const Trace& trace, Output& output) {
    PajeWriter(trace, output).write();
}

} // namespace tutti::trace
