// Writes Chrome's JSON. Its tree has two levels, so a track becomes a thread of the process that stands for its parent.
#include "core/json.h"
#include "trace/formats/streams.h"

namespace tutti::trace {
namespace {

class ChromeWriter {
public:
    ChromeWriter(const Trace& trace, Output& out) : trace_(trace), out_(out), named_(trace.tracks.size()) {
        for (const Label& label : trace.labels) {
            labels_.push_back(fmt::format(R"("name":{},"cat":{})", jsonString(label.name), jsonString(label.category)));
        }
    }

    void write() {
        out_.print(R"({{"displayTimeUnit":"ns",)");
        writeOrigin(trace_.origin);
        out_.print(R"("traceEvents":[)");
        writeTrack(Trace::root);
        for (const Link& link : trace_.links) {
            const std::size_t id = ++lastId_;
            event('s', findableStart(trace_, link, AtBorder::Starting), threadOf(link.from.track));
            out_.print(R"(,{},"id":{}}})", labels_[link.label], id);
            event('f', link.to.time, threadOf(link.to.track));
            out_.print(R"(,{},"id":{},"bp":"e"}})", labels_[link.label], id);
        }
        // A Paje trace can outlast its events.
        for (const auto& [time, name] : {std::pair(trace_.span.start, "Start"), {trace_.span.end, "End"}}) {
            if (trace_.span.length() > 0 && (time < written_.start || time > written_.end)) {
                event('i', time, {processOf(Trace::root), 1});
                out_.print(R"(,"name":"{} of the trace","s":"g"}})", name);
            }
        }
        out_.print("\n]}}\n");
    }

private:
    struct Thread {
        std::size_t process;
        std::size_t thread;
    };

    /// As PyTorch does, so that parts of several ranks' files still open together.
    void writeOrigin(const Origin& origin) {
        if (origin.rank) {
            out_.print(R"("distributedInfo":{{"rank":{}{}}},)", *origin.rank,
                       origin.worldSize ? fmt::format(R"(,"world_size":{})", *origin.worldSize) : "");
        }
        if (origin.baseTime != 0) {
            out_.print(R"("baseTimeNanoseconds":{},)", origin.baseTime);
        }
    }

    void open() { out_.print("{}\n{{", std::exchange(any_, true) ? "," : ""); }

    void event(char phase, Time time, Thread where) {
        written_ = {std::min(written_.start, time), std::max(written_.end, time)};
        open();
        out_.print(R"("ph":"{}","pid":{},"tid":{},"ts":{})", phase, where.process, where.thread,
                   exactTime(time, Unit::Microsecond));
    }

    void name(std::string_view what, Thread where, const std::string& text) {
        open();
        out_.print(R"("ph":"M","pid":{},"tid":{},"name":"{}_name","args":{{"name":{}}}}})", where.process, where.thread,
                   what, jsonString(text));
        open();
        out_.print(R"("ph":"M","pid":{},"tid":{},"name":"{}_sort_index","args":{{"sort_index":{}}}}})", where.process,
                   where.thread, what, ++lastOrder_);
    }

    std::size_t processOf(TrackId track) {
        if (!std::exchange(named_[track].asProcess, true)) {
            name("process", {track + 1U, track + 1U}, trace_.pathOf(track));
        }
        return track + 1;
    }

    Thread threadOf(TrackId track) {
        const Track& own = trace_.tracks[track];
        const Thread where{processOf(own.isStream ? own.parent : track), track + 1U};
        if (!std::exchange(named_[track].asThread, true)) {
            name("thread", where, own.name);
        }
        return where;
    }

    void close(const Slice& slice) {
        const std::string details = trace_.details[slice.details];
        if (details.empty()) {
            out_.print(",{}}}", labels_[slice.label]);
        } else if (details.starts_with('{') && Json::accept(details)) {
            out_.print(R"(,{},"args":{}}})", labels_[slice.label], details);
        } else { // They were kept unchecked, and may hold a NaN.
            out_.print(R"(,{},"args":{{"text":{}}}}})", labels_[slice.label], jsonString(details));
        }
    }

    void writeTrack(TrackId id) {
        const Track& track = trace_.tracks[id];
        for (const LaneId lane : track.lanes) {
            // Viewers drop a thread's slices unless they nest, so further stacks go as async slices.
            if (trace_.lanes[lane].depth == 0) {
                for (const Slice& slice : trace_.lanes[lane].slices) {
                    writeSlice(trace_.refOf(lane, slice), lane != track.lanes.front());
                }
            }
        }
        for (const std::uint32_t index : track.counters) {
            const Counter& counter = trace_.counters[index];
            const std::string title = jsonString(counter.name);
            for (const Sample& sample : counter.samples) {
                event('C', sample.time, {processOf(id), id + 1U});
                out_.print(R"(,"name":{},"args":{{"value":{}}}}})", title, sample.value);
            }
        }
        for (const TrackId child : track.children) {
            writeTrack(child);
        }
    }

    /// With its descendants, parents first.
    void writeSlice(SliceRef top, bool async) {
        const Lane& lane = trace_.lanes[top.lane];
        const Thread where = threadOf(lane.track);
        for (std::vector<SliceRef> todo{top}; !todo.empty();) {
            const SliceRef ref = todo.back();
            todo.pop_back();
            const Slice& slice = trace_[ref];
            const Range before = written_;
            if (lane.instants) {
                event('i', slice.start, where);
                out_.print(R"(,"s":"{}")", lane.track == Trace::root ? 'g' : 't');
                close(slice);
            } else if (async || slice.length() > farthestTime) { // No "dur" can be that long.
                event('b', slice.start, where);
                out_.print(R"(,"id":{})", ++lastId_);
                close(slice);
                event('e', slice.end, where);
                out_.print(R"(,"id":{},{}}})", lastId_, labels_[slice.label]);
            } else {
                event('X', slice.start, where);
                out_.print(R"(,"dur":{})", exactTime(slice.length(), Unit::Microsecond));
                written_.end = std::max(written_.end, slice.end);
                close(slice);
            }
            if (isProfilerMarker(trace_.labels[slice.label].name)) { // It does not hold the span open.
                written_ = before;
            }
            const std::span<const Slice> children = trace_.childrenOf(ref);
            for (std::size_t i = children.size(); i-- > 0;) {
                todo.push_back(trace_.refOf(ref.lane + 1, children[i]));
            }
        }
    }

    struct Named {
        bool asProcess = false;
        bool asThread = false;
    };

    const Trace& trace_;
    Output& out_;
    std::vector<std::string> labels_;
    std::vector<Named> named_;
    Range written_{INT64_MAX, INT64_MIN};
    std::size_t lastId_ = 0;
    std::size_t lastOrder_ = 0;
    bool any_ = false;
};

} // namespace

void writeChrome(const Trace& trace, Output& output) {
    ChromeWriter(trace, output).write();
}

} // namespace tutti::trace
