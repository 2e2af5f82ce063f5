// Describes the host's cores as a device.
#include "core/files.h"
#include "core/hash.h"
#include "core/process.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/openmp/openmp_compiler.h"
#include "device/openmp/openmp_device.h"
#include "device/openmp/processor.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// The settings that change how the OpenMP runtime behaves, and so the times.
std::string runtimeSettings() {
    std::string text = "OpenMP";
    for (const char* name : {"OMP_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES", "OMP_SCHEDULE", "OMP_WAIT_POLICY"}) {
        if (const auto value = environmentVariable(name)) {
            text += fmt::format(" {}={}", name, *value);
        }
    }
    return text;
}

class OpenMpBackend : public Backend {
public:
    std::vector<DeviceInfo> list() const override {
        auto facts = processorFacts();
        const std::string features = facts["flags"] + facts["Features"] + " ";
        const long requested = std::strtol(environmentVariable("OMP_NUM_THREADS").value_or("0").c_str(), nullptr, 10);
        const std::int64_t threads = requested > 0 ? requested : usableCores();
        const auto has = [&](const char* feature) { return features.find(feature) != std::string::npos; };
        return {{.type = DeviceType::Cpu,
                 .name = facts["model name"].empty() ? processorFamily() : facts["model name"],
                 // -march=native follows the features, and the model for its tuning.
                 .architecture = fmt::format("{}-{:.8}", processorFamily(),
                                             contentHash(features + facts["cpu family"] + facts["model"])),
                 .driver = runtimeSettings(),
                 .hardware = hostHardware,
                 .memoryBytes = hostMemoryBytes(),
                 .limits = {.computeUnits = threads,
                            .vectorBytes = has(" avx512f ") ? 64
                                           : has(" avx ")   ? 32
                                                            : 16,
                            .maxThreadsPerBlock = threads,
                            .maxThreadsDimX = threads,
                            .maxThreadsDimY = threads,
                            .maxThreadsDimZ = threads}}};
    }

    Capabilities capabilities(const DeviceInfo& /*device*/) const override {
        return {.callsHostFunctions = true,
                .codeFits = Capabilities::CodeFits::SameFeatures,
                .partsName = "sets of cores",
                .unitsVariable = "OMP_NUM_THREADS",
                .pipeTicksPerMillisecond = 1};
    }

    std::unique_ptr<Device> open(std::size_t /*index*/) const override { return makeHostDevice(); }

    std::string compilerOf(const DeviceInfo& device) const override {
        const std::string target = targetOption(device);
        return OpenMpCompiler::version() + (target == nativeTarget ? "" : "; " + target);
    }

    std::unique_ptr<Compiler> compiler(const DeviceInfo& device) const override {
        return std::make_unique<OpenMpCompiler>(targetOption(device));
    }
};

} // namespace

const Backend& openMpBackend() {
    static const OpenMpBackend backend;
    return backend;
}

} // namespace tutti
