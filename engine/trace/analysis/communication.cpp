#include "trace/analysis/communication.h"

#include "core/run_control.h"
#include "trace/analysis/ranges.h"
#include "trace/collective_series.h"

namespace tutti::trace {
namespace {

/// Clocks are lined up only so well, and drift apart by tens of parts in a million.
Time slackOf(const Trace& trace) {
    return 100'000 + trace.span.length() / 20'000;
}

/// Matches one series. The kernels of a collective end at about one moment, once the clocks are lined up.
class Matcher {
public:
    using Member = Collectives::Member;

    Matcher(const Trace& trace, const Topology& topology, const std::vector<SliceRef>& series)
        : trace_(trace), isPointToPoint_(trace.labelOf(series.front()).name.find("SendRecv") != std::string::npos) {
        std::map<std::uint32_t, std::vector<SliceRef>> byDevice;
        for (const SliceRef slice : series) {
            if (const std::uint32_t device = topology.deviceOf(trace.trackOf(slice)); device != none) {
                byDevice[device].push_back(slice);
            }
        }
        for (auto& [device, slices] : byDevice) {
            queues_.push_back({device, std::move(slices)});
        }
    }

    /// Appends the members of the next collective. False if there is none.
    bool appendNext(std::vector<Member>& members) {
        const auto first =
            std::ranges::min_element(queues_, {}, [this](const Queue& queue) { return endAt(queue, 0); });
        if (first == queues_.end() || endAt(*first, 0) == INT64_MAX) {
            return false;
        }
        const Slice& seed = trace_[first->slices[first->next]];
        const Time following = endAt(*first, 1);
        for (Queue& queue : queues_) {
            if (&queue == &*first || belongsWith(queue, seed, following)) {
                members.push_back({queue.slices[queue.next++], queue.device});
            }
        }
        return true;
    }

private:
    struct Queue {
        std::uint32_t device;
        std::vector<SliceRef> slices;
        std::size_t next = 0;
    };

    Time endAt(const Queue& queue, std::size_t ahead) const {
        return queue.next + ahead < queue.slices.size() ? trace_[queue.slices[queue.next + ahead]].end : INT64_MAX;
    }

    /// Whether the queue's next kernel ends with the seed, rather than with the one that follows on the seed's device.
    bool belongsWith(const Queue& queue, const Slice& seed, Time following) const {
        if (queue.next == queue.slices.size()) {
            return false;
        }
        const Slice& own = trace_[queue.slices[queue.next]];
        const Time later = own.end - seed.end;
        const bool endsWithIt = later <= slackOf(trace_) + std::min(own.length(), seed.length()) / 2;
        // Over a slow network the ends lie further apart. But sends that merely overlap may have different peers.
        const bool overlapsIt = own.start < seed.end && !isPointToPoint_;
        return (endsWithIt || overlapsIt) && (following == INT64_MAX || later <= std::abs(following - own.end));
    }

