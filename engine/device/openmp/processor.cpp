#include "device/openmp/processor.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/openmp/openmp_compiler.h"

#include <fmt/format.h>
#include <fstream>
#include <sys/utsname.h>
#include <unistd.h>

namespace tutti {
namespace {

/// The compiler's macros for the extensions that it uses in ordinary code, and the kernel's names for them.
constexpr std::pair<const char*, const char*> extensions[] = {{"__SSE3__", "pni"},
                                                              {"__SSSE3__", "ssse3"},
                                                              {"__SSE4_1__", "sse4_1"},
                                                              {"__SSE4_2__", "sse4_2"},
                                                              {"__SSE4A__", "sse4a"},
                                                              {"__POPCNT__", "popcnt"},
                                                              {"__MOVBE__", "movbe"},
                                                              {"__BMI__", "bmi1"},
                                                              {"__BMI2__", "bmi2"},
                                                              {"__F16C__", "f16c"},
                                                              {"__FMA__", "fma"},
                                                              {"__FMA4__", "fma4"},
                                                              {"__XOP__", "xop"},
                                                              {"__AVX__", "avx"},
                                                              {"__AVX2__", "avx2"},
                                                              {"__AVXVNNI__", "avx_vnni"},
                                                              {"__GFNI__", "gfni"},
                                                              {"__AVX512F__", "avx512f"},
                                                              {"__AVX512BW__", "avx512bw"},
                                                              {"__AVX512CD__", "avx512cd"},
                                                              {"__AVX512DQ__", "avx512dq"},
                                                              {"__AVX512ER__", "avx512er"},
                                                              {"__AVX512VL__", "avx512vl"},
                                                              {"__AVX512VBMI__", "avx512vbmi"},
                                                              {"__AVX512VBMI2__", "avx512_vbmi2"},
                                                              {"__AVX512VNNI__", "avx512_vnni"},
                                                              {"__AVX512BF16__", "avx512_bf16"},
                                                              {"__AVX512FP16__", "avx512_fp16"},
                                                              {"__AVX512VPOPCNTDQ__", "avx512_vpopcntdq"},
                                                              {"__AMX_TILE__", "amx_tile"},
                                                              {"__ARM_FEATURE_ATOMICS", "atomics"},
                                                              {"__ARM_FEATURE_DOTPROD", "asimddp"},
                                                              {"__ARM_FEATURE_SVE", "sve"},
                                                              {"__ARM_FEATURE_SVE2", "sve2"}};

} // namespace

std::string processorFamily() {
    utsname system{};
    uname(&system);
    return system.machine;
}

std::uint64_t hostMemoryBytes() {
    return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

std::map<std::string, std::string> processorFacts() {
    std::map<std::string, std::string> facts;
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line) && !line.empty();) {
        const std::size_t colon = line.find(':');
        facts[trimmed(line.substr(0, colon))] = trimmed(line.substr(colon + 1));
    }
    return facts;
}

DeviceInfo namedProcessor(const std::string& name) {
    DeviceInfo device = hostDevice();
    device.name = !name.empty() ? name : processorFamily() == "aarch64" ? "armv8-a" : "x86-64";
    device.architecture = "-march=" + device.name;
    device.hardware.clear();
    const std::vector<std::string> features = featuresUsedFor(device);
    const auto has = [&](const char* feature) { return contains(features, feature); };
    device.limits.vectorBytes = has("avx512f") ? 64 : has("avx") ? 32 : 16;
    return device;
}

std::string targetOption(const DeviceInfo& device) {
    return device.architecture.starts_with("-march=") ? device.architecture : nativeTarget;
}

std::vector<std::string> featuresUsedFor(const DeviceInfo& device) {
    Command command = OpenMpCompiler::command(Language::C, targetOption(device));
    append(command.arguments, {"-dM", "-E", "-x", "c", "/dev/null"});
    const Finished macros = runToEnd(command);
    if (!macros.exit.succeeded()) {
        throw Error::badInput(trimmed(macros.output.substr(0, macros.output.find("#define"))));
    }
    std::vector<std::string> features{processorFamily()};
    for (const auto& [macro, feature] : extensions) {
        if (macros.output.find(fmt::format("#define {} ", macro)) != std::string::npos) {
            features.emplace_back(feature);
        }
    }
    return features;
}

std::vector<std::string> featuresLacking(std::vector<std::string> features) {
    auto facts = processorFacts();
    const std::string present = fmt::format(" {} {} {} ", processorFamily(), facts["flags"], facts["Features"]);
    std::erase_if(features, [&](const std::string& one) { return present.find(" " + one + " ") != present.npos; });
    return features;
}

} // namespace tutti
