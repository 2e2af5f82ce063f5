// What a back end can do on a device. Code outside the back ends asks this, and never for a back end's name.
#pragma once

#include "device/device_info.h"

namespace tutti {

struct Capabilities {
    /// Which other devices can run the code that was compiled for it.
    enum class CodeFits { SameArchitecture, SameModel, SameFeatures };

    /// Its kernels are plain functions, which a thread calls on the host's own memory.
    bool callsHostFunctions = false;
    /// Another back end reaches the same device more directly, so this one is used only when it is asked for.
    bool isSecondWay = false;
    /// Its compiler can abort a process in which another one works.
    bool compilesApart = false;
    /// Its compiler works only with a context on the GPU, which takes memory there and can disturb a timing.
    bool compilesOnGpu = false;
    CodeFits codeFits = CodeFits::SameArchitecture;
    /// It has streams, on which work can be enqueued before the work that it needs has ended.
    bool runsAhead = false;
    bool hasLaunchGraphs = false;
    bool hasCupti = false;
    /// Kernel::residentBlocks() gives an answer that can be trusted.
    bool tellsOccupancy = false;

    /// It can be expected to give parts.
    bool divisible = true;
    bool hasPriorities = true;
    const char* partsName = "parts";
    /// The environment variable that gives a CPU device more compute units than it has cores.
    const char* unitsVariable = "";
    /// How fast the count rises by which kernels/pipe.inc tells that it has waited too long. A GPU counts its cycles by
    /// the million.
    double pipeTicksPerMillisecond = 2;
};

/// These load no driver, so they also serve for presets and for devices in stored results. An unknown back end gets the
/// defaults.
Capabilities capabilitiesOf(const DeviceInfo& device);
/// As much as a text that begins with a device's id tells.
Capabilities capabilitiesOfId(const std::string& id);

} // namespace tutti
