// Time by stack of names, for flame graphs and for trees that are read from the top or from the bottom.
#pragma once

#include "trace/analysis/gpu_time.h"

#include <stop_token>

namespace tutti::trace {

/// The time of one name at one place in a tree.
struct CallTime {
    FamilyId family = none;
    /// Of slices or, in a tree of launches, of the kernels and copies in the total.
    std::size_t count = 0;
    Time total = 0;
    Time self = 0;
    /// The longest of those that are counted.
    Time longest = 0;
    SliceRef longestSlice;
};

using CallId = std::uint32_t;

class CallTree {
public:
    static constexpr CallId root = 0;

    struct Node : CallTime {
        CallId parent = none;
        /// The nodes from this one up to `end` are its subtree. So `end` is its next sibling, if it has one.
        CallId end = 0;
        std::uint32_t depth = 0;
    };

    /// A row of the bottom-up tree: a name, with the time that it takes under one chain of callers. Its `family` is the
    /// last of that chain, or the name itself at the top. A call inside another of the same row adds nothing to the
    /// total.
    struct Callers : CallTime {
        struct Call {
            CallId callee;
            CallId caller;
        };
        /// In order of the callees.
        std::vector<Call> calls;
    };

    /// Slices as they nest, merged over all tracks. Each counts with its part in the range. A profiler's own markers
    /// are left out.
    static CallTree ofTracks(const Trace& trace, Range range, const std::stop_token& stop = {});
    /// Kernels and copies, under the stacks that launched them.
    static CallTree ofLaunches(const Launches& launches, const GpuTime& time, const std::stop_token& stop = {});

    /// Each is followed by its subtree, in which the child with the largest total comes first. The root has no family.
    const std::vector<Node>& nodes() const { return nodes_; }
    const Node& operator[](CallId node) const { return nodes_[node]; }
    std::vector<CallId> childrenOf(CallId node) const;

    /// The top rows of the bottom-up tree, one for each family, with the largest self time first. The whole tree can be
    /// as large as the square of this one, so its other rows are made on demand.
    std::vector<Callers> bottomUp() const;
    std::vector<Callers> callersOf(const Callers& row) const;
    bool hasCallers(const Callers& row) const;

private:
    class Builder;

    std::vector<Callers> groupByCaller(const std::vector<Callers::Call>& calls) const;

    std::vector<Node> nodes_;
    /// Whether a node's count includes those of its subtree.
    bool countsLaunches_ = false;
};

} // namespace tutti::trace
