#include "trace/building/builder.h"

#include "core/lists.h"
#include "core/parallel.h"
#include "core/run_control.h"
#include "core/text.h"
#include "trace/building/families.h"
#include "trace/building/layout.h"

#include <fmt/format.h>

namespace tutti::trace {

TraceBuilder::TraceBuilder(std::string format, std::string file, Places places)
    : file_(std::move(file)), places_(places), orders_{0}, depths_{0} {
    trace_.format = std::move(format);
    trace_.tracks.push_back({.name = "Whole trace"});
}

TrackId TraceBuilder::addTrack(TrackId parent, std::string name, bool isStream) {
    if (depths_[parent] == deepestTrack) {
        throw Error::badInput(fmt::format("its containers nest deeper than the limit of {}", deepestTrack));
    }
    const auto id = static_cast<TrackId>(trace_.tracks.size());
    depths_.push_back(depths_[parent] + 1);
    orders_.push_back(0);
    trace_.tracks[parent].children.push_back(id);
    trace_.tracks.push_back(
        {.name = std::move(name), .parent = parent, .isStream = isStream, .rank = trace_.tracks[parent].rank});
    return id;
}

void TraceBuilder::addRank(JobRank rank) {
    trace_.tracks[rank.track].rank = trace_.ranks.size();
    trace_.ranks.push_back(std::move(rank));
}

LabelId TraceBuilder::label(std::string_view name, std::string_view category) {
    return labels_.get(category, [] { return NameMap<LabelId>(); }).get(name, [&] { return addLabel(name, category); });
}

LabelId TraceBuilder::addLabel(std::string_view name, std::string_view category) {
    trace_.labels.push_back({std::string(name), std::string(category)});
    return trace_.labels.size() - 1;
}

void TraceBuilder::addInstant(TrackId track, Time time, LabelId label, DetailsId details) {
    reach(time);
    instants_[track].add({time, time, label, details});
}

Column<Slice> TraceBuilder::pair(StateLog states) {
    StateLog::Paired paired = std::move(states).pair(span().end, trace_.details);
    unended_ += paired.unended;
    for (const std::uint32_t place : paired.strayEnds) {
        skip(place, "it ends a slice that never began");
    }
    return std::move(paired.slices);
}

void TraceBuilder::skip(std::uint32_t place, std::string_view cause, Location where) {
    if (trace_.badEvents++ > 0 && place >= firstBadPlace_) {
        return;
    }
    firstBadPlace_ = place;
    where.file = file_;
    if (places_ == Places::Lines && place != none) {
        where.line = static_cast<int>(std::min<std::uint32_t>(place, INT32_MAX));
    }
    const char* unit = places_ == Places::Lines ? "on line" : "event";
    firstBad_ = {where, place == none ? fmt::format("one of them: {}", cause)
                                      : fmt::format("the first is {} {}: {}", unit, place, cause)};
}

void TraceBuilder::markTruncated(const std::string& cause, int line) {
    if (!std::exchange(trace_.truncated, true)) {
        trace_.warnings.push_back({{file_, line}, "it is truncated, and was read up to the cut: " + cause});
    }
}

void TraceBuilder::makeLanes(const std::stop_token& stop) {
    std::vector<Column<Slice>> groups;
    std::vector<bool> pushed;
    for (auto& [key, group] : groups_) {
        throwIfStopped(stop);
        Column<Slice> paired = pair(std::move(group.states));
        pushed.push_back(group.slices.empty());
        if (pushed.back()) {
            group.slices = std::move(paired);
        } else {
            group.slices.add(paired);
        }
        groups.push_back(std::move(group.slices));
    }
    std::vector<std::vector<Lane>> laidOut(groups.size());
    forEachInParallel(groups.size(), [&](std::size_t i) {
        throwIfStopped(stop);
        laidOut[i] = layOut(std::move(groups[i]), trace_.labels, pushed[i]);
    });

    const auto adopt = [this](TrackId track, Lane& lane) {
        lane.track = track;
        trace_.tracks[track].lanes.push_back(trace_.lanes.size());
        trace_.lanes.push_back(std::move(lane));
    };
    auto lanes = laidOut.begin();
    for (const auto& [key, group] : groups_) {
        for (Lane& lane : *lanes++) {
            lane.group = key.second;
            adopt(key.first, lane);
        }
    }
    for (auto& [track, instants] : instants_) {
        std::ranges::stable_sort(instants, {}, &Slice::start);
        Lane lane;
        lane.group = "events";
        lane.instants = true;
        lane.slices = std::move(instants);
        lane.summarise();
        adopt(track, lane);
    }
}

void TraceBuilder::makeCounters() {
    for (auto& [key, series] : series_) {
        auto changes = std::move(series.changes);
        if (changes.empty()) {
            continue;
        }
        std::ranges::stable_sort(changes, {}, [](const auto& change) { return change.first.time; });
        Counter counter;
        std::tie(counter.track, counter.name) = key;
        double value = 0;
        for (const auto& [sample, relative] : changes) {
            constexpr double largest = 1e300;
            value = std::clamp(sample.value + (relative ? value : 0), -largest, largest);
            if (!counter.samples.empty() && counter.samples.back().time == sample.time) {
                counter.samples.pop_back();
            }
            counter.samples.push_back({sample.time, value});
        }
        counter.summarise();
        trace_.tracks[counter.track].counters.push_back(trace_.counters.size());
        trace_.counters.push_back(std::move(counter));
    }
}

void TraceBuilder::bindLinks(const std::stop_token& stop) {
    const auto nextSlice = [this](const Link::End& end) {
        SliceRef next;
        for (const LaneId id : trace_.tracks[end.track].lanes) {
            const Lane& lane = trace_.lanes[id];
            const std::size_t index = lane.firstFrom(end.time);
            if (!lane.instants && index < lane.slices.size() &&
                (!next || lane.slices[index].start < trace_[next].start)) {
                next = trace_.refOf(id, lane.slices[index]);
            }
        }
        return next;
    };
    constexpr std::size_t batch = 1 << 14;
    std::ranges::stable_sort(links_, {}, [](const auto& link) { return link.first.from.time; });
    std::vector<Link>& links = trace_.links;
    links.resize(links_.size());
    forEachInParallel((links.size() + batch - 1) / batch, [&](std::size_t part) {
        throwIfStopped(stop);
        for (std::size_t i = part * batch; i < std::min(links.size(), (part + 1) * batch); ++i) {
            auto& [from, to, label] = links[i] = links_[i].first;
            const Binding binding = links_[i].second;
            from.slice = trace_.sliceAt(from.track, from.time, binding.source);
            if (const SliceRef next = binding.toNextSlice ? nextSlice(to) : SliceRef()) {
                to.time = trace_[next].start;
            }
            to.slice = trace_.sliceAt(to.track, to.time, AtBorder::Starting);
        }
    });
    trace_.orderLinksByEnd();
}

// A profiler marks its end once it has gathered its records, which can take longer than the program ran.
void TraceBuilder::narrowSpanToEvents() {
    std::vector<bool> isMarker = listOf(trace_.labels, [](const Label& label) { return isProfilerMarker(label.name); });
    if (!contains(isMarker, true)) {
        return;
    }
    Range events{INT64_MAX, INT64_MIN};
    const auto include = [&events](Time start, Time end) {
        events = {std::min(events.start, start), std::max(events.end, end)};
    };
    for (const Lane& lane : trace_.lanes) {
        for (const Slice& slice : lane.slices) {
            if (!isMarker[slice.label]) {
                include(slice.start, slice.end);
            }
        }
    }
    for (const Counter& counter : trace_.counters) {
        include(counter.samples.front().time, counter.samples.back().time);
    }
    if (events.start <= events.end) {
        trace_.span = events;
    }
}

Trace TraceBuilder::finish(const std::stop_token& stop) && {
    trace_.span = trace_.extent = span();
    for (const auto& [group, index] : endless_) {
        group->slices[index].end = trace_.extent.end;
    }
    for (Label& label : trace_.labels) {
        label.kind = kindOf(label.name, label.category);
        label.isCollective = label.kind == Kind::Kernel && isCollectiveName(label.name);
    }
    for (Track& track : trace_.tracks) {
        std::ranges::stable_sort(track.children, {}, [this](TrackId child) { return orders_[child]; });
    }
    makeLanes(stop);
    findFamilies(trace_);
    makeCounters();
    bindLinks(stop);
    if (!keepsSpan_) {
        narrowSpanToEvents();
    }
    if (trace_.badEvents > 0) {
        trace_.warnings.push_back(
            {firstBad_.where, fmt::format("skipped {}; {}", counted(trace_.badEvents, "bad event"), firstBad_.text)});
    }
    if (unended_ > 0) {
        warn(fmt::format("closed {} that never ended at the end of the trace, which may be truncated",
                         counted(unended_, "slice")));
    }
    return std::move(trace_);
}

} // namespace tutti::trace
