#include "device/cuda/toolkit.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"
#include "device/cuda/compiler_options.h"
#include "device/cuda/cuda_constants.h"
#include "device/cuda/installations.h"
#include "device/gpu/runtime_compiler.h"
#include "device/tools.h"

#include <fmt/format.h>
#include <set>

namespace tutti::cuda {
namespace {

constexpr int anyMajor = 1000;

/// What a part of the toolkit must work with. A preset has no driver, and a blank device no architecture.
struct Needs {
    int driverMajor = anyMajor; ///< The newest CUDA whose code the driver loads.
    int architecture = 0;       ///< Such as 90.

    static Needs of(const DeviceInfo& device) {
        static const Pattern interface(R"(\(interface (\d{1,3})\d{3}\))");
        const auto found = interface.find(device.driver);
        return {found ? std::stoi(std::string(found->at(1))) : anyMajor, architectureNumber(device.architecture)};
    }

    /// CUDA 13 dropped the GPUs before Turing, and CUDA 12 those before Maxwell.
    int newestMajor() const {
        if (architecture > 0 && architecture < 75) {
            return std::min(driverMajor, architecture < 50 ? 11 : 12);
        }
        return driverMajor;
    }

    /// Why a compiler cannot serve, or nothing. `known` is empty if it does not list its architectures.
    std::string faultOf(Version version, const std::vector<int>& known) const {
        if (architecture > 0 && !known.empty() && !contains(known, architecture)) {
            const bool isOld = architecture < *std::ranges::min_element(known);
            return fmt::format("is too {} to compile for sm_{}", isOld ? "new" : "old", architecture);
        }
        if (version.first > driverMajor) {
            return fmt::format("needs a driver for CUDA {}, and this driver is for CUDA {}", version.first,
                               driverMajor);
        }
        return {};
    }

    /// `wheels` are named without their version, and are left out if pip cannot supply the part.
    std::string advice(std::vector<std::string> wheels, const std::string& condaPackages) const {
        const int major = std::min(newestMajor(), 13);
        for (std::string& wheel : wheels) {
            wheel += major < 13 ? fmt::format("-cu{}", major) : "";
        }
        return fmt::format("Install CUDA {0}'s with {1}`conda install -c conda-forge {2} cuda-version={0}`, or set "
                           "CUDA_HOME to a toolkit that has it",
                           major, wheels.empty() ? "" : "`pip install " + join(wheels, " ") + "` or ", condaPackages);
    }
};

std::vector<Path> headersFor(const Installation& own, Version version, const std::vector<Installation>& all) {
    std::vector<Path> folders = own.headers;
    // Python's packages may lack the runtime's headers or CCCL. From CUDA 12 on, another major version's
    // mostly work, so they come last.
    for (const char* header : {"cuda_fp16.h", "nv/target"}) {
        for (const bool sameVersion : {true, false}) {
            for (const Installation& other : all) {
                if (!Installation{.headers = folders}.hasHeader(header) && other.hasHeader(header) &&
                    (sameVersion ? other.majorVersion() == version.first : version.first >= 12)) {
                    append(folders, other.headers);
                }
            }
        }
    }
    return folders;
}

std::vector<int> architecturesOf(const SharedLibrary& nvrtc) {
    int (*count)(int*) = nullptr;
    int (*list)(int*) = nullptr;
    nvrtc.bindOptional(count, "nvrtcGetNumSupportedArchs"); // Since CUDA 11.2.
    nvrtc.bindOptional(list, "nvrtcGetSupportedArchs");
    int size = 0;
    if (count == nullptr || list == nullptr || count(&size) != 0) {
        return {};
    }
    std::vector<int> numbers(size);
    list(numbers.data());
    return numbers;
}

/// NVRTC asks for this library by name when it first compiles, and not every build of it looks in its own folder.
void loadBuiltins(const SharedLibrary& nvrtc, const Path& file, Version version) {
    const std::string name = fmt::format("libnvrtc-builtins.so.{}.{}", version.first, version.second);
    const SharedLibrary builtins({Path(nvrtc.path()).parent_path() / name, file.parent_path() / name, name},
                                 "It comes with NVRTC");
}

class NvrtcSearch {
public:
    explicit NvrtcSearch(const DeviceInfo& device) : needs_(Needs::of(device)) {}

    std::optional<Nvrtc> among(const std::vector<Installation>& installations, const std::vector<Installation>& all) {
        for (const Installation& installation : installations) {
            for (const Path& file : installation.filesOf("nvrtc")) {
                if (std::optional<Nvrtc> nvrtc = tryFile(file)) {
                    nvrtc->headers = headersFor(installation, nvrtc->version, all);
                    return nvrtc;
                }
            }
        }
        return std::nullopt;
    }

