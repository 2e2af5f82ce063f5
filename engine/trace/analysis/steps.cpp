#include "trace/analysis/steps.h"

#include "core/lists.h"
#include "core/parallel.h"
#include "core/statistics.h"
#include "trace/analysis/lane_pieces.h"
#include "trace/analysis/step_marks.h"

#include <fmt/format.h>

namespace tutti::trace {

Steps::Steps(const Trace& trace, const Topology& topology, const std::stop_token& stop)
    : trace_(trace), topology_(topology), runs_(trace.lanes.size()), steadyState_(trace.span) {
    const std::vector<SliceRef> marks = stepMarksOf(trace, topology);
    if (marks.empty()) {
        adoptRounds(roundsOfKernels(trace, topology));
    } else {
        adoptMarks(marks);
    }
    if (steps_.empty()) {
        return;
    }
    forEachInParallel(topology.deviceLanes().size(), [&](std::size_t place) {
        throwIfStopped(stop);
        assignWork(topology.deviceLanes()[place]);
    });
    if (steps_.size() > 1) {
        findSteadyState(!marks.empty());
    }
}

// The nth mark of one name is the same step in every process.
void Steps::adoptMarks(const std::vector<SliceRef>& marks) {
    std::map<std::pair<TrackId, std::string_view>, std::size_t> seen;
    std::map<std::pair<std::string_view, std::size_t>, std::uint32_t> known;
    for (const SliceRef mark : marks) {
        const Range range = trace_[mark].range();
        const Track& thread = trace_.tracks[trace_.trackOf(mark)];
        const TrackId process = thread.isStream ? thread.parent : trace_.trackOf(mark);
        std::vector<Mark>& own = marks_[process];
        if (!own.empty() && range.start + range.length() / 2 < own.back().range.end) {
            continue; // Another thread marks the same step.
        }
        const std::string& name = trace_.labelOf(mark).name;
        const std::size_t nth = ++seen[{process, name}];
        const auto [entry, isNew] = known.try_emplace({name, nth}, steps_.size());
        if (isNew) {
            const bool hasNumber = name.find_first_of("0123456789") != name.npos;
            steps_.push_back({hasNumber && nth == 1 ? name : fmt::format("{} ({})", name, nth), range});
        }
        Range& whole = steps_[entry->second].range;
        whole.end = std::max(whole.end, range.end);
        own.push_back({range, entry->second});
    }
}

void Steps::adoptRounds(const std::vector<Time>& bounds) {
    constexpr std::size_t mostRows = 10'000;
    const std::size_t rounds = std::max<std::size_t>(bounds.size(), 1) - 1;
    const std::size_t stride = rounds / mostRows + 1;
    for (std::size_t first = 0; first < rounds; first += stride) {
        const std::size_t after = std::min(first + stride, rounds);
        const Range range{bounds[first], bounds[after]};
        marks_[Trace::root].push_back({range, static_cast<std::uint32_t>(steps_.size())});
        steps_.push_back(
            {after == first + 1 ? fmt::format("Round {}", after) : fmt::format("Rounds {} to {}", first + 1, after),
             range});
        steps_.back().isMarked = false;
    }
}

void Steps::assignWork(LaneId lane) {
    const std::uint32_t rank = trace_.tracks[trace_.lanes[lane].track].rank;
    const auto ofRank = std::ranges::find_if(marks_, [&](const auto& entry) {
        return entry.first == Trace::root || trace_.tracks[entry.first].rank == rank;
    });
    if (ofRank == marks_.end()) {
        return;
    }
    for (const Slice& slice : trace_.lanes[lane].slices) {
        const SliceRef ref = trace_.refOf(lane, slice);
        const Link* launch = ofRank->first != Trace::root ? topology_.launchOf(ref) : nullptr;
        const auto ofProcess = launch != nullptr ? marks_.find(trace_.tracks[launch->from.track].parent) : marks_.end();
        const std::vector<Mark>& marks = (ofProcess != marks_.end() ? ofProcess : ofRank)->second;
        const Time time = launch != nullptr ? launch->from.time : slice.start;
        const auto after = std::ranges::upper_bound(marks, time, {}, [](const Mark& mark) { return mark.range.start; });
        const bool inStep =
            after != marks.begin() && time < after[-1].range.end && isDeviceWork(trace_.labels[slice.label].kind);
        const std::uint32_t step = inStep ? after[-1].step : none;
        if (runs_[lane].empty() || runs_[lane].back().second != step) {
            runs_[lane].emplace_back(ref.index, step);
        }
    }
}

// Rounds may be the layers of a single pass. What comes before them is then short, or is work like any other, as a
// forward pass is before the backward one. Start-up is long, and has little work or mostly idles.
bool Steps::followsStartUp(Range rounds) const {
    const auto workIn = [this](Range range) {
        WorkTime work;
        for (const LaneId lane : topology_.deviceLanes()) {
            for (const Slice& slice : trace_.lanes[lane].touching(range)) {
                if (trace_.labels[slice.label].kind == Kind::Kernel) {
                    work.add({}, lengthWithin(slice, range), 0);
                }
            }
        }
        return work;
    };
    const Range before{trace_.span.start, rounds.start};
    if (before.length() <= usualLength_ || rounds.length() <= 0) {
        return false;
    }
    const auto loadOf = [](const WorkTime& work, Range range) {
        return static_cast<double>(work.total) / static_cast<double>(range.length());
    };
    const WorkTime early = workIn(before);
    const WorkTime steady = workIn(rounds);
    const bool isSlight =
        early.count <= 3 * (steady.count / steps_.size()) && (early.total <= steady.total || steps_.front().isStartUp);
    return isSlight || loadOf(early, before) < loadOf(steady, rounds) / 3;
}

void Steps::findSteadyState(bool areMarked) {
    // The first steps take longer while libraries load, kernels compile and caches fill.
    usualLength_ =
        percentile(listOf(std::span(steps_).subspan(1), [](const Step& step) { return step.range.length(); }), 50);
    std::size_t first = 0;
    for (; first < steps_.size() / 2 && steps_[first].range.length() - usualLength_ > usualLength_ / 2; ++first) {
        steps_[first].isStartUp = true;
    }
    Range steady{steps_[first].range.start,
                 std::ranges::max(listOf(steps_, [](const Step& step) { return step.range.end; }))};
    // A device may run behind the host. And without marks, what follows the last round may be part of the work.
    for (const LaneId lane : topology_.deviceLanes()) {
        const Column<Slice>& slices = trace_.lanes[lane].slices;
        for (std::size_t run = 0; run < runs_[lane].size(); ++run) {
            const std::uint32_t step = runs_[lane][run].second;
            const Time end =
                slices[(run + 1 < runs_[lane].size() ? runs_[lane][run + 1].first : slices.size()) - 1].end;
            if (step != none && steps_[step].isStartUp) {
                steady.start = std::max(steady.start, end);
            }
            if (step != none || !areMarked) {
                steady.end = std::max(steady.end, end);
            }
        }
    }
    if (!areMarked && !followsStartUp(steady)) {
        steady.start = trace_.span.start;
        std::ranges::for_each(steps_, [](Step& step) { step.isStartUp = false; });
    }
    steadyState_ = clipped(steady, trace_.span);
}

Range Steps::steadyPartOf(Range range) const {
    const Range steady = clipped(steadyState_, range);
    const bool leavesLittleOut = range.length() - steady.length() <= range.length() / 100;
    return leavesLittleOut || steady.length() <= usualLength_ - usualLength_ / 4 ? range : steady;
}

std::vector<Step> Steps::within(Range range) const {
    if (steps_.empty()) {
        return {};
    }
    const std::vector<LanePieces> shares = sharesOf(trace_, topology_.deviceLanes(), range);
    std::vector<std::vector<WorkTime>> sums(shares.size(), std::vector<WorkTime>(steps_.size()));
    forEachInParallel(shares.size(), [&](std::size_t share) {
        for (const auto& [lane, slices] : shares[share]) {
            SliceRef ref = trace_.refOf(lane, slices.front());
            const auto& runs = runs_[lane];
            auto next = std::ranges::upper_bound(runs, std::pair(ref.index, none));
            for (const Slice& slice : runs.empty() ? std::span<const Slice>() : slices) {
                next += next != runs.end() && next->first == ref.index ? 1 : 0;
                if (const std::uint32_t step = next[-1].second; step != none) {
                    sums[share][step].add(ref, lengthWithin(slice, range), slice.length());
                }
                ++ref.index;
            }
        }
    });
    std::vector<Step> found;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        Step step = steps_[index];
        std::ranges::for_each(sums, [&](const std::vector<WorkTime>& share) { step.work.add(share[index]); });
        if (step.work.count > 0 || clipped(step.range, range).length() > 0) {
            found.push_back(std::move(step));
        }
    }
    return found;
}

} // namespace tutti::trace
