// Collects events in any order, and makes a Trace of them.
#pragma once

#include "trace/building/state_log.h"
#include "trace/name_map.h"
#include "trace/trace.h"

#include <map>
#include <stop_token>

namespace tutti::trace {

class TraceBuilder {
public:
    static constexpr std::size_t deepestTrack = 200;

    /// One group of a track's slices. Either member takes them.
    struct Group {
        Column<Slice> slices;
        StateLog states;
    };

    /// A counter's changes.
    struct Series {
        void set(Time time, double value) { changes.push_back({{time, value}, false}); }
        void add(Time time, double value) { changes.push_back({{time, value}, true}); }

        std::vector<std::pair<Sample, bool>> changes;
    };

    /// What the places of bad events count.
    enum class Places { Lines, Events };

    TraceBuilder(std::string format, std::string file, Places places = Places::Events);

    TrackId addTrack(TrackId parent, std::string name, bool isStream = false);
    Track& track(TrackId id) { return trace_.tracks[id]; }
    /// Before any track is added below the rank's own.
    void addRank(JobRank rank);
    /// Siblings are shown by this, and then in the order that they were added.
    void setOrder(TrackId id, double order) { orders_[id] = order; }

    /// These references last as long as the builder.
    Group& group(TrackId track, const std::string& name = {}) { return groups_[{track, name}]; }
    Series& series(TrackId track, const std::string& name) { return series_[{track, name}]; }

    LabelId label(std::string_view name, std::string_view category);
    /// One that label() never returns, so that it can be renamed.
    LabelId addLabel(std::string_view name, std::string_view category);
    const std::vector<Label>& labels() const { return trace_.labels; }
    Label& labelAt(LabelId id) { return trace_.labels[id]; }
    DetailsStore& details() { return trace_.details; }
    Origin& origin() { return trace_.origin; }

    /// The reader calls this for every time that belongs to the trace.
    void reach(Time time) {
        earliest_ = std::min(earliest_, time);
        latest_ = std::max(latest_, time);
    }
    Range span() const { return earliest_ <= latest_ ? Range{earliest_, latest_} : Range{}; }

    /// Otherwise the span of a trace with a profiler's markers shrinks to its other events.
    void keepSpan() { keepsSpan_ = true; }

    void addSlice(Group& group, const Slice& slice) {
        reach(slice.start);
        reach(slice.end);
        group.slices.add(slice);
    }
    /// Makes the slice that addSlice() last gave the group end with the trace.
    void leaveLastOpen(Group& group) { endless_.emplace_back(&group, group.slices.size() - 1); }
    void addInstant(TrackId track, Time time, LabelId label, DetailsId details = 0);

    /// How an arrow's ends find their slices.
    struct Binding {
        AtBorder source = AtBorder::Starting;
        bool toNextSlice = false;
    };
    void addLink(const Link& link, Binding binding) { links_.emplace_back(link, binding); }

    const std::vector<std::pair<Link, Binding>>& links() const { return links_; }

    /// Pairs the states up, once the span is known, and takes note of what does not pair.
    Column<Slice> pair(StateLog states);

    /// Counts a bad event. `place` is its line or its number, from 1.
    void skip(std::uint32_t place, std::string_view cause, Location where = {});
    std::size_t badEvents() const { return trace_.badEvents; }
    const Warning& firstBad() const { return firstBad_; }
    void markTruncated(const std::string& cause, int line = 0);
    void warn(const std::string& text) { trace_.warnings.push_back({{file_}, text}); }

    Trace finish(const std::stop_token& stop = {}) &&;

private:
    void makeLanes(const std::stop_token& stop);
    void makeCounters();
    void narrowSpanToEvents();
    void bindLinks(const std::stop_token& stop);

    Trace trace_;
    std::string file_;
    Places places_;
    Time earliest_ = INT64_MAX;
    Time latest_ = INT64_MIN;
    bool keepsSpan_ = false;
    std::vector<double> orders_;
    std::vector<std::size_t> depths_;
    std::map<std::pair<TrackId, std::string>, Group> groups_;
    std::map<TrackId, Column<Slice>> instants_;
    std::map<std::pair<TrackId, std::string>, Series> series_;
    NameMap<NameMap<LabelId>> labels_; ///< By category and name.
    std::vector<std::pair<Link, Binding>> links_;
    std::vector<std::pair<Group*, std::size_t>> endless_;
    std::size_t unended_ = 0;
    std::uint32_t firstBadPlace_ = none;
    Warning firstBad_;
};

} // namespace tutti::trace
