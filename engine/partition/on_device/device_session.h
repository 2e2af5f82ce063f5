// A scenario's real kernels on a device: measured alone to calibrate it, and together to check what it predicts.
#pragma once

#include "partition/on_device/contention_fit.h"
#include "partition/on_device/real_kernels.h"
#include "partition/simulation/simulation.h"
#include "store/verification.h"
#include "worker/worker.h"

namespace tutti {

struct Calibration {
    struct Entry {
        std::vector<partition::Timing> timings;
        double worstError = 0; ///< Of the fitted entry, against those.
        /// On a GPU, for a kernel with code and no pipes.
        std::vector<partition::TimingBeside> beside;
        double worstErrorBeside = 0;
    };

    /// With the device as its GPU, and its fixed sub-devices scaled to that.
    partition::Scenario scenario;
    std::vector<Entry> kernels; ///< One that names no code has no timings, and keeps its figures.
};

struct DeviceCheck {
    std::string device;
    /// Its layout has the CUs that the driver granted.
    Simulation predicted;
    /// Of the pass with the median makespan, except that the latencies of a kernel that repeats are medians over the
    /// passes. A device does not tell its utilization.
    partition::Assessment measured;
    std::vector<Time> makespans;
    std::optional<bool> verified;
    Against against = Against::Unknown;
    std::string complaint;
    std::string flaw; ///< Of the check, which then verifies nothing.
    /// Where cores ran it workgroup by workgroup: by kernel, how many each core ran.
    std::vector<std::vector<std::int64_t>> workgroupsByCore;
    std::size_t handOvers = 0;
    std::size_t standIns = 0; ///< The kernels that name no code.

    /// Of the predicted makespan, as a share of the measured one.
    double error() const;
};

class DeviceSession {
public:
    static constexpr std::size_t maxQueues = 32;

    struct Options {
        /// The limit on one pass, beyond ten times its predicted length, and on calibration at one size.
        Nanoseconds limit = std::chrono::seconds(60);
        std::function<void(const std::string& phase, double share)> progress = [](const std::string&, double) {};
    };

    /// With no id, finds the device that the scenario names or was calibrated on, or else the best one.
    static DeviceInfo deviceFor(const partition::Scenario& scenario, const std::string& id,
                                const std::stop_token& stop);

    /// Compiles the kernels, and fills their buffers.
    DeviceSession(const partition::Scenario& scenario, DeviceInfo device, const RunControl& control, Options options);

    Calibration calibrate();
    /// The kernels that share this one's buffers, itself among them.
    std::vector<std::size_t> sharersOf(std::size_t kernel) const;
    /// From now on, those kernels run in that configuration.
    void reconfigure(std::size_t kernel, const Configuration& configuration);
    /// Measures those kernels again, in a scenario that calibrate() has made, and fits their entries.
    partition::Scenario recalibrate(partition::Scenario scenario, std::size_t kernel);
    /// The scenario has the session's kernels and pipes, arranged in any way.
    DeviceCheck check(const partition::Scenario& scenario, const std::vector<Plugin>& plugins, std::size_t passes);

private:
    template <typename Request>
    ReplyTo<Request> ask(const Request& request, Nanoseconds limit);
    partition::Scenario asBuilt(partition::Scenario scenario) const;
    /// Takes the timings of the kernels, in that order. Returns what the host's clock adds to their launches.
    std::vector<Time> measure(const partition::Gpu& gpu, const std::vector<TimedKernel>& kernels,
                              std::vector<Calibration::Entry>& entries);
    void measureBeside(const partition::Gpu& gpu, const std::vector<TimedKernel>& kernels,
                       std::vector<Calibration::Entry>& entries);
    void calibrateMemory(partition::Gpu& gpu);
    /// Fits the first kernel of the group, and gives the others its figures.
    void fit(partition::Scenario& scenario, const std::vector<std::size_t>& group, Calibration::Entry& entry) const;
    /// The limit on a step that goes through so many kernels.
    Nanoseconds limitFor(std::size_t kernels) const;
    std::vector<std::int64_t> countsFor(const partition::Scenario& scenario, const partition::Layout& layout) const;
    bool byWorkgroups() const;

    partition::Scenario scenario_;
    DeviceInfo device_;
    const RunControl& control_;
    Options options_;
    RealKernels kernels_;
    Worker worker_;
    std::vector<std::int64_t> hostWorkgroups_;
    /// What even the smallest launch takes by a GPU's clock is a cost of launching, and no workgroup's work.
    Time floor_ = 0;
    std::vector<partition::ProbeModel> probes_; ///< Only a calibration on a GPU makes them.
};

/// Refuses, before anything is compiled, a scenario that was not calibrated for a device like this one.
void checkCalibratedFor(const partition::Scenario& scenario, const DeviceInfo& device);

} // namespace tutti
