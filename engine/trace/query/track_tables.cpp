// The tables of tracks, threads, processes, counters and flows.
#include "trace/query/list_table.h"
#include "trace/query/tables.h"

namespace tutti::trace::querying {
namespace {

/// Each counter is a track too. Their ids follow those of the trace's own tracks.
class TracksAndCounters {
public:
    explicit TracksAndCounters(const Trace& trace) : trace_(&trace) {}

    std::string_view name(std::size_t id) const { return isCounter(id) ? counter(id).name : trace_->tracks[id].name; }
    std::optional<std::int64_t> parent(std::size_t id) const {
        const TrackId above = isCounter(id) ? counter(id).track : trace_->tracks[id].parent;
        return above == none ? std::nullopt : std::optional<std::int64_t>(above);
    }
    std::string_view type(std::size_t id) const {
        if (isCounter(id)) {
            return "counter";
        }
        return trace_->tracks[id].lanes.empty() ? "group" : "thread";
    }
    std::string path(std::size_t id) const {
        return isCounter(id) ? trace_->pathOf(counter(id).track) + " / " + counter(id).name : trace_->pathOf(id);
    }
    std::optional<std::int64_t> rank(std::size_t id) const {
        return rankNumberOf(*trace_, isCounter(id) ? counter(id).track : id);
    }

private:
    bool isCounter(std::size_t id) const { return id >= trace_->tracks.size(); }
    const Counter& counter(std::size_t id) const { return trace_->counters[id - trace_->tracks.size()]; }

