// The simulated pipes, and the workgroups that go from reading them, through computing, to writing them.
#pragma once

#include "partition/simulation/simulator.h"

#include <deque>

namespace tutti::partition {

class PipeTraffic {
public:
    /// A workgroup of a kernel that has pipes.
    struct Traveller {
        std::size_t kernel = 0;
        std::size_t unit = 0;
        Time start = 0;
        std::int64_t step = 0;
        std::size_t stop = 0;     ///< The next on its kernel's route.
        std::int64_t packets = 0; ///< Still to be moved, at a pipe.
        Time since = 0;
    };

    /// A workgroup that has left the pipes, to compute for a step or because it has ended.
    struct Departure {
        std::uint32_t traveller = 0;
        bool ended = false;
    };

    PipeTraffic(const Scenario& scenario, History* history);

    bool joins(std::size_t kernel) const { return routes_[kernel].size() > 1; }
    const Traveller& operator[](std::uint32_t traveller) const { return travellers_[traveller]; }

    void enter(std::size_t kernel, std::size_t unit, Time now);
    /// It has computed for a step.
    void resume(std::uint32_t traveller) { moving_.push_back(traveller); }
    /// Moves packets and workgroups until one departs, or none can. One that has ended lasts until the next enter().
    std::optional<Departure> flow(Time now);

    /// What the kernel's stalled workgroups wait for.
    std::vector<std::string> waitsOf(std::size_t kernel) const;
    std::vector<PipeOutcome> outcomes(Time end);

private:
    struct End {
        std::deque<std::uint32_t> waiting;
        std::int64_t steps = 0; ///< In one run of its kernel. They share the packets evenly.
        std::int64_t carried = 0;
        Time stalled = 0;
    };

    struct Channel {
        End writers;
        End readers;
        std::int64_t fill = 0;
        std::int64_t highest = 0;
        Time changed = 0;
        double area = 0;
    };

    /// A pipe's end or, with no pipe, the computing.
    struct Stop {
        std::size_t pipe = nobody;
        bool writes = false;
    };

    void exchange(std::size_t pipe, Time now);
    static void account(Channel& channel, Time now);

    const Scenario& scenario_;
    History* history_;
    std::vector<std::vector<Stop>> routes_;
    std::vector<Channel> channels_;
    std::vector<Traveller> travellers_;
    std::vector<std::uint32_t> spare_;
    std::deque<std::uint32_t> moving_;
};

} // namespace tutti::partition