    const Trace& trace_;
    bool isPointToPoint_;
    std::vector<Queue> queues_;
};

} // namespace

Collectives::Collectives(const Trace& trace, const Topology& topology, const std::stop_token& stop)
    : trace_(trace), deviceCount_(topology.devices().size()) {
    for (const auto& [key, series] : collectiveSeriesOf(trace)) {
        for (Matcher matcher(trace, topology, series); matcher.appendNext(members_);) {
            throwIfStopped(stop);
            const auto own = std::span(members_).subspan(starts_.back());
            arrivals_.push_back(lastArrivalAmong(own));
            matchesAny_ = matchesAny_ || own.size() > 1;
            for (const Member& member : own) {
                matchesBySlice_.emplace_back(member.slice, starts_.size() - 1);
            }
            starts_.push_back(members_.size());
        }
    }
    std::ranges::sort(matchesBySlice_);
}

// Where the kernels end together, the last to arrive is the shortest, whatever the clocks say.
Collectives::Arrival Collectives::lastArrivalAmong(std::span<const Member> members) const {
    const auto [first, last] =
        std::ranges::minmax(members, {}, [this](const Member& one) { return trace_[one.slice].end; });
    const bool endTogether = trace_[last.slice].end - trace_[first.slice].end <= slackOf(trace_);
    const auto lateness = [&](const Member& one) {
        return endTogether ? -trace_[one.slice].length() : trace_[one.slice].start;
    };
    return {std::ranges::max(members, {}, lateness), endTogether};
}

Time Collectives::waitingFor(const Arrival& last, const Slice& slice) const {
    const Slice& awaited = trace_[last.member.slice];
    return last.endTogether ? slice.length() - awaited.length() : std::min(awaited.start - slice.start, slice.length());
}

std::span<const Collectives::Member> Collectives::match(std::size_t index) const {
    return std::span(members_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
}

std::uint32_t Collectives::indexOf(SliceRef slice) const {
    if (!trace_.labelOf(slice).isCollective) {
        return none;
    }
    const auto found = std::ranges::lower_bound(matchesBySlice_, std::pair(slice, 0U));
    return found != matchesBySlice_.end() && found->first == slice ? found->second : none;
}

std::span<const Collectives::Member> Collectives::matchOf(SliceRef slice) const {
    const std::uint32_t index = indexOf(slice);
    return index != none ? match(index) : std::span<const Member>();
}

SliceRef Collectives::lastToArriveAt(SliceRef slice) const {
    const std::uint32_t index = indexOf(slice);
    return index != none ? arrivals_[index].member.slice : SliceRef();
}

Time Collectives::waitingIn(SliceRef slice) const {
    const std::uint32_t index = indexOf(slice);
    return index != none ? waitingFor(arrivals_[index], trace_[slice]) : 0;
}

Communication Collectives::within(Range range) const {
    Communication found{.devices = std::vector<DeviceWaits>(deviceCount_)};
    std::map<FamilyId, CollectiveUse> uses;
    std::map<FamilyId, std::pair<Time, Time>> examples; // The wait and the length of each one's example.
    std::vector<Time> longestWaits(deviceCount_);
    for (std::size_t index = 0; index < arrivals_.size(); ++index) {
        const Member& last = arrivals_[index].member;
        const FamilyId family = trace_.labelOf(last.slice).family;
        const bool isMatched = match(index).size() > 1;
        CollectiveUse& use = uses.try_emplace(family, CollectiveUse{family}).first->second;
        std::pair<Time, Time>& example = examples[family];
        const std::size_t countBefore = use.count;
        const Time totalBefore = use.total;
        const Time waitingBefore = use.waiting;
        for (const Member& member : match(index)) {
            const Slice& slice = trace_[member.slice];
            const Time inside = clipped(slice.range(), range).length();
            if (inside == 0) {
                continue;
            }
            const Time waiting =
                clipped({slice.start, slice.start + waitingFor(arrivals_[index], slice)}, range).length();
            ++use.count;
            addTo(use.total, inside);
            if (std::pair(waiting, inside) > example) {
                example = {waiting, inside};
                use.example = member.slice;
            }
            if (isMatched) {
                addTo(use.waiting, waiting);
                addTo(use.transfer, inside - waiting);
                addTo(found.devices[member.device].waiting, waiting);
                addTo(found.devices[member.device].transfer, inside - waiting);
            }
            if (waiting > longestWaits[last.device]) {
                longestWaits[last.device] = waiting;
                found.devices[last.device].longestWaitForIt = member.slice;
            }
        }
        const auto lengthOf = [&](const Member& one) {
            return static_cast<double>(clipped(trace_[one.slice].range(), range).length());
        };
        const double mean = static_cast<double>(use.total - totalBefore) / static_cast<double>(match(index).size());
        for (const Member& member : match(index)) {
            found.devices[member.device].lateness += mean - lengthOf(member);
        }
        found.matched += isMatched && use.count > countBefore ? 1 : 0;
        found.devices[last.device].timesLast += use.waiting > waitingBefore ? 1 : 0;
        addTo(found.devices[last.device].caused, use.waiting - waitingBefore);
    }
    for (const auto& [family, use] : uses) {
        if (use.count > 0) {
            found.collectives.push_back(use);
        }
    }
    std::ranges::stable_sort(found.collectives, std::greater(), &CollectiveUse::total);
    return found;
}

} // namespace tutti::trace
