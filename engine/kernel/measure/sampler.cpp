#include "kernel/measure/sampler.h"

#include <algorithm>

namespace tutti {
namespace {

constexpr Nanoseconds timeToSeeNeighbours = std::chrono::milliseconds(50);
constexpr Nanoseconds timeForRetakes = std::chrono::seconds(1);
constexpr std::size_t mostLaunchesForSample = 4;

double shareLost(const Sample& sample) {
    return toSeconds(sample.lost) / toSeconds(sample.time);
}

bool isClean(const Sample& sample) {
    return shareLost(sample) <= 0.02;
}

/// A driver's timer may have missed some of the waits, so it is bounded.
Nanoseconds estimateOf(const Sample& sample) {
    return std::max(sample.time - sample.lost, sample.time / 8 + Nanoseconds(1));
}

} // namespace

Samples takeSamples(const SampleSource& source, std::size_t count, Nanoseconds budget) {
    std::vector<Sample> all;
    std::size_t clean = 0;
    Nanoseconds spent{};
    Nanoseconds retakesFrom{};
    while (clean < count && (all.empty() || spent + all.back().time <= budget)) {
        if (all.size() >= count) {
            const Nanoseconds elapsed = source.elapsed();
            if (all.size() == count) {
                retakesFrom = elapsed;
            }
            const bool triedEnough =
                all.size() >= mostLaunchesForSample * count || elapsed > retakesFrom + timeForRetakes;
            if (elapsed >= timeToSeeNeighbours && (triedEnough || source.neighbours() == Neighbours::Quiet)) {
                break;
            }
        }
        all.push_back(source.launch(clean + 1 == count));
        clean += isClean(all.back()) ? 1 : 0;
        spent += all.back().time;
    }

    const Neighbours neighbours = source.elapsed() >= timeToSeeNeighbours ? source.neighbours() : Neighbours::Quiet;
    // With no neighbour to blame, the kernel's threads wait for each other, and that is part of its time.
    const bool ownWaits = clean < count && neighbours == Neighbours::Quiet;
    if (!ownWaits) {
        // A thread that spins while another waits for a core makes an estimate too high, so the lowest are the truest.
        std::ranges::stable_sort(all, {},
                                 [](const Sample& one) { return isClean(one) ? Nanoseconds() : estimateOf(one); });
    }
    all.resize(std::min(all.size(), count));
    Samples samples{.disturbed = neighbours == Neighbours::Overwhelming || (!ownWaits && 2 * clean <= all.size())};
    for (const Sample& sample : all) {
        samples.times.push_back(ownWaits || isClean(sample) ? sample.time : estimateOf(sample));
    }
    return samples;
}

} // namespace tutti
