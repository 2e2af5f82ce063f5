// Gives Chrome's events their meaning, while another thread parses the next batch.
#include "core/text.h"
#include "core/text_start.h"
#include "trace/formats/chrome_launches.h"
#include "trace/formats/chrome_pairs.h"
#include "trace/formats/chrome_xprof.h"
#include "trace/formats/events_at_zero.h"
#include "trace/formats/json_extent.h"
#include "trace/formats/read_ahead.h"

namespace tutti::trace {
namespace {

/// rocprof gives no categories, but names its processes by what they hold.
std::string_view categoryOfProcess(std::string_view name) {
    name.remove_prefix(std::min(name.size(), name.find_first_not_of("0123456789 ")));
    if (name.starts_with("GPU") && name.find_first_not_of("0123456789 ", 3) == name.npos) {
        return "kernel";
    }
    return name == "COPY" ? "copy" : name == "Markers and Ranges" ? "roctx" : "";
}

/// PyTorch gives each GPU the program's name, and tells them apart by their labels.
std::string titleOfProcess(const std::string& name, const std::string& labels) {
    if (name.empty() || labels.starts_with("GPU")) {
        return labels;
    }
    return labels.empty() ? name : fmt::format("{} ({})", name, labels);
}

class ChromeReader {
public:
    explicit ChromeReader(Input& input) : input_(input), builder_("Chrome", input.path()), pairs_(builder_) {}

    Trace read() && {
        ChromeEvents events(input_);
        readAhead<ChromeBatch>([&](ChromeBatch& batch) { return events.next(batch); },
                               [this](const ChromeBatch& batch) {
                                   take(batch);
                                   refuseIfAllBad(1000);
                               });
        takeEventsAtZero(builder_.span());
        refuseIfAllBad(1);
        if (events.cut()) {
            builder_.markTruncated(events.cut()->text, events.cut()->where.line);
        }
        builder_.origin() = events.origin();
        pairs_.finish();
        linkByCorrelation(builder_);
        interpretXprof(builder_);
        return std::move(builder_).finish(input_.options().stop);
    }

private:
    struct Thread {
        TrackId track;
        TraceBuilder::Group* group;
    };
    struct Process {
        TrackId track;
        NameMap<Thread> threads;
        std::string name;
        std::string labels;
        std::string_view category;
    };

    void refuseIfAllBad(std::size_t least) const {
        if (good_ == 0 && builder_.badEvents() >= least) {
            throw Error::badInput("it is not a trace: it holds no usable event; " + builder_.firstBad().text,
                                  builder_.firstBad().where);
        }
    }

    void take(const ChromeBatch& batch) {
        for (const ChromeEvent& event : batch.events) {
            if (atZero_.isSettledBy(event)) {
                takeEventsAtZero({});
            }
            ++number_;
            if (atZero_.hold(event, number_)) {
                makeTracksOf(event);
            } else if (const char* fault = event.fault != nullptr ? event.fault : take(event)) {
                builder_.skip(number_, fault, builder_.badEvents() == 0 ? batch.locate(event) : Location());
            } else {
                good_ += event.phase != 0 ? 1 : 0;
            }
        }
    }

    /// Tracks with no number are in the order of first sight.
    void makeTracksOf(const ChromeEvent& event) {
        Process& process = processOf(event);
        if (event.phase != 'C') {
            threadOf(process, event);
        }
        ++good_;
    }

    void takeEventsAtZero(Range others) {
        const std::uint32_t resumeAt = number_;
        for (const auto& [event, number, lacksTime] : atZero_.release(others, good_)) {
            number_ = number;
            if (!lacksTime) {
                take(event);
            } else if (std::string_view("stf").find(event.phase) == std::string_view::npos) { // Arrows go silently.
                builder_.skip(number, "it has no time: its \"ts\" is 0, far before all the others");
            }
        }
        number_ = resumeAt;
    }

    Process& processOf(const ChromeEvent& event) {
        return processes_.get(event.process,
                              [&] { return Process{addNumbered(Trace::root, "Process", event.process)}; });
    }

    Thread& threadOf(Process& process, const ChromeEvent& event) {
        return process.threads.get(event.thread, [&] {
            const TrackId track = addNumbered(process.track, "Thread", event.thread);
            return Thread{track, &builder_.group(track)};
        });
    }

    TrackId addNumbered(TrackId parent, std::string_view noun, std::string_view id) {
        const std::optional<double> number = parseNumber(id);
        const std::string name = number || id.empty() ? trimmed(fmt::format("{} {}", noun, id)) : std::string(id);
        const TrackId track = builder_.addTrack(parent, name, parent != Trace::root);
        builder_.setOrder(track, number.value_or(1e18));
        return track;
    }

