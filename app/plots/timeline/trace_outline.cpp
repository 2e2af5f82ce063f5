#include "plots/timeline/trace_outline.h"

#include "core/lists.h"
#include "plots/timeline/time_scale.h"

namespace tutti {

using namespace trace;

TraceOutline::TraceOutline(std::shared_ptr<const Trace> outlined)
    : trace(std::move(outlined)), hasKernels(contains(trace->labels, Kind::Kernel, &Label::kind)),
      hasContent(trace->tracks.size()), hasDeviceWork(trace->tracks.size()), tints(tintsOf(trace->families)),
      bands(bandsOf(*trace, hasKernels)), ranks(trace->ranks.size(), RankSummary(*trace, bands)) {
    findContent();
    measureLoad();
}

void TraceOutline::findContent() {
    const auto mark = [this](std::vector<bool>& marks, TrackId track) {
        for (; track != none && !marks[track]; track = trace->tracks[track].parent) {
            marks[track] = true;
        }
    };
    // Without kernels every lane has work, and the deeper ones only repeat the time of those above them.
    constexpr std::uint32_t deepestSummarised = 3;
    for (LaneId id = 0; id < trace->lanes.size(); ++id) {
        const Lane& lane = trace->lanes[id];
        mark(hasContent, lane.track);
        const auto holds = [&](auto isWanted) {
            return !lane.instants && std::ranges::any_of(lane.slices, isWanted,
                                                         [this](const Slice& slice) { return bands[slice.label]; });
        };
        if (!holds([](Band band) { return band != Band::None; })) {
            continue;
        }
        if (hasKernels || holds([](Band band) { return band == Band::Copies; })) {
            mark(hasDeviceWork, lane.track);
        }
        if (const std::uint32_t rank = trace->tracks[lane.track].rank;
            rank != none && (hasKernels || lane.depth <= deepestSummarised)) {
            ranks[rank].add(id);
        }
    }
    for (const Counter& counter : trace->counters) {
        mark(hasContent, counter.track);
    }
    for (const Link& link : trace->links) {
        mark(hasContent, link.from.track);
        mark(hasContent, link.to.track);
    }
}

void TraceOutline::measureLoad() {
    constexpr std::size_t parts = 1024;
    load.assign(parts, 0);
    const TimeScale scale{{trace->span.start, std::max(trace->span.end, trace->span.start + 1)}, 0, parts};
    const auto add = [&](Range range, double weight, LabelId label) {
        const Kind kind = trace->labels[label].kind;
        if (hasKernels ? kind != Kind::Kernel : !isActivity(kind)) {
            return;
        }
        const double left = std::max(0.0, scale.x(range.start));
        const double right = scale.x(range.end);
        for (auto part = static_cast<std::size_t>(left); part < parts && part <= right; ++part) {
            load[part] +=
                static_cast<float>(weight * (std::min<double>(right, part + 1) - std::max<double>(left, part)));
        }
    };
    for (const Lane& lane : trace->lanes) {
        if (hasKernels && !hasDeviceWork[lane.track]) {
            continue;
        }
        lane.visit(
            scale.view, scale.view.length() / static_cast<Time>(parts),
            [&](const Slice& slice) { add(slice.range(), 1, slice.label); },
            [&](const Fold& fold) {
                add({fold.start, fold.end}, fold.covered / std::max(1.0, static_cast<double>(fold.end - fold.start)),
                    fold.label);
            });
    }
    const float most = std::max(1e-30F, std::ranges::max(load));
    std::ranges::transform(load, load.begin(), [most](float part) { return part / most; });
}

} // namespace tutti
