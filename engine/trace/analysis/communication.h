// Collectives, matched across devices, and who waits for whom in them.
#pragma once

#include "trace/analysis/evidence.h"
#include "trace/analysis/topology.h"

#include <stop_token>

namespace tutti::trace {

/// The collectives of one name, over all devices.
struct CollectiveUse {
    FamilyId family = 0;
    std::size_t count = 0;
    Time total = 0;
    /// These two leave out the kernels that have no match on another device.
    Time waiting = 0;
    Time transfer = 0;
    /// The one that waited longest, or else the longest.
    SliceRef example;
};

struct DeviceWaits {
    /// In collectives, for other devices to arrive.
    Time waiting = 0;
    Time transfer = 0;
    /// How long others waited in the collectives at which this device was the last to arrive, and how many those were.
    Time caused = 0;
    std::size_t timesLast = 0;
    /// How much less time it spent in matched collectives than the mean of their devices. Waiting for a third device
    /// counts against that, so it tells who causes a delay from who only passes it on.
    double lateness = 0;
    /// Where another device waited longest for it.
    SliceRef longestWaitForIt;
};

/// The device that the others wait for.
struct Straggler {
    std::uint32_t device = 0;
    /// The mean over the other devices.
    Time delay = 0;
    /// Why it is late, as one or two sentences.
    std::string cause;
};

struct Communication {
    /// Largest total first.
    std::vector<CollectiveUse> collectives;
    /// In the order of Topology::devices().
    std::vector<DeviceWaits> devices;
    std::size_t matched = 0;
    std::optional<Straggler> slowest;
};

class Collectives {
public:
    /// One device's part in a collective.
    struct Member {
        SliceRef slice;
        std::uint32_t device = 0;
    };

    Collectives(const Trace& trace, const Topology& topology, const std::stop_token& stop);

    /// The kernels of all devices that make one collective with this one. Empty if it is no collective.
    std::span<const Member> matchOf(SliceRef slice) const;
    /// The part of a collective's kernel before the last of its match arrives. The rest is transfer.
    Time waitingIn(SliceRef slice) const;

    /// The one among those kernels that started last, or nothing.
    SliceRef lastToArriveAt(SliceRef slice) const;
    bool matchesAny() const { return matchesAny_; }

    /// It leaves the slowest device to findStraggler().
    Communication within(Range range) const;

private:
    struct Arrival {
        Member member;
        bool endTogether = false;
    };

    Arrival lastArrivalAmong(std::span<const Member> members) const;
    Time waitingFor(const Arrival& last, const Slice& slice) const;
    std::span<const Member> match(std::size_t index) const;
    /// Of the match that holds a slice, or `none`.
    std::uint32_t indexOf(SliceRef slice) const;

    const Trace& trace_;
    std::size_t deviceCount_;
    std::vector<Member> members_;
    /// Where each match starts in `members_`, and then the end of the last.
    std::vector<std::uint32_t> starts_{0};
    std::vector<Arrival> arrivals_; ///< The last of each match.
    bool matchesAny_ = false;
    /// Each kernel with the index of its match, in order of the kernels.
    std::vector<std::pair<SliceRef, std::uint32_t>> matchesBySlice_;
};

} // namespace tutti::trace