    /// Returns why the event is bad, or null.
    const char* take(const ChromeEvent& event) {
        if (event.phase == 0 || event.phase == 'M') {
            takeMetadata(event);
            return nullptr;
        }
        if (std::string_view("XBEbeSFnsftiIRCTpPNODVvc()=").find(event.phase) == std::string_view::npos) {
            return "its \"ph\" is no phase of Chrome's format";
        }
        if (!event.time) {
            return "it has no \"ts\" that is a time in microseconds within 127 years of 0";
        }
        const Time length = event.phase == 'X' ? event.length.value_or(0) : 0;
        if ((length < 0 && length != unfinished) || *event.time + length > farthestTime) {
            return "its \"dur\" is negative or too long";
        }
        builder_.reach(*event.time);
        Process& process = processOf(event);
        if (event.phase == 'C') {
            takeCounter(event, process);
        } else if (std::string_view("TpPNODVvc()=").find(event.phase) == std::string_view::npos) {
            takeOnThread(event, process, length);
        }
        return nullptr;
    }

    void takeOnThread(const ChromeEvent& event, Process& process, Time length) {
        const auto [track, group] = threadOf(process, event);
        const Time time = *event.time;
        const auto label = [&] {
            return builder_.label(event.name, event.category.empty() ? process.category : event.category);
        };
        const auto details = [&] { return builder_.details().add(event.arguments); };
        switch (event.phase) {
        case 'X':
            builder_.addSlice(*group, {time, time + std::max<Time>(length, 0), label(), details()});
            if (length == unfinished) {
                builder_.leaveLastOpen(*group);
            }
            break;
        case 'B':
            group->states.push(time, label(), details());
            break;
        case 'E':
            group->states.pop(time, number_, details());
            break;
        case 'b':
        case 'S':
        case 'e':
        case 'F':
            return pairs_.addAsync(event, event.phase == 'b' || event.phase == 'S', track, label(), number_);
        case 's':
        case 't':
        case 'f':
            return pairs_.addFlow(event, event.phase, track);
        default:
            return builder_.addInstant(event.scope == "g"   ? Trace::root
                                       : event.scope == "p" ? process.track
                                                            : track,
                                       time, label(), details());
        }
        if (event.flowsIn || event.flowsOut) {
            pairs_.addFlow(event, !event.flowsIn ? 's' : event.flowsOut ? 't' : 'f', track);
        }
    }

    void takeCounter(const ChromeEvent& event, const Process& process) {
        for (const Member& member : membersOf(event.arguments)) {
            if (const std::optional<double> value = parseNumber(member.value)) {
                std::string name(event.name);
                name += event.id.empty() ? "" : fmt::format(" [{}]", event.id);
                name += member.key == "value" || member.key == event.name ? "" : " " + member.key;
                builder_.series(process.track, name).set(*event.time, *value);
            }
        }
    }

    void takeMetadata(const ChromeEvent& event) {
        const bool ofProcess = event.name.starts_with("process_");
        if (!ofProcess && !event.name.starts_with("thread_")) {
            return;
        }
        Process& process = processOf(event);
        const TrackId track = ofProcess ? process.track : threadOf(process, event).track;
        for (const Member& member : membersOf(event.arguments)) {
            const std::string value = trimmed(member.value);
            if (const auto order = member.key == "sort_index" ? parseNumber(value) : std::nullopt) {
                builder_.setOrder(track, *order);
            } else if (value.empty() || (member.key != "name" && member.key != "labels")) {
                continue;
            } else if (ofProcess) {
                (member.key == "name" ? process.name : process.labels) = value;
                builder_.track(track).name = titleOfProcess(process.name, process.labels);
                process.category = categoryOfProcess(process.name);
            } else {
                builder_.track(track).name = value;
            }
        }
    }

    static constexpr Time unfinished = -1000; ///< A "dur" of -1.

    Input& input_;
    TraceBuilder builder_;
    ChromePairs pairs_;
    EventsAtZero atZero_;
    NameMap<Process> processes_;
    std::uint32_t number_ = 0;
    std::size_t good_ = 0;
};

} // namespace

bool isChrome(const FileStart& start) {
    const std::string_view text = start.text;
    const std::size_t first = text.find_first_not_of(jsonBlanks);
    if (first != text.npos && text[first] == '[') {
        const std::size_t second = text.find_first_not_of(jsonBlanks, first + 1);
        return second == text.npos || text[second] == '{' || text[second] == ']';
    }
    // The others can come before the events, and be long.
    return start.hasAnyKey({"traceEvents", "ph", "displayTimeUnit", "systemTraceEvents", "stackFrames",
                            "deviceProperties", "distributedInfo"}) &&
           opensWith(text, "{");
}

Trace readChrome(Input& input) {
    return ChromeReader(input).read();
}

} // namespace tutti::trace