    /// The system's loader may know of further folders.
    std::optional<Nvrtc> byName(const std::vector<Installation>& all) {
        for (const char* name : {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"}) {
            if (std::optional<Nvrtc> nvrtc = tryFile(name)) {
                const Path headers = Path(nvrtc->library.path()).parent_path().parent_path() / "include";
                nvrtc->headers = headersFor({.headers = {headers, headers / "cccl"}}, nvrtc->version, all);
                return nvrtc;
            }
        }
        return std::nullopt;
    }

    std::string faults() const { return join(faults_, "; "); }
    /// Without its folder.
    std::string firstFault() const { return firstFault_.empty() ? "NVRTC cannot be loaded" : firstFault_; }

    std::string advice() const {
        return needs_.advice({"nvidia-cuda-nvrtc", "nvidia-cuda-runtime", "nvidia-cuda-cccl"},
                             "cuda-nvrtc cuda-cudart-dev");
    }

private:
    std::optional<Nvrtc> tryFile(const Path& file) try {
        const SharedLibrary library({file}, "");
        const Version version = gpu::RuntimeCompiler::version(library, "nvrtc");
        if (const std::string fault = needs_.faultOf(version, architecturesOf(library)); !fault.empty()) {
            if (faults_.empty()) {
                firstFault_ = fmt::format("NVRTC {}.{} {}", version.first, version.second, fault);
            }
            addOnce(faults_, fmt::format("NVRTC {}.{} in {} {}", version.first, version.second,
                                         Path(library.path()).parent_path().string(), fault));
            return std::nullopt;
        }
        loadBuiltins(library, file, version);
        return Nvrtc{library, version};
    } catch (const Error& error) {
        if (file.is_absolute()) {
            addOnce(faults_, fmt::format("{} cannot be used: {}", file.string(),
                                         error.cause().substr(0, error.cause().rfind(". "))));
        }
        return std::nullopt;
    }

    Needs needs_;
    std::vector<std::string> faults_;
    std::string firstFault_;
};

/// Refuses a variable that names no toolkit. One that has nvcc may lack NVRTC, as conda's does.
void checkHome(const std::string& variable, const std::vector<Installation>& named) {
    const Path home = environmentVariable(variable.c_str()).value_or("");
    const char* fault = "holds neither NVRTC (libnvrtc.so) nor nvcc";
    if (std::error_code absent; !home.is_absolute() || !is_directory(home, absent)) {
        fault = "is not the absolute path of a folder";
    }
    if (std::ranges::all_of(named,
                            [](const Installation& one) { return one.nvcc.empty() && one.filesOf("nvrtc").empty(); })) {
        throw Error::failure(
            fmt::format("{} is {}, which {}. Install a CUDA toolkit there, or unset it so that Tutti looks for one",
                        variable, home.string(), fault));
    }
}

/// Throws if it cannot serve.
Nvcc examineNvcc(const Installation& installation, const Needs& needs) {
    static const Pattern release(R"(, V((\d{1,3})\.(\d{1,3})\S*))"); // As in "release 13.0, V13.0.88".
    const std::string text = outputOf({{installation.nvcc, "--version"}});
    const auto parts = release.find(text);
    if (!parts) {
        throw Error::failure(installation.nvcc.string() + " does not tell its version");
    }
    Nvcc nvcc{.program = installation.nvcc,
              .version = {std::stoi(std::string(parts->at(2))), std::stoi(std::string(parts->at(3)))},
              .release = std::string(parts->at(1)),
              .root = installation.root};
    std::vector<int> known;
    if (needs.architecture > 0 && nvcc.version >= Version(11, 1)) {
        known = listOf(wordsOf(replaced(outputOf({{nvcc.program, "--list-gpu-code"}}), "\n", " ")), architectureNumber);
    }
    if (const std::string fault = needs.faultOf(nvcc.version, known); !fault.empty()) {
        throw Error::failure(fmt::format("{}, of version {}, {}", nvcc.program.string(), nvcc.release, fault));
    }
    return nvcc;
}

/// Tries the usual places before it starts Python.
template <typename Search>
auto searchEverywhere(Search search) {
    std::vector<Installation> all = findInstallations();
    if (auto found = search(all)) {
        return found;
    }
    append(all, askPythonForInstallations());
    return search(all);
}

Path cuptiFor(const Needs& needs) {
    std::vector<std::string> tooNew;
    const std::optional<Path> found = searchEverywhere([&](const std::vector<Installation>& all) {
        std::optional<Path> best;
        for (const Installation& installation : all) {
            for (const Path& file : installation.filesOf("cupti")) {
                if (majorVersionOf(file) > needs.newestMajor()) {
                    addOnce(tooNew, file.string());
                } else if (!best || majorVersionOf(file) > majorVersionOf(*best)) {
                    best = file; // An older one may not know the GPU, or its counters.
                }
            }
            if (best && !installation.variable.empty()) {
                break;
            }
        }
        return best;
    });
    if (found) {
        return *found;
    }
    const std::string fault =
        tooNew.empty() ? "CUPTI was not found" : join(tooNew, ", ") + " is too new for this GPU or its driver";
    const std::string advice = needs.advice({"nvidia-cuda-cupti"}, "cuda-cupti");
    try {
        return SharedLibrary({fmt::format("libcupti.so.{}", needs.newestMajor()),
                              fmt::format("libcupti.so.{}", needs.newestMajor() - 1)},
                             "")
            .path();
    } catch (const Error&) {
        throw Error::failure(fault + ". " + advice);
    }
}

} // namespace

Nvrtc findNvrtc(const DeviceInfo& device) {
    NvrtcSearch search(device);
    std::string remark;
    std::optional<Nvrtc> nvrtc = searchEverywhere([&](const std::vector<Installation>& all) {
        if (const auto variable = homeVariable(); variable && remark.empty()) {
            const auto named = thoseWhere(all, [](const Installation& one) { return !one.variable.empty(); });
            checkHome(*variable, named);
            if (std::optional<Nvrtc> found = search.among(named, all)) {
                return found;
            }
            remark = *variable + (search.faults().empty() ? " has no NVRTC" : "'s " + search.firstFault());
        }
        std::optional<Nvrtc> found = search.among(all, all);
        return found ? found : search.byName(all);
    });
    if (!nvrtc) {
        const std::string faults = search.faults();
        throw Error::failure((faults.empty() ? "NVRTC, which compiles CUDA, was not found" : faults) + ". " +
                             search.advice());
    }
    nvrtc->remark = remark;
    return std::move(*nvrtc);
}

std::vector<std::string> Nvcc::command(const std::string& target, const std::vector<std::string>& options) const {
    std::vector<std::string> words{program, target};
    append(words, options);
    for (const Path& folder : headers) {
        words.push_back("-Xcompiler=-idirafter," + shellLine({folder}));
    }
    return words;
}

Nvcc findNvcc(const DeviceInfo& device) {
    const Needs needs = Needs::of(device);
    std::vector<std::string> faults;
    std::set<Path> tried;
    std::optional<Nvcc> found = searchEverywhere([&](const std::vector<Installation>& all) -> std::optional<Nvcc> {
        for (const Installation& installation : all) {
            if (installation.nvcc.empty() || !tried.insert(weakly_canonical(installation.nvcc)).second) {
                continue;
            }
            try {
                Nvcc nvcc = examineNvcc(installation, needs);
                nvcc.libraries = installation.libraries;
                bool hasCublas = false;
                for (const Installation& other : all) {
                    if (other.root != installation.root && other.majorVersion() != nvcc.version.first) {
                        continue;
                    }
                    std::ranges::for_each(other.libraries, [&](const Path& one) { addOnce(nvcc.libraries, one); });
                    if (!hasCublas && !exists(installation.root / "include/cublas_v2.h") &&
                        other.hasHeader("cublas_v2.h")) {
                        nvcc.headers = other.headers;
                        hasCublas = true;
                    }
                }
                return nvcc;
            } catch (const Error& error) {
                addOnce(faults, trimmed(error.cause()));
            }
        }
        return std::nullopt;
    });
    if (!found) {
        const auto wheels = needs.newestMajor() >= 13 ? std::vector<std::string>{"nvidia-cuda-nvcc", "nvidia-cuda-cccl"}
                                                      : std::vector<std::string>();
        throw Error::failure((faults.empty() ? "nvcc was not found" : join(faults, "; ")) + ". " +
                             needs.advice(wheels, "cuda-nvcc"));
    }
    return std::move(*found);
}

std::vector<std::string> nvccCommand(const DeviceInfo& device, const std::vector<std::string>& options) {
    const Nvcc nvcc = findNvcc(device);
    const CompilerOptions given(options);
    return nvcc.command(given.gencode(device.architecture, nvcc.version), given.forNvcc());
}

std::vector<Path> libraryFolders(const DeviceInfo& device) {
    const std::vector<Path> own = findNvcc(device).libraries;
    std::vector<Path> folders = own;
    for (const Path& folder : own) {
        if (std::error_code absent; is_directory(folder / "stubs", absent)) {
            folders.push_back(folder / "stubs");
        }
    }
    return folders;
}

Path findCupti(const DeviceInfo& device) {
    return cuptiFor(Needs::of(device));
}

SharedLibrary loadCupti() {
    const SharedLibrary driver({"libcuda.so.1"}, "CUDA needs an NVIDIA GPU and its driver");
    int (*version)(int*) = nullptr;
    int (*currentDevice)(int*) = nullptr;
    int (*attribute)(int*, int, int) = nullptr;
    driver.bind(version, "cuDriverGetVersion");
    driver.bind(attribute, "cuDeviceGetAttribute");
    driver.bindOptional(currentDevice, "cuCtxGetDevice");
    int interface = 0;
    int ordinal = 0;
    int major = 0;
    int minor = 0;
    version(&interface);
    if (currentDevice != nullptr) {
        currentDevice(&ordinal);
    }
    attribute(&major, capabilityMajorAttribute, ordinal);
    attribute(&minor, capabilityMinorAttribute, ordinal);
    return {{cuptiFor({interface / 1000, major * 10 + minor})}, "Install the CUDA toolkit's CUPTI again"};
}

} // namespace tutti::cuda
