#include "trace/counter.h"

namespace tutti::trace {
namespace {

void widen(Extremes& extremes, Extremes other) {
    extremes = {std::min(extremes.least, other.least), std::max(extremes.most, other.most)};
}

} // namespace

Extremes Counter::at(std::size_t level, std::size_t index) const {
    return level == 0 ? Extremes{samples[index].value, samples[index].value} : levels_[level - 1][index];
}

void Counter::summarise() {
    levels_.clear();
    for (std::size_t count = samples.size() / fanOut; count > 0; count /= fanOut) {
        std::vector<Extremes> level(count);
        for (std::size_t i = 0; i < count; ++i) {
            level[i] = at(levels_.size(), i * fanOut);
            for (std::size_t part = 1; part < fanOut; ++part) {
                widen(level[i], at(levels_.size(), i * fanOut + part));
            }
        }
        levels_.push_back(std::move(level));
    }
}

Extremes Counter::extremes(std::size_t first, std::size_t last) const {
    Extremes found = at(0, first);
    for (std::size_t level = 0; first < last; ++level, first /= fanOut, last /= fanOut) {
        while (first < last && first % fanOut != 0) {
            widen(found, at(level, first++));
        }
        while (first < last && last % fanOut != 0) {
            widen(found, at(level, --last));
        }
    }
    return found;
}

} // namespace tutti::trace
