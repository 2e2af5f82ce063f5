#include "trace/analysis/launches.h"

#include "core/lists.h"
#include "core/run_control.h"

#include <map>
#include <unordered_map>

namespace tutti::trace {

class Launches::TreeBuilder {
public:
    explicit TreeBuilder(Launches& launches)
        : own_(launches), trace_(launches.trace_), finder_(trace_, launches.mainThreads_),
          lastStacks_(trace_.tracks.size()), lastCalls_(trace_.lanes.size(), none),
          shapesOfPattern_(trace_.details.patternCount(), none), shapesOfLabel_(trace_.labels.size(), none) {}

    /// The context of work that was launched from there.
    ContextId leafOf(const Link::End& launch, const Label& work) {
        finder_.find(launch.track, launch.time, stack_);
        std::vector<std::pair<SliceRef, ContextId>>& last = lastStacks_[launch.track];
        std::size_t shared = 0;
        while (shared < std::min(last.size(), stack_.size()) && last[shared].first == stack_[shared]) {
            ++shared;
        }
        last.resize(shared);
        for (const SliceRef slice : std::span(stack_).subspan(shared)) {
            const Slice& own = trace_[slice];
            const Role role = own_.roles_[own.label];
            const ContextId context =
                childOf({last.empty() ? Context::root : last.back().second, trace_.labels[own.label].family, role,
                         role == Role::Operator ? shapesOf(own) : 0});
            // A slice round a backward pass is met from two threads.
            own_.contexts_[context].calls += std::exchange(lastCalls_[slice.lane], slice.index) != slice.index ? 1 : 0;
            last.emplace_back(slice, context);
        }
        return leafOf(last.empty() ? Context::root : last.back().second, work);
    }

    ContextId leafOf(ContextId parent, const Label& work) {
        const ContextId leaf = childOf({parent, work.family});
        ++own_.contexts_[leaf].launches;
        return leaf;
    }

private:
    struct Key {
        ContextId parent;
        FamilyId family;
        std::uint32_t shapes;

        bool operator==(const Key&) const = default;
    };
    struct KeyHash {
        std::size_t operator()(const Key& key) const noexcept {
            return (std::size_t{key.parent} << 32 | key.family) * 0x9e3779b97f4a7c15 + key.shapes;
        }
    };

    ContextId childOf(Context wanted) {
        std::vector<Context>& contexts = own_.contexts_;
        const auto [known, isNew] =
            children_.try_emplace({wanted.parent, wanted.family, wanted.shapes}, contexts.size());
        if (isNew) {
            for (ContextId above = wanted.parent; above != none && !wanted.isRecursive;
                 above = contexts[above].parent) {
                wanted.isRecursive = contexts[above].family == wanted.family && contexts[above].shapes == wanted.shapes;
            }
            contexts.push_back(wanted);
        }
        return known->second;
    }

    /// Shapes are arrays, which all the details of one pattern share.
    std::uint32_t shapesOf(const Slice& slice) {
        std::uint32_t& known = slice.details == 0 ? shapesOfLabel_[slice.label]
                                                  : shapesOfPattern_[trace_.details.patternOf(slice.details)];
        if (known == none) {
            Shapes shapes =
                Shapes::of(slice.details == 0 ? trace_.labels[slice.label].name : "", trace_.details[slice.details]);
            const auto [entry, isNew] = shapesByText_.try_emplace(shapes.text(), own_.shapes_.size());
            if (isNew) {
                own_.shapes_.push_back(std::move(shapes));
            }
            known = entry->second;
        }
        return known;
    }

    Launches& own_;
    const Trace& trace_;
    StackFinder finder_;
    std::vector<SliceRef> stack_;
    /// By thread: the stack of its last launch, most of which the next will share.
    std::vector<std::vector<std::pair<SliceRef, ContextId>>> lastStacks_;
    std::vector<std::uint32_t> lastCalls_; ///< By lane: the last of its slices that was counted.
    std::unordered_map<Key, ContextId, KeyHash> children_;
    std::vector<std::uint32_t> shapesOfPattern_;
    std::vector<std::uint32_t> shapesOfLabel_;
    std::map<std::string, std::uint32_t> shapesByText_{{"", 0}};
};

Launches::Launches(const Trace& trace, const Topology& topology, const std::stop_token& stop)
    : trace_(trace), topology_(topology), roles_(listOf(trace.labels, roleOf)), mainThreads_(mainThreadsOf(trace)),
      contexts_(1), shapes_(1), contextsOfLane_(trace.lanes.size()) {
    TreeBuilder builder(*this);
    for (const LaneId lane : topology.deviceLanes()) {
        contextsOfLane_[lane].assign(trace.lanes[lane].slices.size(), none);
    }
    // In the order of the launches, so that a call is counted once however many streams it launches on.
    for (const Link& link : trace.links) {
        throwIfStopped(stop);
        const SliceRef work = link.to.slice;
        if (work && isDeviceWork(trace.labelOf(work).kind) && topology.launchOf(work) == &link) {
            contextsOfLane_[work.lane][work.index] = builder.leafOf(link.from, trace.labelOf(work));
        }
    }
    for (const LaneId lane : topology.deviceLanes()) {
        throwIfStopped(stop);
        for (std::uint32_t index = 0; index < contextsOfLane_[lane].size(); ++index) {
            if (const Label& label = trace.labelOf({lane, index});
                contextsOfLane_[lane][index] == none && isDeviceWork(label.kind)) {
                contextsOfLane_[lane][index] = builder.leafOf(Context::root, label);
            }
        }
    }
    for (ContextId context = contexts_.size() - 1; context != Context::root; --context) {
        contexts_[contexts_[context].parent].launches += contexts_[context].launches;
    }
}

std::vector<SliceRef> Launches::stackOf(SliceRef work) const {
    std::vector<SliceRef> stack;
    if (const Link* launch = isDeviceWork(trace_.labelOf(work).kind) ? topology_.launchOf(work) : nullptr) {
        StackFinder(trace_, mainThreads_).find(launch->from.track, launch->from.time, stack);
    }
    return stack;
}

SliceRef Launches::operatorOf(SliceRef work) const {
    SliceRef innermost;
    for (const SliceRef slice : stackOf(work)) {
        if (roles_[trace_[slice].label] == Role::Operator) {
            innermost = slice;
        }
    }
    return innermost;
}

Shapes Launches::shapesOf(SliceRef anOperator) const {
    return Shapes::of(trace_.labelOf(anOperator).name, trace_.details[trace_[anOperator].details]);
}

} // namespace tutti::trace
