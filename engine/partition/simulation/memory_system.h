// How much the CUs slow each other down by sharing the memory's bandwidth. docs/scenarios.md has the formulas.
#pragma once

#include "partition/model/scenario.h"

#include <algorithm>
#include <span>

namespace tutti::partition {

/// The slowdown under a load, where 1 is the bandwidth. `softness` is 1 over the knee, and 0 makes a hard limit.
double slowdownUnder(double load, double softness);

/// The state of the memory.
struct Pressure {
    double load = 0;     ///< What copy kernels would have to demand, over the bandwidth, to bring this state about.
    double busy = 0;     ///< The share of the bandwidth that is used.
    double queueing = 0; ///< How full the memory's queues are, from 0 to 1.

    static Pressure of(const Gpu& gpu, double load);
};

/// How a kernel's workgroups feel the pressure.
struct Response {
    double softness = 0;
    double bandwidth = 0;
    double latency = 0;

    static Response of(const Gpu& gpu, const Kernel& kernel);
    double slowdownAt(const Pressure& pressure) const {
        return slowdownUnder(bandwidth * pressure.load + latency * pressure.queueing, softness);
    }
};

/// What one or more CUs would move if the memory kept up.
struct Traffic {
    double demand = 0; ///< In bytes a nanosecond.
    Response response;
};

/// The pressure under which the traffic, slowed by that pressure, is just what the memory then moves.
Pressure balanceOf(const Gpu& gpu, std::span<const Traffic> traffic);

/// If any kernel has sensitivities, the memory is always in balance.
///
/// Otherwise a CU claims its demand, or an even share of the bandwidth if that is more. All get the same fraction of
/// their claims, and none more than it demands. So those that move much are slowed alike, and one that moves little is
/// not.
class MemorySystem {
public:
    explicit MemorySystem(const Scenario& scenario)
        : gpu_(scenario.gpu), evenShare_(gpu_.bytesPerNanosecond / static_cast<double>(gpu_.units)),
          balances_(std::ranges::any_of(scenario.kernels, &Kernel::hasSensitivities)),
          traffic_(gpu_.bytesPerNanosecond > 0 ? gpu_.units : 0) {}

    bool limited() const { return !traffic_.empty(); }
    void set(std::size_t unit, const Traffic& traffic);
    /// Takes the new traffic into account. Returns whether that changes the slowdowns of other CUs.
    bool update();
    double slowdown(std::size_t unit);
    const Pressure& pressure() const { return pressure_; }

private:
    double claimOf(double demand) const { return std::max(demand, evenShare_); }
    bool balance();
    bool shareByClaims();

    const Gpu& gpu_;
    double evenShare_;
    bool balances_;
    std::vector<Traffic> traffic_;
    std::vector<Traffic> merged_; ///< Neighbours with one response, as one entry.
    /// By claims, its load is all demands over the bandwidth or, past it, 1 over the fraction that claims get.
    Pressure pressure_;
    bool changed_ = false;
    std::array<double, 3> last_{0, 0, 1}; ///< A load, a softness and their slowdown, which neighbours mostly share.
};

} // namespace tutti::partition
