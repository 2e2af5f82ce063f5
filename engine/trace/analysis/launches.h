// What the user's program was doing when it launched each kernel and copy.
#pragma once

#include "trace/analysis/shapes.h"
#include "trace/analysis/stack_finder.h"
#include "trace/analysis/topology.h"

#include <stop_token>

namespace tutti::trace {

using ContextId = std::uint32_t;

/// A node in the tree of the stacks that launched device work. Its leaves are that work itself.
struct Context {
    static constexpr ContextId root = 0;

    ContextId parent = none;
    FamilyId family = none;
    Role role = Role::Other;
    /// Of an operator: an index of Launches::shapes(), where 0 stands for shapes that were not recorded.
    std::uint32_t shapes = 0;
    /// One further out has the same name and shapes, and so holds this one's time already.
    bool isRecursive = false;
    /// In the whole trace: how many of its slices launched anything, and how many kernels and copies they launched.
    std::size_t calls = 0;
    std::size_t launches = 0;
};

class Launches {
public:
    Launches(const Trace& trace, const Topology& topology, const std::stop_token& stop);

    const Topology& topology() const { return topology_; }
    /// A parent comes before its children.
    const std::vector<Context>& contexts() const { return contexts_; }
    const std::vector<Shapes>& shapes() const { return shapes_; }
    /// The leaf of each slice of a lane, or `none` where the slice is no kernel or copy. Other lanes have no entries.
    std::span<const ContextId> contextsIn(LaneId lane) const { return contextsOfLane_[lane]; }

    /// The slices round the call that launched a kernel or copy, outermost first. Empty if no arrow leads to it.
    std::vector<SliceRef> stackOf(SliceRef work) const;
    /// The innermost operator among those, if there is one.
    SliceRef operatorOf(SliceRef work) const;
    /// An operator's inputs. They are empty if they were not recorded.
    Shapes shapesOf(SliceRef anOperator) const;

private:
    class TreeBuilder;

    const Trace& trace_;
    const Topology& topology_;
    std::vector<Role> roles_; ///< By label.
    std::vector<TrackId> mainThreads_;
    std::vector<Context> contexts_;
    std::vector<Shapes> shapes_;
    std::vector<std::vector<ContextId>> contextsOfLane_;
};

} // namespace tutti::trace
