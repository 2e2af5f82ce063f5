// The requests with which a DeviceSession has a scenario's real kernels run on a device.
#pragma once

#include "core/files.h"
#include "kernel/variant.h"
#include "partition/on_device/core_pool.h"
#include "plugin/plugin.h"
#include "worker/services.h"

namespace tutti {

/// Opens the device, fills the buffers and runs the references.
struct LoadScenario {
    struct Kernel {
        Path folder;
        std::vector<ArgumentSpec> arguments; ///< Without the pipes, which the variant takes after them.
        Variant variant;
        std::optional<Variant> reference; ///< If there is one that runs on the device.

        TUTTI_FIELDS(folder, arguments, variant, reference)
    };

    DeviceInfo device;
    std::string scenario;
    std::vector<Kernel> kernels;

    TUTTI_FIELDS(device, scenario, kernels)
};

/// For each host function: how many workgroups it has, or 0 if it is not made of any.
struct CountWorkgroups {
    using Reply = std::vector<std::int64_t>;
};

/// Medians of a few launches after an untimed one.
struct LaunchTimes {
    Time onDevice = 0;
    Time overhead = 0; ///< What the host's clock adds to that.

    TUTTI_FIELDS(onDevice, overhead)
};

/// Times each kernel by itself, on a part of so many units. The pipes then hold all their packets.
struct TimeAlone {
    struct Reply {
        std::int64_t granted = 0;
        std::vector<LaunchTimes> kernels;

        TUTTI_FIELDS(granted, kernels)
    };

    std::int64_t units = 0;
    std::vector<std::size_t> order; ///< In which pipes are filled before they are read.

    TUTTI_FIELDS(units, order)
};

/// Times a plain copy, on the part that TimeAlone made.
struct TimeCopy {
    struct Reply {
        std::size_t bytes = 0;
        Time whole = 0;
        Time oneWorkgroup = 0;

        TUTTI_FIELDS(bytes, whole, oneWorkgroup)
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

    bool verifies = false; ///< Each kernel then runs once, from its first contents.

    TUTTI_FIELDS(verifies)
};

/// The pipes that a kernel is passed after its project's arguments: those that it reads, and then those that it writes.
std::vector<std::size_t> pipesOf(const partition::Scenario& scenario, std::size_t kernel);

void addScenarioService(Services& services);

} // namespace tutti
