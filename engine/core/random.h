// Seeded random numbers that are the same on every machine, which the standard distributions do not promise.
#pragma once

#include <cstdint>

namespace tutti {

/// SplitMix64.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    std::uint64_t next() {
        std::uint64_t bits = state_ += step;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    /// From 0 to bound - 1. The bias is negligible for bounds far below 2^64.
    std::uint64_t below(std::uint64_t bound) { return next() % bound; }

    /// From 0 up to, but not including, 1.
    double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

    /// As if next() had been called that many times.
    void skip(std::uint64_t count) { state_ += count * step; }

private:
    static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;

    std::uint64_t state_;
};

} // namespace tutti
