#include "device/launch_limits.h"

#include "core/text.h"
#include "device/cuda/compiler_options.h"

#include <fmt/format.h>
#include <utility>

namespace tutti {
namespace {

struct Demand {
    std::string words; ///< With {} for the amount.
    std::size_t amount = 0;
    std::int64_t limit = 0;
};

std::vector<Demand> demandsOf(const Launch& launch, const KernelResources& used, const DeviceInfo& device) {
    const DeviceLimits& limits = device.limits;
    const std::size_t threads = launch.threadsPerBlock();
    std::vector<Demand> demands{
        {"its blocks have {} threads", threads, limits.maxThreadsPerBlock},
        {"its blocks have {} threads in x", launch.block[0], limits.maxThreadsDimX},
        {"its blocks have {} threads in y", launch.block[1], limits.maxThreadsDimY},
        {"its blocks have {} threads in z", launch.block[2], limits.maxThreadsDimZ},
        {"a block needs {} bytes of shared memory", launch.sharedBytes + used.sharedBytes.value_or(0),
         limits.maxDynamicSharedBytesPerBlock != DeviceLimits::none ? limits.maxDynamicSharedBytesPerBlock
                                                                    : limits.maxSharedBytesPerBlock}};
    if (device.isNvidiaGpu()) {
        constexpr std::int64_t mostBlocksInYOrZ = 65'535;
        constexpr std::int64_t mostBlocksInCluster = 16;
        const bool hasClusters = cuda::architectureNumber(device.architecture) >= 90;
        const auto roundedUp = [](std::size_t count, std::size_t step) { return (count + step - 1) / step * step; };
        demands.push_back({fmt::format("a block needs {{}} registers, at {} a thread", used.registers.value_or(0)),
                           roundedUp(threads, 32) * roundedUp(used.registers.value_or(0), 8),
                           limits.maxRegistersPerBlock});
        demands.push_back({"its grid has {} blocks in y", launch.grid[1], mostBlocksInYOrZ});
        demands.push_back({"its grid has {} blocks in z", launch.grid[2], mostBlocksInYOrZ});
        demands.push_back(
            {"its clusters have {} blocks", launch.blocksPerCluster(), hasClusters ? mostBlocksInCluster : 1});
    }
    if (const auto unit = ComputeUnit::of(device.architecture, limits); unit && launch.cooperative && used.registers) {
        KernelResources all = used;
        all.sharedBytes = used.sharedBytes.value_or(0) + launch.sharedBytes;
        demands.push_back({"it is cooperative, so all its {} blocks must be resident at once",
                           launch.grid[0] * launch.grid[1] * launch.grid[2],
                           limits.computeUnits * occupancyOf(*unit, all, static_cast<std::int64_t>(threads)).blocks});
    }
    return demands;
}

} // namespace

std::optional<std::string> limitPassedBy(const Launch& launch, const KernelResources& used, const DeviceInfo& device) {
    if (launch.dimensions == 0) {
        return std::nullopt;
    }
    for (const auto& [words, amount, limit] : demandsOf(launch, used, device)) {
        if (std::cmp_greater(amount, limit)) {
            return fmt::format("{}, and {} allows {}", fmt::format(fmt::runtime(words), withThousands(amount)),
                               device.name, withThousands(limit));
        }
    }
    return std::nullopt;
}

std::string whyUnlaunchable(const KernelSpec& spec, std::vector<KernelResources> resources, const DeviceInfo& device) {
    resources.resize(spec.steps.size());
    for (std::size_t step = 0; step < spec.steps.size(); ++step) {
        if (const auto passed = limitPassedBy(spec.steps[step].launch, resources[step], device)) {
            return fmt::format("{} cannot be launched: {}.", spec.steps[step].function, *passed);
        }
    }
    return {};
}

} // namespace tutti
