#include "kernel/verify/number_source.h"

#include <cmath>
#include <numbers>

namespace tutti {

NumberSource::NumberSource(const Fill& fill, const ArgumentSpec& spec, std::size_t first)
    : fill_(fill), whole_(!isFloating(spec.type)), width_(fill.high - fill.low + (whole_ ? 1 : 0)),
      length_(spec.length), random_(fill.seed), gaps_(~fill.seed) {
    random_.skip(fill.draw == Draw::Normal ? 2 * first : first);
    gaps_.skip(first);
}

void NumberSource::draw(std::span<double> numbers) {
    for (double& number : numbers) {
        if (fill_.low == fill_.high) {
            number = fill_.low;
        } else if (fill_.draw == Draw::Uniform) {
            number = nextUniform();
        } else if (fill_.draw == Draw::Normal) {
            number = nextNormal();
        } else if (fill_.draw == Draw::Distinct) {
            number = nextDistinct();
        } else {
            number = nextSorted();
        }
        if (fill_.density < 1 && gaps_.unit() >= fill_.density) {
            number = 0;
        }
        ++index_;
    }
}

double NumberSource::nextUniform() {
    const double number = fill_.low + random_.unit() * width_;
    return whole_ ? std::min(std::floor(number), fill_.high) : number;
}

/// By Box and Muller's method.
double NumberSource::nextNormal() {
    const double radius = std::sqrt(-2 * std::log(1 - random_.unit()));
    return (fill_.low + fill_.high) / 2 + width_ / 2 * radius * std::cos(2 * std::numbers::pi * random_.unit());
}

/// Fisher and Yates's shuffle, which starts again when all have been used. It holds only the entries that have moved.
double NumberSource::nextDistinct() {
    const auto count = static_cast<std::uint64_t>(width_);
    const std::uint64_t place = index_ % count;
    const std::uint64_t other = place + random_.below(count - place);
    const auto entryAt = [this](std::uint64_t at) { return moved_.contains(at) ? moved_[at] : at; };
    const std::uint64_t chosen = entryAt(other);
    moved_[other] = entryAt(place);
    moved_.erase(place);
    return fill_.low + static_cast<double>(chosen);
}

/// The least of the uniform numbers that are still to come is drawn directly, so nothing needs sorting.
double NumberSource::nextSorted() {
    const bool fixedEnds = fill_.draw == Draw::Offsets;
    if (fixedEnds && (index_ == 0 || index_ + 1 == length_)) {
        return index_ == 0 ? fill_.low : fill_.high;
    }
    const auto toCome = static_cast<double>(length_ - index_ - (fixedEnds ? 1 : 0));
    reached_ -= (1 - reached_) * std::expm1(std::log1p(-random_.unit()) / toCome);
    return std::min(std::floor(fill_.low + reached_ * width_), fill_.high);
}

} // namespace tutti
