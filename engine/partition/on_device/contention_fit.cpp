#include "partition/on_device/contention_fit.h"

#include "partition/simulation/assessment.h"

#include <cmath>
#include <functional>
#include <map>
#include <numeric>

namespace tutti::partition {
namespace {

/// The logarithms of the work, of the demand on all CUs over the bandwidth, of the knee, and of the two sensitivities.
using Unknowns = std::array<double, 5>;
using Residuals = std::function<std::vector<double>(const Unknowns&)>;

constexpr Unknowns lowestUnknowns{-10, -9, 0, -6, -6};
constexpr Unknowns highestUnknowns{60, 5, 4, 2, 3};

double dotProduct(const std::vector<double>& left, const std::vector<double>& right) {
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// Solves the normal equations, which are positive definite, by elimination.
Unknowns dampedStep(const std::array<std::vector<double>, 5>& slopes, const std::vector<double>& errors,
                    double damping) {
    std::array<Unknowns, 5> matrix{};
    Unknowns step{};
    for (std::size_t row = 0; row < step.size(); ++row) {
        for (std::size_t column = 0; column < step.size(); ++column) {
            matrix[row][column] = dotProduct(slopes[row], slopes[column]) + (row == column ? damping : 0);
        }
        step[row] = -dotProduct(slopes[row], errors);
    }
    for (std::size_t pivot = 0; pivot < step.size(); ++pivot) {
        for (std::size_t row = 0; row < step.size(); ++row) {
            const double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
            for (std::size_t column = 0; column < step.size(); ++column) {
                matrix[row][column] -= factor * matrix[pivot][column];
            }
            step[row] -= factor * step[pivot];
        }
    }
    for (std::size_t row = 0; row < step.size(); ++row) {
        step[row] /= matrix[row][row];
    }
    return step;
}

/// Least squares by Levenberg and Marquardt's method, within the bounds. Returns the sum of squares too.
std::pair<double, Unknowns> descend(const Residuals& residualsAt, Unknowns point) {
    constexpr double nudge = 1e-4;
    std::vector<double> errors = residualsAt(point);
    double damping = 0.1;
    for (int round = 0; round < 60 && damping < 1e4; ++round) {
        std::array<std::vector<double>, 5> slopes;
        for (std::size_t unknown = 0; unknown < point.size(); ++unknown) {
            Unknowns moved = point;
            moved[unknown] += nudge;
            std::vector<double>& slope = slopes[unknown] = residualsAt(moved);
            std::ranges::transform(slope, errors, slope.begin(),
                                   [](double after, double before) { return (after - before) / nudge; });
            // An unknown that presses against its bound stays there, so that the others' steps do not count on it.
            const double gradient = dotProduct(slope, errors);
            if (point[unknown] == (gradient > 0 ? lowestUnknowns : highestUnknowns)[unknown]) {
                std::ranges::fill(slope, 0);
            }
        }
        const double before = dotProduct(errors, errors);
        while (damping < 1e4) {
            Unknowns next = dampedStep(slopes, errors, damping);
            for (std::size_t unknown = 0; unknown < point.size(); ++unknown) {
                next[unknown] =
                    std::clamp(point[unknown] + next[unknown], lowestUnknowns[unknown], highestUnknowns[unknown]);
            }
            if (std::vector<double> left = residualsAt(next); dotProduct(left, left) < before) {
                point = next;
                errors = std::move(left);
                damping = std::max(damping / 5, 1e-6);
                break;
            }
            damping *= 5;
        }
        if (dotProduct(errors, errors) > (1 - 1e-5) * before) {
            break;
        }
    }
    return {dotProduct(errors, errors), point};
}

class ContentionFit {
public:
    /// `shape` gives the kernel's time on so many CUs under no load, for a work of 1.
    ContentionFit(const Gpu& gpu, std::function<double(std::int64_t)> shape, std::span<const ProbeModel> probes,
                  std::span<const Timing> alone, std::span<const TimingBeside> beside)
        : gpu_(gpu), shape_(std::move(shape)), probes_(probes), alone_(alone), beside_(beside) {
        double work = HUGE_VAL;
        for (const Timing& timing : alone) {
            work = std::min(work, static_cast<double>(timing.time) / shape_(timing.units));
        }
        std::pair<double, Unknowns> best{HUGE_VAL, {}};
        for (const Unknowns& start :
             {Unknowns{std::log(work), 1, 1, -0.3, -0.3}, Unknowns{std::log(work), -1, 1, -2, -2},
              Unknowns{std::log(work), 0.5, 0.3, -1, 0.7}}) {
            best = std::min(best, descend([this](const Unknowns& point) { return residualsAt(point); }, start));
        }
        best_ = best.second;
    }

    double work() const { return std::exp(best_[0]); }
    double bytes() const { return bytesAt(best_); }
    Response response() const { return responseAt(best_); }
    double worstErrorBeside() const {
        const std::vector<double> errors = residualsAt(best_);
        double worst = 0;
        for (const double error : std::span(errors).subspan(alone_.size())) {
            worst = std::max(worst, std::abs(std::expm1(error)));
        }
        return worst;
    }

private:
    static Response responseAt(const Unknowns& point) {
        return {std::exp(-point[2]), std::exp(point[3]), std::exp(point[4])};
    }
    double bytesAt(const Unknowns& point) const {
        return std::exp(point[0] + point[1]) * shape_(gpu_.units) * gpu_.bytesPerNanosecond;
    }

    std::vector<double> residualsAt(const Unknowns& point) const {
        // A kernel spends much of a scenario with the memory to itself, so those times count for more.
        constexpr double weightAlone = 2;
        const double work = std::exp(point[0]);
        const double bytes = bytesAt(point);
        const Response response = responseAt(point);
        std::vector<double> errors;
        for (const Timing& timing : alone_) {
            const double unloaded = work * shape_(timing.units);
            const Pressure pressure = balanceOf(gpu_, std::array{Traffic{bytes / unloaded, response}});
            errors.push_back(weightAlone *
                             std::log(unloaded * response.slowdownAt(pressure) / static_cast<double>(timing.time)));
        }
        for (const TimingBeside& timing : beside_) {
            const ProbeModel& model = probes_[timing.probe];
            const Traffic probe{model.bytes * static_cast<double>(timing.probeUnits) / model.timeOnOneUnit,
                                model.response};
            const double unloaded = work * shape_(timing.units);
            const Pressure both = balanceOf(gpu_, std::array{probe, Traffic{timing.duty * bytes / unloaded, response}});
            errors.push_back(std::log(unloaded * response.slowdownAt(both) / static_cast<double>(timing.time)));
            errors.push_back(std::log(probe.response.slowdownAt(both) /
                                      probe.response.slowdownAt(balanceOf(gpu_, std::array{probe})) /
                                      timing.probeSlowdown));
        }
        return errors;
    }

    const Gpu& gpu_;
    std::function<double(std::int64_t)> shape_;
    std::span<const ProbeModel> probes_;
    std::span<const Timing> alone_;
    std::span<const TimingBeside> beside_;
    Unknowns best_{};
};

} // namespace

std::vector<ProbeModel> fitProbes(Gpu& gpu, double copiedBytes, std::span<const Timing> copies,
                                  std::span<const Timing> reads, std::span<const TimingBeside> readsBeside) {
    const double load = fitMemory(gpu, copiedBytes, copies);
    const std::array copy{ProbeModel{copiedBytes * static_cast<double>(gpu.units) / (load * gpu.bytesPerNanosecond),
                                     copiedBytes, Response{1 / gpu.knee, 1, 0}}};
    const ContentionFit read(
        gpu, [](std::int64_t units) { return 1 / static_cast<double>(units); }, copy, reads, readsBeside);
    return {copy[0], {read.work(), read.bytes(), read.response()}};
}

double fitContention(const Gpu& gpu, Kernel& kernel, std::span<const ProbeModel> probes, std::span<const Timing> alone,
                     Time floor, std::span<const TimingBeside> beside) {
    Kernel unloaded = kernel;
    unloaded.work = 1'000'000;
    unloaded.bytes = 0;
    std::map<std::int64_t, double> shapes;
    const auto shape = [&](std::int64_t units) {
        const auto [known, isNew] = shapes.try_emplace(units);
        if (isNew) {
            known->second = static_cast<double>(timeAlone(gpu, unloaded, units)) / static_cast<double>(unloaded.work);
        }
        return known->second;
    };
    const std::vector<Timing> own = withoutFloor(alone, floor);
    const ContentionFit fit(gpu, shape, probes, own, beside);
    kernel.work = std::max<Time>(std::llround(fit.work()), 1);
    kernel.bytes = fit.bytes() / static_cast<double>(kernel.workgroups);
    kernel.knee = 1 / fit.response().softness;
    kernel.bandwidthSensitivity = fit.response().bandwidth;
    kernel.latencySensitivity = fit.response().latency;
    return fit.worstErrorBeside();
}

} // namespace tutti::partition
