// What to tune on one device: a kernel, its space, and how its variants are launched and judged.
#pragma once

#include "device/kernel_spec.h"
#include "device/source_files.h"
#include "space/space.h"
#include "store/records.h"

namespace tutti {

/// Launch sizes as expressions. With none, the kernel is a plain function.
struct LaunchFormulas {
    std::vector<Formula> block;
    std::vector<Formula> extent;
    bool extentInThreads = false; ///< Then it is rounded up to whole blocks.

    Launch evaluate(const Space& space, const Configuration& configuration) const;
};

/// A kernel, without the defines and launch of any one configuration.
struct KernelSource {
    KernelSpec spec;
    std::shared_ptr<const SourceFiles> files;
    LaunchFormulas launch;
};

struct TuningTask {
    std::string project;
    std::string name;
    NamedValues size;
    Space space;
    KernelSource kernel;
    std::optional<KernelSource> reference;
    NamedValues defaults; ///< May leave out parameters that have one value.
    Location defaultsAt;
    double flops = 0;
    double bytes = 0;
    std::size_t budget = 0;
    std::size_t samples = 0;
    Nanoseconds runLimit{};
    Nanoseconds compileLimit{};

    /// Throws if the configuration has no valid launch.
    KernelSpec variant(const Configuration& configuration) const;
    /// A reference that shares the kernel's file needs its macros, and is built with those of `configuration`.
    KernelSpec referenceVariant(const Configuration& configuration) const;
    /// What must be the same for a result to be reused, given the reference as built.
    Json conditions(const std::optional<KernelSpec>& builtReference) const;
};

/// A formula's value as a count of things: a whole number, at least 1.
std::size_t evaluateCount(const Space& space, const Formula& formula, const Configuration& configuration = {});

} // namespace tutti
