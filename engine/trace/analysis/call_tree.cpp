#include "trace/analysis/call_tree.h"

#include "core/lists.h"
#include "core/parallel.h"
#include "core/run_control.h"
#include "trace/analysis/ranges.h"

#include <atomic>
#include <tuple>
#include <unordered_map>

namespace tutti::trace {
namespace {

/// Of equally long slices the first is kept, so that the answer does not depend on how threads share the work.
void keepLongestCall(CallTime& time, Time length, SliceRef slice) {
    if (length > time.longest || (length == time.longest && slice < time.longestSlice)) {
        time.longest = length;
        time.longestSlice = slice;
    }
}

void addCalls(CallTime& sum, const CallTime& more) {
    sum.count += more.count;
    addTo(sum.total, more.total);
    keepLongestCall(sum, more.longest, more.longestSlice);
}

/// By label. A profiler's marker has `none`.
std::vector<FamilyId> familiesInCallTree(const Trace& trace) {
    return listOf(trace.labels, [](const Label& label) {
        return label.kind == Kind::Annotation && isProfilerMarker(label.name) ? none : label.family;
    });
}

/// The first lane of each stack, with the longest job first.
std::vector<LaneId> stacksBySize(const Trace& trace, Range range) {
    std::vector<std::pair<std::size_t, LaneId>> sizes;
    for (LaneId top = 0; top < trace.lanes.size(); top = trace.endOfStack(top)) {
        std::size_t size = 0;
        for (LaneId lane = top, end = trace.endOfStack(top); lane < end; ++lane) {
            size += trace.lanes[lane].instants ? 0 : trace.lanes[lane].touching(range).size();
        }
        if (size > 0) {
            sizes.emplace_back(size, top);
        }
    }
    std::ranges::sort(sizes, std::greater());
    return listOf(sizes, &std::pair<std::size_t, LaneId>::second);
}

} // namespace

/// A tree whose nodes are in the order in which they were met, so that a parent comes before its children.
class CallTree::Builder {
public:
    Node& operator[](CallId node) { return nodes_[node]; }

    CallId child(CallId parent, FamilyId family) {
        const std::uint64_t key = std::uint64_t{parent} << 32 | family;
        Slot* slot = slotOf(key);
        if (slot->node == root) {
            if (2 * nodes_.size() > slots_.size()) {
                grow();
                slot = slotOf(key);
            }
            *slot = {key, static_cast<CallId>(nodes_.size())};
            nodes_.push_back({{family}, parent});
        }
        return slot->node;
    }

    /// It goes lane by lane, since slices may nest too deeply for recursion.
    void addStack(const Trace& trace, LaneId top, Range range, const std::vector<FamilyId>& families,
                  const std::stop_token& stop) {
        std::span<const Slice> above;
        for (LaneId lane = top, end = trace.endOfStack(top); lane < end; ++lane) {
            const std::span<const Slice> slices = trace.lanes[lane].touching(range);
            ofLane_.resize(lane + 1 < end ? slices.size() : 0);
            std::size_t outer = 0;
            for (std::size_t i = 0; i < slices.size(); ++i) {
                if (i % 65'536 == 0) {
                    throwIfStopped(stop);
                }
                while (outer + 1 < above.size() && above[outer + 1].start <= slices[i].start) {
                    ++outer;
                }
                const CallId node = addSlice(above.empty() ? root : ofLaneAbove_[outer], families[slices[i].label],
                                             slices[i], trace.refOf(lane, slices[i]), range);
                if (!ofLane_.empty()) {
                    ofLane_[i] = node;
                }
            }
            std::swap(ofLane_, ofLaneAbove_);
            above = slices;
        }
    }

    void merge(const Builder& other) {
        std::vector<CallId> own(other.nodes_.size(), root);
        for (CallId id = 1; id < other.nodes_.size(); ++id) {
            own[id] = child(own[other.nodes_[id].parent], other.nodes_[id].family);
            addCalls(nodes_[own[id]], other.nodes_[id]);
        }
    }

    /// Adds each node's time to its parent's. Without `toAll`, only the root gains any.
    void sumUp(bool toAll) {
        for (CallId id = nodes_.size(); --id > root;) {
            if (toAll || nodes_[id].parent == root) {
                addCalls(nodes_[nodes_[id].parent], nodes_[id]);
            }
        }
    }

    /// In the order of CallTree::nodes(), and without those that count nothing.
    std::vector<Node> ordered() const {
        std::vector<CallId> sizes(nodes_.size(), 1);
        std::vector<CallId> order;
        order.reserve(nodes_.size());
        for (CallId id = nodes_.size(); --id > root;) {
            if (nodes_[id].count > 0) {
                sizes[nodes_[id].parent] += sizes[id];
                order.push_back(id);
            }
        }
        // A parent's own parent has a lower number, so each node gets its place before its children do.
        std::ranges::sort(order, {}, [this](CallId id) {
            return std::tuple(nodes_[id].parent, -nodes_[id].total, nodes_[id].family);
        });
        std::vector<Node> result(sizes[root]);
        std::vector<CallId> places(nodes_.size(), root);
        result[root] = nodes_[root];
        result[root].self = nodes_[root].total;
        result[root].end = sizes[root];
        CallId previous = root;
        for (const CallId id : order) {
            const CallId parent = places[nodes_[id].parent];
            places[id] = result[previous].parent == parent ? result[previous].end : parent + 1;
            previous = places[id];
            result[previous] = {nodes_[id], parent, previous + sizes[id], result[parent].depth + 1};
            result[previous].self = nodes_[id].total;
            result[parent].self = std::max<Time>(0, result[parent].self - nodes_[id].total);
        }
        return result;
    }

private:
    struct Slot {
        std::uint64_t key = 0;
        CallId node = root; ///< The root is nobody's child, so it marks a free slot.
    };

