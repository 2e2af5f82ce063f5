#include "partition/on_device/fit.h"

#include "partition/simulation/assessment.h"
#include "partition/simulation/memory_system.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace tutti::partition {
namespace {

/// A model's times, scaled to suit the measured ones best.
struct Match {
    double scale = 1;
    double error = HUGE_VAL; ///< The root of the mean square of the logarithms.

    template <typename Model>
    static Match of(std::span<const Timing> timings, const Model& model) {
        double sum = 0;
        double squares = 0;
        for (const Timing& timing : timings) {
            const double gap = std::log(static_cast<double>(timing.time) / model(timing.units));
            sum += gap;
            squares += gap * gap;
        }
        const auto count = static_cast<double>(timings.size());
        return {std::exp(sum / count), std::sqrt(std::max(squares / count - std::pow(sum / count, 2), 0.0))};
    }
};

/// The number from `low` to `high` with the least error, on ever finer logarithmic grids.
template <typename ErrorOf>
double leastBetween(double low, double high, const ErrorOf& errorOf) {
    constexpr int points = 12;
    std::pair<double, double> best{HUGE_VAL, low};
    for (int round = 0; round < 4; ++round) {
        const double ratio = std::pow(high / low, 1.0 / points);
        for (int point = 0; point <= points; ++point) {
            const double value = low * std::pow(ratio, point);
            best = std::min(best, {errorOf(value), value});
        }
        low = std::max(low, best.second / ratio);
        high = std::min(high, best.second * ratio);
    }
    return best.second;
}

} // namespace

double fitMemory(Gpu& gpu, double bytes, std::span<const Timing> timings) {
    // `load` is what all CUs together ask for, over the bandwidth.
    const auto matchOf = [&](double knee, double load) {
        return Match::of(timings, [&](std::int64_t units) {
            const double own = load * static_cast<double>(units) / static_cast<double>(gpu.units);
            return bytes / own * slowdownUnder(own, 1 / knee);
        });
    };
    const auto loadFor = [&](double knee) {
        return leastBetween(0.5, 32, [&](double load) { return matchOf(knee, load).error; });
    };
    gpu.knee = leastBetween(1, 32, [&](double knee) { return matchOf(knee, loadFor(knee)).error; });
    gpu.bytesPerNanosecond = 1 / matchOf(gpu.knee, loadFor(gpu.knee)).scale;
    return loadFor(gpu.knee);
}

// With the share, the knee and the demand for memory held, every time is proportional to the work. So only those are
// searched.
std::vector<Timing> withoutFloor(std::span<const Timing> timings, Time floor) {
    std::vector<Timing> own(timings.begin(), timings.end());
    std::ranges::for_each(own, [floor](Timing& timing) { timing.time = withoutFloor(timing.time, floor); });
    return own;
}

double fitKernel(const Gpu& gpu, Kernel& kernel, std::span<const Timing> timings, Time floor) {
    constexpr double trialWork = 1e6;
    const std::vector<Timing> own = withoutFloor(timings, floor);
    const auto perUnit = static_cast<double>(kernel.footprint(gpu).perUnit);
    const double declared = kernel.bytes;
    kernel.bandwidthSensitivity = kernel.latencySensitivity = 0;
    Kernel trial = kernel;
    const auto matchOf = [&](double share, double load) {
        trial.work = trialWork;
        trial.share = share;
        trial.bytes =
            load * gpu.bytesPerNanosecond / static_cast<double>(gpu.units) * trialWork * std::max(share, 1 / perUnit);
        return Match::of(own, [&](std::int64_t units) { return static_cast<double>(timeAlone(gpu, trial, units)); });
    };
    // A parameter leaves its plain value only for a clearly better fit, since the times may say nothing about it.
    double least = HUGE_VAL;
    const auto consider = [&](double share, double load, double margin) {
        if (const Match match = matchOf(share, load); match.error < 0.9 * least - margin) {
            least = match.error;
            kernel.work = std::max<Time>(std::llround(trialWork * match.scale), 1);
            kernel.share = share;
            kernel.knee = trial.knee;
            kernel.bytes = trial.bytes * static_cast<double>(kernel.work) / trialWork;
        }
    };
    trial.knee = 0;
    for (std::int64_t sharers = 1; static_cast<double>(sharers) <= perUnit; sharers += 1 + sharers / 8) {
        consider(1 / static_cast<double>(sharers), 0, 0.002);
    }
    for (const double share : perUnit > 1 ? std::vector{0.85, 0.7, 0.6, 0.4} : std::vector<double>()) {
        consider(share, 0, 0.005);
    }
    // Traffic that is not there would slow other kernels down, so it must explain far more.
    const double margin = 0.3 * least + 0.01;
    for (const double share :
         gpu.bytesPerNanosecond > 0 && least > 0.015 ? std::set{1.0, kernel.share} : std::set<double>()) {
        std::tuple<double, double, double> best{HUGE_VAL, 0, 0};
        for (const double knee : {1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 6.0, 8.0, 16.0, 100.0}) {
            trial.knee = knee;
            const double load = leastBetween(0.3, 32, [&](double one) { return matchOf(share, one).error; });
            best = std::min(best, {matchOf(share, load).error, knee, load});
        }
        trial.knee = std::get<1>(best);
        consider(share, std::get<2>(best), kernel.bytes > 0 ? 0.002 : margin);
    }
    // A kernel that computes all the while may move much, and its times alone show none of it.
    if (kernel.bytes == 0 && declared > 0 && gpu.bytesPerNanosecond > 0) {
        trial = kernel;
        trial.bytes = declared;
        trial.knee = 100;
        const auto model = [&](std::int64_t units) { return static_cast<double>(timeAlone(gpu, trial, units)); };
        if (Match::of(own, model).error < least + 0.005) {
            kernel = trial;
        }
    }
    return worstErrorAlone(gpu, kernel, timings, floor);
}

double worstErrorAlone(const Gpu& gpu, const Kernel& kernel, std::span<const Timing> timings, Time floor) {
    double worst = 0;
    for (const Timing& timing : timings) {
        const auto predicted = static_cast<double>(timeAlone(gpu, kernel, timing.units) + floor);
        worst = std::max(worst, std::abs(predicted / static_cast<double>(timing.time) - 1));
    }
    return worst;
}

} // namespace tutti::partition