    const Trace* trace_;
};

/// `idAt` gives each row's track, in rising order.
template <typename IdAt>
std::vector<ListColumn> trackColumns(const Trace& trace, IdAt idAt) {
    const TracksAndCounters tracks(trace);
    ListColumn path{{"path", "TEXT"}};
    path.read = [=](std::size_t row, Answer answer) { answer.text(tracks.path(idAt(row))); };
    return {
        ListColumn::sorted("id", idAt),
        ListColumn::text("name", [=](std::size_t row) { return tracks.name(idAt(row)); }),
        ListColumn::text("type", [=](std::size_t row) { return tracks.type(idAt(row)); }),
        ListColumn::indexed("parent_id", [=](std::size_t row) { return tracks.parent(idAt(row)); }),
        path,
        ListColumn::integer("rank", [=](std::size_t row) { return tracks.rank(idAt(row)); }),
    };
}

void addThreadTables(VirtualTables& tables, const QuerySource& source) {
    const Trace& trace = source.trace;
    std::vector<TrackId> threads;
    std::vector<TrackId> processes;
    for (TrackId track = 0; track < trace.tracks.size(); ++track) {
        if (!trace.tracks[track].lanes.empty()) {
            threads.push_back(track);
            processes.push_back(processOf(trace, track));
        }
    }
    std::ranges::sort(processes);
    processes.erase(std::unique(processes.begin(), processes.end()), processes.end());

    const auto idsIn = [](const std::vector<TrackId>& ids) {
        return [shared = std::make_shared<std::vector<TrackId>>(ids)](std::size_t row) { return (*shared)[row]; };
    };
    const auto columnsOf = [&trace](const char* uniqueId, const auto& idAt) {
        return std::vector{
            ListColumn::sorted("id", idAt),
            ListColumn::sorted(uniqueId, idAt),
            ListColumn::text(
                "name", [&trace, idAt](std::size_t row) { return std::string_view(trace.tracks[idAt(row)].name); }),
            ListColumn::integer("rank", [&trace, idAt](std::size_t row) { return rankNumberOf(trace, idAt(row)); }),
        };
    };
    const auto threadAt = idsIn(threads);
    std::vector<ListColumn> columns = columnsOf("utid", threadAt);
    columns.push_back(
        ListColumn::indexed("upid", [&trace, threadAt](std::size_t row) { return processOf(trace, threadAt(row)); }));
    tables.push_back(listTable("thread", threads.size(), columns, source.guard));
    tables.push_back(listTable("process", processes.size(), columnsOf("upid", idsIn(processes)), source.guard));

    columns = trackColumns(trace, threadAt);
    columns.push_back(ListColumn::sorted("utid", threadAt));
    tables.push_back(listTable("thread_track", threads.size(), columns, source.guard));
}

void addCounterTables(VirtualTables& tables, const QuerySource& source) {
    const Trace& trace = source.trace;
    const auto trackOfCounter = [&trace](std::size_t counter) { return trace.tracks.size() + counter; };
    tables.push_back(
        listTable("counter_track", trace.counters.size(), trackColumns(trace, trackOfCounter), source.guard));

    // The samples are numbered counter after counter.
    const auto firstRows = std::make_shared<std::vector<std::size_t>>(trace.counters.size() + 1);
    for (std::size_t counter = 0; counter < trace.counters.size(); ++counter) {
        (*firstRows)[counter + 1] = (*firstRows)[counter] + trace.counters[counter].samples.size();
    }
    const auto counterAt = [firstRows](std::size_t row) -> std::size_t {
        return std::ranges::upper_bound(*firstRows, row) - firstRows->begin() - 1;
    };
    const auto sampleAt = [&trace, firstRows, counterAt](std::size_t row) {
        const std::size_t counter = counterAt(row);
        return trace.counters[counter].samples[row - (*firstRows)[counter]];
    };
    const auto trackAt = [=](std::size_t row) { return trackOfCounter(counterAt(row)); };
    const std::vector columns{
        ListColumn::sorted("id", [](std::size_t row) { return row; }),
        ListColumn::indexed("ts", [sampleAt](std::size_t row) { return sampleAt(row).time; }),
        ListColumn::sorted("track_id", trackAt, 0.1),
        ListColumn::real("value", [sampleAt](std::size_t row) { return sampleAt(row).value; }),
    };
    tables.push_back(listTable("counter", firstRows->back(), columns, source.guard));
}

void addFlowTable(VirtualTables& tables, const QuerySource& source) {
    const Trace& trace = source.trace;
    const auto sliceAt = [&source](Link::End Link::*end) {
        return
            [&source, end](std::size_t row) { return source.numbering.idIfAny((source.trace.links[row].*end).slice); };
    };
    const auto nameAt = [&trace](std::size_t row) {
        return std::string_view(trace.labels[trace.links[row].label].name);
    };
    const std::vector columns{
        ListColumn::sorted("id", [](std::size_t row) { return row; }),
        ListColumn::indexed("slice_out", sliceAt(&Link::from)),
        ListColumn::indexed("slice_in", sliceAt(&Link::to)),
        ListColumn::text("flow_name", nameAt),
        ListColumn::sorted(
            "ts_out", [&trace](std::size_t row) { return trace.links[row].from.time; }, 2),
        ListColumn::integer("ts_in", [&trace](std::size_t row) { return trace.links[row].to.time; }),
        ListColumn::integer("track_out", [&trace](std::size_t row) { return trace.links[row].from.track; }),
        ListColumn::integer("track_in", [&trace](std::size_t row) { return trace.links[row].to.track; }),
    };
    tables.push_back(listTable("flow", trace.links.size(), columns, source.guard));
}

} // namespace

void addListTables(VirtualTables& tables, const QuerySource& source) {
    const Trace& trace = source.trace;
    tables.push_back(listTable("track", trace.tracks.size() + trace.counters.size(),
                               trackColumns(trace, [](std::size_t row) { return row; }), source.guard));
    addThreadTables(tables, source);
    addCounterTables(tables, source);
    addFlowTable(tables, source);
    const std::vector bounds{
        ListColumn::integer("start_ts", [&trace](std::size_t) { return trace.extent.start; }),
        ListColumn::integer("end_ts", [&trace](std::size_t) { return trace.extent.end; }),
    };
    tables.push_back(listTable("trace_bounds", 1, bounds, source.guard));
}

} // namespace tutti::trace::querying
