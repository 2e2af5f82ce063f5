#include "trace/building/layout.h"

#include "core/text.h"

#include <queue>

namespace tutti::trace {
namespace {

/// Gives each slice, in order of time, a lane of some stack.
class Dealer {
public:
    struct Stack {
        /// The open slices, outermost first.
        struct Open {
            Time end;
            bool isDeviceWork;
        };
        std::vector<Open> open;
        std::vector<std::uint32_t> lanes;
    };

    std::uint32_t place(const Slice& slice, Kind kind) {
        Stack& stack = stacks[stackFor(slice, kind == Kind::Work || isCall(kind))];
        const std::size_t depth = stack.open.size();
        if (depth == stack.lanes.size()) {
            if (depth == deepestSlice) {
                throw Error::badInput("its slices nest deeper than the limit of " + withThousands(deepestSlice));
            }
            stack.lanes.push_back(counts.size());
            counts.push_back(0);
        }
        stack.open.push_back({slice.end, isDeviceWork(kind)});
        ++counts[stack.lanes[depth]];
        return stack.lanes[depth];
    }

    std::vector<Stack> stacks;
    std::vector<std::size_t> counts;

private:
    std::size_t stackFor(const Slice& slice, bool fitsInDeviceWork) {
        // Trying every stack would be quadratic, so those past the first few are flat, and found by when they are free.
        constexpr std::size_t nestingStacks = 8;
        for (std::size_t i = 0; i < std::min(stacks.size(), nestingStacks); ++i) {
            auto& open = stacks[i].open;
            while (!open.empty() && open.back().end <= slice.start) {
                open.pop_back();
            }
            if (open.empty() || ((fitsInDeviceWork || !open.back().isDeviceWork) && slice.end <= open.back().end)) {
                return i;
            }
        }
        std::size_t chosen = stacks.size();
        if (!flat_.empty() && flat_.top().first <= slice.start) {
            chosen = flat_.top().second;
            flat_.pop();
            stacks[chosen].open.clear();
        } else {
            stacks.emplace_back();
        }
        if (chosen >= nestingStacks) {
            flat_.emplace(slice.end, chosen);
        }
        return chosen;
    }

    using FreeFrom = std::pair<Time, std::size_t>;
    std::priority_queue<FreeFrom, std::vector<FreeFrom>, std::greater<>> flat_;
};

void sortForNesting(Column<Slice>& slices, const std::vector<Label>& labels) {
    const auto before = [&labels](const Slice& left, const Slice& right) {
        if (left.start != right.start) {
            return left.start < right.start;
        }
        // One with no length comes first, since it may be a state that the next replaced. Then parents come first.
        const auto rank = [&labels](const Slice& slice) {
            return std::tuple(slice.length() > 0, -slice.end, isDeviceWork(labels[slice.label].kind));
        };
        return rank(left) < rank(right);
    };
    if (!std::is_sorted(slices.begin(), slices.end(), before)) {
        std::stable_sort(slices.begin(), slices.end(), before);
    }
}

} // namespace

std::vector<Lane> layOut(Column<Slice> slices, const std::vector<Label>& labels, bool pushed) {
    sortForNesting(slices, labels);
    Dealer dealer;
    Column<std::uint32_t> places;
    for (const Slice& slice : slices) {
        places.add(dealer.place(slice, pushed ? Kind::Work : labels[slice.label].kind));
    }

    std::vector<Lane> lanes;
    std::vector<std::size_t> positions(dealer.counts.size());
    for (const Dealer::Stack& stack : dealer.stacks) {
        for (std::size_t depth = 0; depth < stack.lanes.size(); ++depth) {
            positions[stack.lanes[depth]] = lanes.size();
            lanes.emplace_back().depth = depth;
        }
    }
    if (lanes.size() == 1) {
        slices.truncate(slices.size());
        lanes[0].slices = std::move(slices);
    } else {
        for (std::size_t lane = 0; lane < positions.size(); ++lane) {
            lanes[positions[lane]].slices.extend(dealer.counts[lane]);
        }
        // From the back, so that the source can shrink as the lanes fill.
        constexpr std::size_t stride = 1 << 16;
        for (std::size_t i = slices.size(); i-- > 0;) {
            lanes[positions[places[i]]].slices[--dealer.counts[places[i]]] = slices[i];
            if (i % stride == 0) {
                slices.truncate(i);
            }
        }
    }
    std::ranges::for_each(lanes, &Lane::summarise);
    return lanes;
}

} // namespace tutti::trace
