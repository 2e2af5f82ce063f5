// Kernels that share one GPU, as a scenario file describes them.
#pragma once

#include "core/error.h"
#include "core/files.h"
#include "partition/model/gpu.h"

namespace tutti::partition {

enum class Scheduling { Latency, Occupancy };

inline const char* nameOf(Scheduling scheduling) {
    return scheduling == Scheduling::Latency ? "latency" : "occupancy";
}

struct SubDevice {
    std::string name;
    std::int64_t units = 0; ///< 0 for an adaptive one.
    Location where;
};

/// The code behind a kernel, for calibration and for runs on a device.
struct RealKernel {
    Path project;
    std::string kernel;
    NamedValues size;
    NamedValues configuration;
    Location where;
};

struct Kernel {
    std::string name;
    std::size_t subDevice = 0;
    std::int64_t queue = 0;
    Time arrival = 0;
    std::int64_t workgroups = 0; ///< 0 until a real kernel has been calibrated.
    std::int64_t workgroupSize = 1;
    std::int64_t registers = 0;
    std::int64_t localBytes = 0;
    Time work = 0; ///< One workgroup's time, alone on a CU.
    double share = 1;

    double bytes = 0; ///< That one workgroup moves to and from memory.
    double knee = 0;  ///< 0 for the GPU's.
    /// How much it is slowed by the load on the memory, and by the queues that form as the memory fills. Each is 0
    /// where it is not known.
    double bandwidthSensitivity = 0;
    double latencySensitivity = 0;
    std::optional<Time> launch;
    std::vector<std::size_t> after;
    std::int64_t repeats = 1;
    Time period = 0;
    std::optional<Time> deadline; ///< From each arrival.
    std::optional<int> priority;
    /// How many times a workgroup reads its pipes, computes, and writes its pipes.
    std::int64_t steps = 1;
    std::optional<RealKernel> code;
    Location where;

    Footprint footprint(const Gpu& gpu) const { return Footprint::of(gpu, workgroupSize, registers, localBytes); }
    bool hasSensitivities() const { return bandwidthSensitivity > 0 || latencySensitivity > 0; }
    Time arrivalOf(std::int64_t run) const { return arrival + run * period; }
    /// Under the priority policy, the highest dispatches first.
    int rank() const { return priority.value_or(deadline ? 1 : 0); }
};

struct Pipe {
    std::string name;
    std::size_t from = 0;
    std::size_t to = 0;
    std::string type;
    std::size_t packetBytes = 0;
    std::int64_t capacity = 0;
    std::int64_t packets = 0; ///< That pass in one run of its kernels.
    Time patience = 0;        ///< How long a real kernel waits at it.
    Location where;
};

struct Scenario {
    static constexpr int formatVersion = 1;
    static constexpr std::size_t maxFileBytes = 16 * mebibyte;
    static constexpr std::size_t maxKernels = 10'000;
    static constexpr std::int64_t maxRuns = 1'000'000;
    static constexpr std::int64_t maxWorkgroups = 2'000'000'000;
    /// About 30 years, which leaves room in 64 bits.
    static constexpr Time maxTime = 1'000'000'000'000'000'000;

    Path file;
    std::string name;
    std::string description;
    Gpu gpu;
    Scheduling scheduling = Scheduling::Latency;
    /// One of Tutti's, or a plugin's with its parameters.
    std::string policy = "partitions";
    Location policyAt;
    std::vector<SubDevice> subDevices;
    std::vector<Kernel> kernels;
    std::vector<Pipe> pipes;

    /// What the simulator goes through: each step of each workgroup of each run.
    double size() const {
        double total = 0;
        for (const Kernel& kernel : kernels) {
            total += static_cast<double>(kernel.workgroups) * static_cast<double>(kernel.steps * kernel.repeats);
        }
        return total;
    }
};

} // namespace tutti::partition
