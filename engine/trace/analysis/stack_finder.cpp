#include "trace/analysis/stack_finder.h"

#include "core/lists.h"

namespace tutti::trace {

Role roleOf(const Label& label) {
    const std::string_view name = label.name;
    if (name.starts_with("ProfilerStep#") || isProfilerMarker(name)) {
        return Role::Other;
    }
    if (label.category == "python_function" || name.starts_with('$')) {
        return Role::Frame;
    }
    // Through emit_nvtx(), operators and the user's own ranges come alike.
    const bool ofPyTorch = name.starts_with("aten::") || name.starts_with("autograd::") || name.starts_with("c10d::") ||
                           (name.find("Backward") != name.npos && name.find(", seq = ") != name.npos);
    if (ofPyTorch || isAnyOf(label.category, {"cpu_op", "Operator"})) {
        return Role::Operator;
    }
    return label.kind == Kind::Annotation || label.kind == Kind::Work ? Role::Range : Role::Other;
}

// PyTorch runs the backward pass on threads of its own, which have none of the user's ranges and frames. The user's
// thread is the one that runs the most other operators.
std::vector<TrackId> mainThreadsOf(const Trace& trace) {
    std::vector<TrackId> mainThreads(trace.tracks.size(), none);
    const std::vector<char> isBackward = listOf<char>(trace.labels, [](const Label& label) {
        return static_cast<char>(label.name.starts_with("autograd::engine::evaluate_function"));
    });
    if (!contains(isBackward, 1)) {
        return mainThreads;
    }
    for (const Track& process : trace.tracks) {
        std::vector<TrackId> backward;
        std::pair<std::size_t, TrackId> busiest{0, none};
        for (const TrackId thread : process.children) {
            const Track& track = trace.tracks[thread];
            if (!track.isStream || track.lanes.empty()) {
                continue;
            }
            const Column<Slice>& outermost = trace.lanes[track.lanes.front()].slices;
            const auto ofEngine =
                std::ranges::count_if(outermost, [&](const Slice& s) { return isBackward[s.label] != 0; });
            std::size_t slices = 0;
            for (const LaneId lane : track.lanes) {
                slices += trace.lanes[lane].slices.size();
            }
            if (2 * ofEngine > std::ssize(outermost)) {
                backward.push_back(thread);
            } else {
                busiest = std::max(busiest, {slices, thread});
            }
        }
        for (const TrackId thread : backward) {
            mainThreads[thread] = busiest.second;
        }
    }
    return mainThreads;
}

void StackFinder::find(TrackId thread, Time time, std::vector<SliceRef>& stack) {
    stack.clear();
    const TrackId main = mainThreads_[thread];
    if (main != none) {
        appendStacks(main, time, stack);
        // What the main thread runs by itself meanwhile is no cause of the launch.
        std::erase_if(stack, [this](SliceRef slice) { return trace_.labelOf(slice).category == "cpu_op"; });
    }
    appendStacks(thread, time, stack);
}

SliceRef StackFinder::sliceOf(LaneId id, Time time) {
    const Lane& lane = trace_.lanes[id];
    std::uint32_t& next = hints_[id];
    const auto isNext = [&] {
        return (next == 0 || lane.slices[next - 1].start <= time) &&
               (next == lane.slices.size() || lane.slices[next].start > time);
    };
    constexpr int mostSteps = 8;
    for (int step = 0; step < mostSteps && next < lane.slices.size() && lane.slices[next].start <= time; ++step) {
        ++next;
    }
    if (!isNext()) {
        next = lane.firstFrom(time + 1);
    }
    return next > 0 && lane.slices[next - 1].end > time ? SliceRef{id, next - 1} : SliceRef();
}

void StackFinder::appendStacks(TrackId thread, Time time, std::vector<SliceRef>& stack) {
    constexpr int mostStacks = 16; // Only slices that overlap without nesting make more than one.
    const std::vector<LaneId>& lanes = trace_.tracks[thread].lanes;
    const std::size_t first = stack.size();
    int stacks = 0;
    for (std::size_t place = 0; place < lanes.size() && !trace_.lanes[lanes[place]].instants; ++place) {
        const std::uint32_t depth = trace_.lanes[lanes[place]].depth;
        if (depth == 0 && ++stacks > mostStacks) {
            break;
        }
        const SliceRef slice = sliceOf(lanes[place], time);
        if (!slice) {
            place += endOfStack(lanes[place] - depth) - lanes[place] - 1;
        } else if (const Kind kind = trace_.labelOf(slice).kind; !isCall(kind) && !isDeviceWork(kind)) {
            stack.push_back(slice);
        }
    }
    if (stacks > 1) {
        std::sort(stack.begin() + first, stack.end(), [this](SliceRef left, SliceRef right) {
            return std::tuple(trace_[left].start, -trace_[left].end, left) <
                   std::tuple(trace_[right].start, -trace_[right].end, right);
        });
    }
}

LaneId StackFinder::endOfStack(LaneId top) {
    const auto [known, isNew] = endsOfStacks_.try_emplace(top);
    return isNew ? known->second = trace_.endOfStack(top) : known->second;
}

} // namespace tutti::trace
