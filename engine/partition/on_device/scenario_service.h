// The requests with which a DeviceSession has a scenario's real kernels run on a device.
#pragma once

#include "core/files.h"
#include "kernel/variant.h"
#include "partition/on_device/core_pool.h"
#include "partition/on_device/own_kernels.h"
#include "plugin/plugin.h"
#include "worker/services.h"

namespace tutti {

/// Opens the device, fills the buffers and runs the references.
struct LoadScenario {
    /// A code with buffers of its own.
    struct Instance {
        Path folder;
        std::vector<ArgumentSpec> arguments; ///< Without the pipes, which the variant takes after them.
        Variant variant;
        std::optional<Variant> reference; ///< If there is one that runs on the device.

        TUTTI_FIELDS(folder, arguments, variant, reference)
    };

    DeviceInfo device;
    std::string scenario;
    std::vector<Instance> instances;
    std::vector<std::size_t> instanceOf; ///< By kernel. One with partition::nobody gets a stand-in.

    TUTTI_FIELDS(device, scenario, instances, instanceOf)
};

/// Gives a kernel, and the others of its instance, another variant of their code.
struct ReplaceVariant {
    std::size_t kernel = 0;
    Variant variant;

    TUTTI_FIELDS(kernel, variant)
};

/// For each kernel that is a host function: how many workgroups it has, or 0 if it is not made of any.
struct CountWorkgroups {
    using Reply = std::vector<std::int64_t>;
};

/// Medians of a few launches after an untimed one.
struct LaunchTimes {
    Time onDevice = 0;
    Time overhead = 0; ///< What the host's clock adds to that.

    TUTTI_FIELDS(onDevice, overhead)
};

/// What is timed: one of the scenario's kernels that has code, or else a probe.
struct TimedKernel {
    std::size_t kernel = 0;
    std::optional<Probe> probe;

    TUTTI_FIELDS(kernel, probe)
};

/// Times each kernel by itself, on a part of so many units. The pipes then hold all their packets.
struct TimeAlone {
    struct Reply {
        std::int64_t granted = 0;
        std::vector<LaunchTimes> kernels; ///< In the request's order.

        TUTTI_FIELDS(granted, kernels)
    };

    std::int64_t units = 0;
    std::vector<TimedKernel> kernels; ///< In an order in which pipes are filled before they are read.

    TUTTI_FIELDS(units, kernels)
};

/// On a GPU: times each kernel on a part of so many units, while the copy and then the read run on the rest.
struct TimeBeside {
    struct Entry {
        Time onDevice = 0;
        Time floor = 0; ///< What an empty kernel takes there.
        double probeSlowdown = 1;
        double duty = 1; ///< The share of the time in which the kernel ran.

        TUTTI_FIELDS(onDevice, floor, probeSlowdown, duty)
    };

    struct Reply {
        std::vector<std::int64_t> granted;
        std::vector<std::vector<Entry>> byProbe;

        TUTTI_FIELDS(granted, byProbe)
    };

    std::int64_t units = 0;
    std::vector<TimedKernel> kernels; ///< None has pipes.

    TUTTI_FIELDS(units, kernels)
};

/// On a GPU: the times from arrival to end of an empty kernel that comes now and then on a small part, while another
/// queue keeps the rest busy.
struct TimeLatency {
    struct Reply {
        std::vector<Time> besideArithmetic;
        std::vector<Time> besideCopy;

        TUTTI_FIELDS(besideArithmetic, besideCopy)
    };
};

/// Divides the device, and loads each kernel on its part. The scenario has the same kernels and pipes as before.
struct ArrangeScenario {
    using Reply = std::vector<std::int64_t>; ///< The units that were granted.
    std::string scenario;
    std::vector<std::int64_t> counts;
    bool byWorkgroups = false;
    std::optional<Plugin> plugin;

    TUTTI_FIELDS(scenario, counts, byWorkgroups, plugin)
};

/// Runs the scenario once, as it was last arranged.
struct RunPass {
    struct Reply {
        PassRecord record;
        std::string complaint;
        std::string flaw; ///< Of the check.

        TUTTI_FIELDS(record, complaint, flaw)
    };

    bool verifies = false; ///< Each instance then runs once, from its first contents.

    TUTTI_FIELDS(verifies)
};

/// The pipes that a kernel is passed after its project's arguments: those that it reads, and then those that it writes.
std::vector<std::size_t> pipesOf(const partition::Scenario& scenario, std::size_t kernel);

void addScenarioService(Services& services);

} // namespace tutti
