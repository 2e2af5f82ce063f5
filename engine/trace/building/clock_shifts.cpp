#include "trace/building/clock_shifts.h"

#include "core/lists.h"
#include "core/parallel.h"
#include "trace/collective_series.h"

#include <set>

namespace tutti::trace {
namespace {

/// What of a rank's trace other ranks may have seen too.
struct Landmarks {
    std::map<std::string, std::vector<Time>> collectiveEnds;
    /// PyTorch numbers its steps alike on all ranks.
    std::map<std::string, Range> steps;
};

Landmarks landmarksOf(const Trace& trace) {
    Landmarks marks;
    for (const auto& [key, series] : collectiveSeriesOf(trace)) {
        marks.collectiveEnds[key] = listOf(series, [&](SliceRef slice) { return trace[slice].end; });
    }
    const std::vector<char> isStep = listOf<char>(trace.labels, [](const Label& label) {
        return label.name.starts_with("ProfilerStep#") && label.category != "gpu_user_annotation";
    });
    for (const Lane& lane : trace.lanes) {
        for (const Slice& slice : lane.slices) {
            if (isStep[slice.label] != 0) {
                marks.steps.try_emplace(trace.labels[slice.label].name, slice.range());
            }
        }
    }
    return marks;
}

/// The shifts that the steps allow, since a rank is seldom half a step away from the others.
std::optional<Range> shiftsByStep(const Landmarks& own, const Landmarks& known) {
    for (const auto& [name, step] : own.steps) {
        if (const auto same = known.steps.find(name); same != known.steps.end()) {
            const Time shift = same->second.start - step.start;
            const Time doubt = std::min(std::max(step.length(), same->second.length()) / 2, farthestTime / 4);
            return Range{shift - doubt, shift + doubt};
        }
    }
    return std::nullopt;
}

/// Each of some collectives votes for the shifts that would make it end with one that might be its match.
struct Ballot {
    std::vector<Time> votes;
    std::size_t voters = 0;
    /// Those for the collective at the same place in a series of the same length.
    std::vector<Time> inOrder;
};

void vote(Ballot& ballot, const std::vector<Time>& own, const std::vector<Time>& known, Time expected,
          const std::optional<Range>& allowed) {
    constexpr std::size_t mostVoters = 200;
    constexpr std::size_t neighbours = 8; // A recording may have begun later, or lost some records.
    const std::size_t voters = std::min(own.size(), mostVoters);
    std::size_t voted = 0;
    for (std::size_t voter = 0; voter < voters; ++voter) {
        const std::size_t place = voters == 1 ? 0 : voter * (own.size() - 1) / (voters - 1);
        const auto shiftTo = [end = own[place]](Time other) { return other - end; };
        const std::size_t byClock = std::ranges::lower_bound(known, expected, {}, shiftTo) - known.begin();
        const std::size_t byEnd = std::max(place + known.size(), own.size()) - own.size();
        std::set<std::size_t> candidates;
        for (const std::size_t middle : {place, byEnd, byClock}) {
            for (std::size_t i = std::max(middle, neighbours) - neighbours;
                 i <= middle + neighbours && i < known.size(); ++i) {
                const Time shift = shiftTo(known[i]);
                if (!allowed || (shift >= allowed->start && shift <= allowed->end)) {
                    candidates.insert(i);
                }
            }
        }
        for (const std::size_t i : candidates) {
            ballot.votes.push_back(shiftTo(known[i]));
            if (i == place && own.size() == known.size()) {
                ballot.inOrder.push_back(shiftTo(known[i]));
            }
        }
        voted += candidates.empty() ? 0 : 1;
    }
    ballot.voters +=
        known.size() < own.size() ? std::min(voted, (voters * known.size() + own.size() - 1) / own.size()) : voted;
}

/// The middle of the most votes that lie within `width`, if those are enough. Of two such, the one nearer the expected.
std::optional<Time> clusterOf(const std::vector<Time>& votes, Time width, std::size_t needed, Time expected) {
    const auto distance = [expected](Time shift) {
        return std::abs(static_cast<double>(shift) - static_cast<double>(expected));
    };
    std::size_t most = 0;
    Time winner = 0;
    for (std::size_t first = 0, last = 0; first < votes.size(); ++first) {
        while (last < votes.size() && votes[last] <= votes[first] + width) {
            ++last;
        }
        const Time middle = votes[(first + last - 1) / 2];
        if (last - first > most || (last - first == most && distance(middle) < distance(winner))) {
            most = last - first;
            winner = middle;
        }
    }
    return most > 0 && most >= needed ? std::optional(winner) : std::nullopt;
}

/// The shift on which half of the voters agree, as closely as they do. `unshifted` is what the rank's own clock says.
std::optional<Time> winnerOf(Ballot ballot, Time expected, Time unshifted) {
    std::ranges::sort(ballot.votes);
    std::ranges::sort(ballot.inOrder);
    const std::size_t needed = std::max((ballot.voters + 1) / 2, std::min<std::size_t>(ballot.voters, 2));
    for (const Time width : {4'000, 32'000, 256'000}) {
        if (const std::optional<Time> shift = clusterOf(ballot.votes, width, needed, expected)) {
            return shift;
        }
    }
    // Ends that scatter more widely agree with wrong matches by chance, and cannot show a small error of a clock.
    for (const Time width : {2'048'000, 16'384'000}) {
        if (const auto shift =
                clusterOf(ballot.inOrder.size() >= needed ? ballot.inOrder : ballot.votes, width, needed, expected)) {
            return *shift > unshifted - width && *shift < unshifted + width ? unshifted : *shift;
        }
    }
    return std::nullopt;
}

bool keepsWithinBounds(const Trace& trace, Time shift) {
    return shift <= farthestTime - trace.extent.end && shift >= -farthestTime - trace.extent.start;
}

class Aligner {
public:
    explicit Aligner(std::span<const Trace> ranks) : ranks_(ranks), marks_(ranks.size()), shifts_(ranks.size()) {
        forEachInParallel(ranks.size(), [&](std::size_t rank) { marks_[rank] = landmarksOf(ranks[rank]); });
    }

    std::vector<ClockShift> align() && {
        // A rank may share a process group only with one that comes later, so it can take several rounds.
        for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
            if (!shifts_[rank]) {
                settle(rank, byOwnClock(rank));
                while (alignByCollectives()) {
                }
            }
        }
        return listOf(shifts_, [](const std::optional<ClockShift>& shift) { return shift.value_or(ClockShift()); });
    }

private:
    Time byBaseTime(std::size_t rank) const { return ranks_[rank].origin.baseTime - ranks_[0].origin.baseTime; }

    ClockShift byOwnClock(std::size_t rank) const {
        const Range own = ranks_[rank].span;
        const Range first = ranks_[0].span;
        const Time shift = byBaseTime(rank);
        if (keepsWithinBounds(ranks_[rank], shift) && own.start + shift <= first.end &&
            own.end + shift >= first.start) {
            return {shift};
        }
        const Time together = first.start - own.start;
        return {keepsWithinBounds(ranks_[rank], together) ? together : 0, true};
    }

    std::optional<Time> byCollectives(std::size_t rank, const std::optional<Range>& allowed) const {
        const Time expected = allowed ? allowed->start + allowed->length() / 2 : byBaseTime(rank);
        Ballot ballot;
        for (const auto& [key, ends] : marks_[rank].collectiveEnds) {
            if (const auto same = known_.collectiveEnds.find(key); same != known_.collectiveEnds.end()) {
                vote(ballot, ends, same->second, expected, allowed);
            }
        }
        const std::optional<Time> shift = winnerOf(std::move(ballot), expected, byBaseTime(rank));
        return shift && keepsWithinBounds(ranks_[rank], *shift) ? shift : std::nullopt;
    }

    /// Settles the ranks that share collectives with settled ones. False if there is none.
    bool alignByCollectives() {
        const auto isKnown = [this](const auto& series) { return known_.collectiveEnds.contains(series.first); };
        bool found = false;
        for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
            if (shifts_[rank] || std::ranges::none_of(marks_[rank].collectiveEnds, isKnown)) {
                continue;
            }
            const std::optional<Range> allowed = shiftsByStep(marks_[rank], known_);
            std::optional<Time> shift = byCollectives(rank, allowed);
            if (!shift && allowed) { // Its host may run far ahead of its GPU.
                shift = byCollectives(rank, std::nullopt);
            }
            settle(rank, shift ? ClockShift{*shift} : byOwnClock(rank));
            found = true;
        }
        return found;
    }

    void settle(std::size_t rank, ClockShift shift) {
        shifts_[rank] = shift;
        for (const auto& [key, ends] : marks_[rank].collectiveEnds) {
            if (!known_.collectiveEnds.contains(key)) {
                known_.collectiveEnds[key] = listOf(ends, [shift](Time end) { return end + shift.time; });
            }
        }
        for (const auto& [name, step] : marks_[rank].steps) {
            known_.steps.try_emplace(name, Range{step.start + shift.time, step.end + shift.time});
        }
    }

    std::span<const Trace> ranks_;
    std::vector<Landmarks> marks_;
    std::vector<std::optional<ClockShift>> shifts_;
    /// Of the ranks that are settled, in the first one's time.
    Landmarks known_;
};

} // namespace

std::vector<ClockShift> clockShiftsOf(std::span<const Trace> ranks) {
    return Aligner(ranks).align();
}

} // namespace tutti::trace
