#include "trace/analysis/step_marks.h"

#include "core/lists.h"
#include "core/text.h"

#include <map>

namespace tutti::trace {
namespace {

/// The name without its number, if it is one that people give a step. "Optimizer.step" is only a part of one.
std::string stemOfStep(const Label& label) {
    if (label.kind != Kind::Annotation || label.category == "gpu_user_annotation") {
        return {};
    }
    std::string stem = lowerCase(label.name.substr(0, label.name.find(", op_id = ")));
    stem.erase(stem.find_last_not_of("0123456789 #_-:=/()[]") + 1);
    const std::string_view last = std::string_view(stem).substr(stem.find_last_of(" _-/") + 1);
    const bool isPart = std::ranges::any_of(std::array{"opt", "sched", "load", "micro", "scaler"},
                                            [&](const char* word) { return stem.find(word) != stem.npos; });
    return !isPart && isAnyOf(last, {"profilerstep", "step", "iteration", "iter", "batch", "trainstep"}) ? stem : "";
}

/// Marks of steps follow one another closely. Others of such a name only take a part of each step, and get 0.
Time timeInSteps(const Trace& trace, const std::vector<SliceRef>& marks) {
    Range all{INT64_MAX, INT64_MIN};
    Time covered = 0;
    for (const SliceRef mark : marks) {
        all = {std::min(all.start, trace[mark].start), std::max(all.end, trace[mark].end)};
        addTo(covered, trace[mark].length());
    }
    return marks.size() > 1 && covered >= all.length() / 2 ? covered : 0;
}

/// The places of a kernel in the sequence, if it cuts most of that into rounds with the same kernels. They start at the
/// first such round, and end after the last.
std::vector<std::uint32_t> cutsAt(FamilyId anchor, const std::vector<FamilyId>& sequence) {
    std::vector<std::uint32_t> cuts;
    std::vector<std::uint64_t> contents; // A sum of hashes, so that the order within a round may vary.
    for (std::uint32_t place = 0; place < sequence.size(); ++place) {
        if (sequence[place] == anchor) {
            cuts.push_back(place);
            contents.push_back(0);
        }
        if (!contents.empty()) {
            const std::uint64_t mixed = (sequence[place] + 1ULL) * 0x9e3779b97f4a7c15;
            contents.back() += (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9;
        }
    }
    contents.pop_back();
    std::map<std::uint64_t, std::pair<std::size_t, std::size_t>> alike; // The kernels in such rounds, and the rounds.
    for (std::size_t round = 0; round < contents.size(); ++round) {
        alike[contents[round]].first += cuts[round + 1] - cuts[round];
        ++alike[contents[round]].second;
    }
    const auto [usual, amounts] = *std::ranges::max_element(alike, {}, [](const auto& entry) { return entry.second; });
    const auto [kernels, rounds] = amounts;
    if (rounds < 2 || 2 * rounds <= contents.size() || 2 * (kernels + kernels / rounds) < sequence.size()) {
        return {};
    }
    const std::size_t first = std::ranges::find(contents, usual) - contents.begin();
    const std::size_t after = std::find(contents.rbegin(), contents.rend(), usual).base() - contents.begin();
    return {cuts.begin() + first, cuts.begin() + after + 1};
}

/// The kernel that makes the cuts can lie anywhere in a step. This moves them back to where the repetition begins, and
/// adds a last round if that then fits.
std::vector<std::uint32_t> fromFirstRepetition(std::vector<std::uint32_t> cuts, const std::vector<FamilyId>& sequence) {
    const std::uint32_t period = cuts[1] - cuts[0];
    std::uint32_t back = 0;
    while (back + 1 < period && back < cuts[0] && sequence[cuts[0] - back - 1] == sequence[cuts[1] - back - 1]) {
        ++back;
    }
    const bool lastIsWhole = cuts.back() - back + period <= sequence.size();
    if (lastIsWhole) {
        cuts.push_back(cuts.back() + period);
    }
    std::ranges::for_each(cuts, [back](std::uint32_t& cut) { cut -= back; });
    return cuts;
}

} // namespace

std::vector<SliceRef> stepMarksOf(const Trace& trace, const Topology& topology) {
    const std::vector<std::string> stems = listOf(trace.labels, stemOfStep);
    // By label, once one of its slices has been seen: whether it comes from JAX's StepTraceAnnotation.
    std::vector<std::optional<bool>> hasNumber(trace.labels.size());
    std::map<std::string, std::vector<SliceRef>> candidates;
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        const Lane& lane = trace.lanes[id];
        const bool mayMark = topology.holds(id, Kind::Annotation) &&
                             (topology.computeKind() != Kind::Kernel || topology.deviceOf(lane.track) == none);
        for (const Slice& slice : mayMark ? lane.slices : std::span<const Slice>()) {
            std::optional<bool>& numbered = hasNumber[slice.label];
            if (!numbered) {
                numbered = trace.labels[slice.label].kind == Kind::Annotation &&
                           trace.details[slice.details].find("\"step_num\"") != std::string::npos;
            }
            if (*numbered || !stems[slice.label].empty()) {
                candidates[*numbered ? "profilerstep" : stems[slice.label]].push_back(trace.refOf(id, slice));
            }
        }
    }
    std::vector<SliceRef> best;
    Time mostCovered = 0;
    for (auto& [stem, marks] : candidates) {
        const Time covered = stem == "profilerstep" ? INT64_MAX : timeInSteps(trace, marks);
        if (covered > mostCovered) {
            mostCovered = covered;
            best = std::move(marks);
        }
    }
    std::ranges::stable_sort(best, {}, [&](SliceRef mark) { return trace[mark].start; });
    return best;
}

std::vector<Time> roundsOfKernels(const Trace& trace, const Topology& topology) {
    const auto sizeOf = [&](LaneId lane) {
        if (!trace.tracks[trace.lanes[lane].track].isStream) { // A worker takes its tasks in no fixed order.
            return std::size_t{0};
        }
        return topology.holds(lane, Kind::Kernel) ? trace.lanes[lane].slices.size() : 0;
    };
    const auto busiest = std::ranges::max_element(topology.deviceLanes(), {}, sizeOf);
    if (busiest == topology.deviceLanes().end() || sizeOf(*busiest) == 0) {
        return {};
    }
    const Column<Slice>& slices = trace.lanes[*busiest].slices;
    const std::vector<FamilyId> sequence =
        listOf(slices, [&](const Slice& slice) { return trace.labels[slice.label].family; });
    std::vector<std::size_t> counts(trace.families.size());
    std::ranges::for_each(sequence, [&](FamilyId family) { ++counts[family]; });

    // The rarest kernel that repeats marks the longest round: a step rather than a layer. Each try is a pass.
    constexpr std::size_t fewestRuns = 3;
    constexpr std::size_t triesOfCount = 3;
    constexpr std::size_t mostTries = 24;
    std::map<std::size_t, std::vector<FamilyId>> byCount;
    for (FamilyId family = 0; family < counts.size(); ++family) {
        if (counts[family] >= fewestRuns && byCount[counts[family]].size() < triesOfCount) {
            byCount[counts[family]].push_back(family);
        }
    }
    std::vector<FamilyId> anchors;
    std::ranges::for_each(byCount, [&](const auto& entry) { append(anchors, entry.second); });
    for (const FamilyId anchor : std::span(anchors).first(std::min(anchors.size(), mostTries))) {
        if (std::vector<std::uint32_t> cuts = cutsAt(anchor, sequence); !cuts.empty()) {
            cuts = fromFirstRepetition(std::move(cuts), sequence);
            std::vector<Time> times =
                listOf(std::span(cuts).first(cuts.size() - 1), [&](std::uint32_t cut) { return slices[cut].start; });
            times.push_back(slices[cuts.back() - 1].end);
            return times;
        }
    }
    return {};
}

} // namespace tutti::trace
