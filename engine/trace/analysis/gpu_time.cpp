#include "trace/analysis/gpu_time.h"

#include "core/parallel.h"
#include "trace/analysis/lane_pieces.h"

#include <map>

namespace tutti::trace {
namespace {

std::vector<WorkTime> timeOfLeaves(const Trace& trace, const Launches& launches, Range range) {
    const std::vector<LanePieces> shares = sharesOf(trace, launches.topology().deviceLanes(), range);
    std::vector<std::vector<WorkTime>> sums(shares.size(), std::vector<WorkTime>(launches.contexts().size()));
    forEachInParallel(shares.size(), [&](std::size_t share) {
        for (const auto& [lane, slices] : shares[share]) {
            SliceRef ref = trace.refOf(lane, slices.front());
            const std::span<const ContextId> contexts = launches.contextsIn(lane);
            for (const Slice& slice : slices) {
                if (contexts[ref.index] != none) {
                    sums[share][contexts[ref.index]].add(ref, lengthWithin(slice, range), slice.length());
                }
                ++ref.index;
            }
        }
    });
    for (const std::vector<WorkTime>& share : std::span(sums).subspan(1)) {
        for (ContextId context = 0; context < share.size(); ++context) {
            sums[0][context].add(share[context]);
        }
    }
    return std::move(sums[0]);
}

/// `below` is the work under each context, and `leaves` that of the context itself.
std::vector<LauncherTime> launchersOf(Role role, const Trace& trace, const Launches& launches,
                                      const std::vector<WorkTime>& below, const std::vector<WorkTime>& leaves) {
    const std::vector<Context>& contexts = launches.contexts();
    std::vector<LauncherTime> rows;
    std::map<std::pair<FamilyId, std::uint32_t>, std::uint32_t> rowsByKey;
    std::vector<std::uint32_t> innermostRows(contexts.size(), none);
    for (ContextId id = 1; id < contexts.size(); ++id) {
        const Context& context = contexts[id];
        std::uint32_t& row = innermostRows[id] = innermostRows[context.parent];
        if (context.role == role && below[id].count > 0) {
            row = rowsByKey.try_emplace({context.family, context.shapes}, rows.size()).first->second;
            if (row == rows.size()) {
                const Shapes& shapes = launches.shapes()[context.shapes];
                rows.push_back({.family = context.family,
                                .shapes = shapes.text(),
                                .type = shapes.type,
                                .product = matrixProductOf(trace.families[context.family].name, shapes)});
            }
            if (!context.isRecursive) {
                rows[row].work.add(below[id]);
                rows[row].calls += static_cast<double>(context.calls) * static_cast<double>(below[id].count) /
                                   static_cast<double>(context.launches);
            }
        }
        if (row != none && leaves[id].count > 0) {
            addTo(rows[row].self, leaves[id].total);
            rows[row].leaves.push_back(id);
        }
    }
    // An operator that only calls others would repeat their time at the top of the list.
    std::ranges::stable_sort(rows, std::greater(), [role](const LauncherTime& row) {
        return role == Role::Operator ? std::pair(row.self, row.work.total) : std::pair(row.work.total, row.self);
    });
    return rows;
}

} // namespace

void WorkTime::add(const WorkTime& more) {
    if (more.count > 0 && (count == 0 || more.longest > longest)) {
        longest = more.longest;
        longestSlice = more.longestSlice;
    }
    count += more.count;
    addTo(total, more.total);
    addTo(uncut, more.uncut);
}

std::optional<double> LauncherTime::teraflops() const {
    if (!product || work.uncut == 0) {
        return std::nullopt;
    }
    return product->operations() * calls / static_cast<double>(work.uncut) / 1000;
}

const std::vector<LauncherTime>& GpuTime::of(Role role) const {
    return role == Role::Operator ? operators : role == Role::Range ? ranges : frames;
}

GpuTime gpuTimeOf(const Trace& trace, const Launches& launches, Range range, const std::stop_token& stop) {
    GpuTime time{timeOfLeaves(trace, launches, range)};
    throwIfStopped(stop);
    std::vector<WorkTime> below = time.byContext;
    for (ContextId context = below.size() - 1; context != Context::root; --context) {
        below[launches.contexts()[context].parent].add(below[context]);
    }
    time.total = below[Context::root].total;
    time.operators = launchersOf(Role::Operator, trace, launches, below, time.byContext);
    time.ranges = launchersOf(Role::Range, trace, launches, below, time.byContext);
    time.frames = launchersOf(Role::Frame, trace, launches, below, time.byContext);
    return time;
}

} // namespace tutti::trace