    /// Returns the node under which the slice's children go.
    CallId addSlice(CallId parent, FamilyId family, const Slice& slice, SliceRef ref, Range range) {
        const Time length = clipped(slice.range(), range).length();
        if (family == none || (length == 0 && slice.length() > 0)) {
            return parent;
        }
        const CallId id = child(parent, family);
        Node& node = nodes_[id];
        ++node.count;
        addTo(node.total, length);
        keepLongestCall(node, length, ref);
        return id;
    }

    Slot* slotOf(std::uint64_t key) {
        const std::size_t mask = slots_.size() - 1;
        std::size_t place = (key ^ key >> 19) * 0x9e3779b97f4a7c15 >> 32 & mask;
        while (slots_[place].node != root && slots_[place].key != key) {
            place = (place + 1) & mask;
        }
        return &slots_[place];
    }

    void grow() {
        for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
            if (slot.node != root) {
                *slotOf(slot.key) = slot;
            }
        }
    }

    std::vector<Node> nodes_ = std::vector<Node>(1);
    std::vector<Slot> slots_ = std::vector<Slot>(1024);
    /// The node of each slice in the range.
    std::vector<CallId> ofLane_;
    std::vector<CallId> ofLaneAbove_;
};

CallTree CallTree::ofTracks(const Trace& trace, Range range, const std::stop_token& stop) {
    const std::vector<FamilyId> families = familiesInCallTree(trace);
    const std::vector<LaneId> stacks = stacksBySize(trace, range);
    // Each thread's tree must be merged afterwards, so more threads than these gain little.
    constexpr std::size_t mostThreads = 8;
    std::vector<Builder> parts(
        std::clamp<std::size_t>(stacks.size(), 1, std::min<std::size_t>(usableCores(), mostThreads)));
    std::atomic<std::size_t> next = 0;
    forEachInParallel(parts.size(), [&](std::size_t part) {
        for (std::size_t stack = next++; stack < stacks.size(); stack = next++) {
            parts[part].addStack(trace, stacks[stack], range, families, stop);
        }
    });
    for (const Builder& part : std::span(parts).subspan(1)) {
        throwIfStopped(stop);
        parts[0].merge(part);
    }
    parts[0].sumUp(false);
    CallTree tree;
    tree.nodes_ = parts[0].ordered();
    return tree;
}

CallTree CallTree::ofLaunches(const Launches& launches, const GpuTime& time, const std::stop_token& stop) {
    const std::vector<Context>& contexts = launches.contexts();
    Builder builder;
    // An operator has a context for each of its shapes, and those become one node.
    std::vector<CallId> nodes(contexts.size(), root);
    for (ContextId id = Context::root + 1; id < time.byContext.size(); ++id) {
        nodes[id] = builder.child(nodes[contexts[id].parent], contexts[id].family);
        if (const WorkTime& work = time.byContext[id]; work.count > 0) {
            addCalls(builder[nodes[id]], {none, work.count, work.total, 0, work.longest, work.longestSlice});
        }
    }
    throwIfStopped(stop);
    builder.sumUp(true);
    CallTree tree;
    tree.nodes_ = builder.ordered();
    tree.countsLaunches_ = true;
    return tree;
}

std::vector<CallId> CallTree::childrenOf(CallId node) const {
    std::vector<CallId> children;
    for (CallId child = node + 1; child < nodes_[node].end; child = nodes_[child].end) {
        children.push_back(child);
    }
    return children;
}

std::vector<CallTree::Callers> CallTree::bottomUp() const {
    std::vector<Callers::Call> calls;
    calls.reserve(nodes_.size());
    for (CallId node = root + 1; node < nodes_.size(); ++node) {
        calls.push_back({node, node});
    }
    return groupByCaller(calls);
}

std::vector<CallTree::Callers> CallTree::callersOf(const Callers& row) const {
    std::vector<Callers::Call> calls;
    for (const Callers::Call& call : row.calls) {
        if (const CallId caller = nodes_[call.caller].parent; caller != root) {
            calls.push_back({call.callee, caller});
        }
    }
    return groupByCaller(calls);
}

bool CallTree::hasCallers(const Callers& row) const {
    return std::ranges::any_of(row.calls,
                               [this](const Callers::Call& call) { return nodes_[call.caller].parent != root; });
}

std::vector<CallTree::Callers> CallTree::groupByCaller(const std::vector<Callers::Call>& calls) const {
    std::vector<Callers> rows;
    std::vector<CallId> countedUntil; // For each row, the end of the last subtree in its total.
    std::unordered_map<FamilyId, std::size_t> places;
    for (const Callers::Call& call : calls) {
        const auto [place, isNew] = places.try_emplace(nodes_[call.caller].family, rows.size());
        if (isNew) {
            rows.emplace_back().family = place->first;
            countedUntil.push_back(root);
        }
        Callers& row = rows[place->second];
        const Node& callee = nodes_[call.callee];
        row.calls.push_back(call);
        addTo(row.self, callee.self);
        if (call.callee >= countedUntil[place->second]) {
            addCalls(row, callee);
            countedUntil[place->second] = callee.end;
        } else if (!countsLaunches_) {
            row.count += callee.count;
        }
    }
    std::ranges::sort(rows, {}, [](const Callers& row) { return std::tuple(-row.self, -row.total, row.family); });
    return rows;
}

} // namespace tutti::trace
