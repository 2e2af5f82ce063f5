// Draws the numbers of a random fill. A seed gives the same ones in every release, since stored results rely on them.
#pragma once

#include "core/random.h"
#include "device/kernel_spec.h"

#include <unordered_map>

namespace tutti {

class NumberSource {
public:
    /// It starts at the number `first`, which can be above 0 only if the fill's numbers are independent.
    NumberSource(const Fill& fill, const ArgumentSpec& spec, std::size_t first);
    static bool areIndependent(const Fill& fill) { return fill.draw == Draw::Uniform || fill.draw == Draw::Normal; }

    /// The next numbers of the buffer. Those of an integer type are whole.
    void draw(std::span<double> numbers);

private:
    double nextUniform();
    double nextNormal();
    double nextDistinct();
    double nextSorted();

    const Fill& fill_;
    bool whole_;
    double width_;
    std::size_t length_;
    std::size_t index_ = 0;
    Random random_;
    Random gaps_;
    double reached_ = 0;                                     ///< From 0 to 1, by the sorted numbers so far.
    std::unordered_map<std::uint64_t, std::uint64_t> moved_; ///< The entries that a shuffle has changed.
};

} // namespace tutti
