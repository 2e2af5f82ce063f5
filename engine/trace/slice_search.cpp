#include "trace/slice_search.h"

#include "core/text.h"

namespace tutti::trace {

SliceSearch::SliceSearch(const Trace& trace, const std::string& text, std::vector<LaneId> lanes)
    : trace_(trace), lanes_(std::move(lanes)) {
    const std::string wanted = lowerCase(text);
    labels_.reserve(trace.labels.size());
    for (const Label& label : trace.labels) {
        labels_.push_back(static_cast<char>(lowerCase(label.name).find(wanted) != std::string::npos ||
                                            lowerCase(label.category) == wanted));
    }
    std::erase_if(lanes_, [this](LaneId lane) {
        const auto found =
            std::ranges::count_if(trace_.lanes[lane].slices, [this](const Slice& s) { return matches(s.label); });
        count_ += found;
        return found == 0;
    });
}

SliceRef SliceSearch::nearest(const Position& position, bool forward) const {
    std::optional<Position> best;
    const auto beyond = [forward](const Position& far, const Position& near) {
        return forward ? far > near : far < near;
    };
    for (const LaneId id : lanes_) {
        const Lane& lane = trace_.lanes[id];
        // Going back, the index wraps round past 0, which ends the loop.
        for (std::size_t i = forward ? lane.firstFrom(position.first) : lane.firstFrom(position.first + 1) - 1;
             i < lane.slices.size(); i = forward ? i + 1 : i - 1) {
            const Position own(lane.slices[i].start, trace_.refOf(id, lane.slices[i]));
            if (best && beyond(own, *best)) {
                break;
            }
            if (matches(lane.slices[i].label) && beyond(own, position)) {
                best = own;
            }
        }
    }
    return best ? best->second : SliceRef();
}

SliceRef SliceSearch::next(SliceRef from, Time time, Direction direction) const {
    const bool forward = direction == Direction::Forward;
    const SliceRef found = nearest({from ? trace_[from].start : time - (forward ? 1 : 0), from}, forward);
    return found ? found : nearest({forward ? allTime.start - 1 : allTime.end, {}}, forward);
}

} // namespace tutti::trace
