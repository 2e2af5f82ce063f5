#include "trace/lane.h"

namespace tutti::trace {
namespace {

float coveredBy(const Slice& slice) {
    return static_cast<float>(slice.length());
}

float coveredBy(const Fold& fold) {
    return fold.covered;
}

template <typename Parts>
std::vector<Fold> fold(const Parts& parts, std::size_t fanOut) {
    std::vector<Fold> folds;
    folds.reserve((parts.size() + fanOut - 1) / fanOut);
    for (std::size_t first = 0; first < parts.size(); first += fanOut) {
        Fold whole{parts[first].start, 0, 0, 0};
        float largest = -1;
        for (std::size_t i = first; i < std::min(first + fanOut, parts.size()); ++i) {
            const float covered = coveredBy(parts[i]);
            whole.end = parts[i].end;
            whole.covered += covered;
            if (covered > largest) {
                whole.label = parts[i].label;
            }
            largest = std::max(largest, covered);
        }
        folds.push_back(whole);
    }
    return folds;
}

} // namespace

std::span<const Slice> Lane::touching(Range range) const {
    const Slice* first = std::ranges::lower_bound(slices, range.start, {}, &Slice::end);
    return {first, std::ranges::upper_bound(first, slices.end(), range.end, {}, &Slice::start)};
}

void Lane::summarise() {
    levels_.clear();
    while ((levels_.empty() ? slices.size() : levels_.back().size()) > fanOut) {
        levels_.push_back(levels_.empty() ? fold(slices, fanOut) : fold(levels_.back(), fanOut));
    }
}

} // namespace tutti::trace
