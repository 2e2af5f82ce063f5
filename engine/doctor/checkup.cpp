#include "doctor/checkup.h"

#include "core/cache.h"
#include "core/text.h"
#include "device/counters/meter.h"
#include "device/cuda/toolkit.h"
#include "device/openmp/openmp_compiler.h"
#include "python/interpreter.h"
#include "worker/discovery.h"
#include "worker/remote/hosts.h"
#include "worker/remote/mpi_job.h"

#include <algorithm>
#include <fmt/format.h>
#include <fstream>
#include <grp.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

namespace tutti {
namespace {

using enum CheckupItem::State;

/// What `look` returns, or else its error.
CheckupItem itemOf(const std::string& subject, CheckupItem::State otherwise, const std::function<std::string()>& look) {
    try {
        return {subject, Ok, look()};
    } catch (const std::exception& problem) {
        return {subject, otherwise, problem.what()};
    }
}

std::string versionOf(std::vector<std::string> command, const char* option, const std::string& advice) {
    command.emplace_back(option);
    try {
        const std::string output = runToEnd({command}).output;
        return output.substr(0, output.find('\n'));
    } catch (const Error& error) {
        throw Error::failure(error.cause() + ". " + advice);
    }
}

/// The parts of NVIDIA's toolkit that only some work needs.
void addCudaTools(std::vector<CheckupItem>& items, const DeviceInfo& device) {
    const auto add = [&](const char* subject, const char* purpose, const std::function<std::string()>& look) {
        CheckupItem item = itemOf(subject, Absent, look);
        if (item.state == Absent) {
            item.text += fmt::format(". Only {} need it", purpose);
        }
        items.push_back(std::move(item));
    };
    add("nvcc", "launchers and files with host code", [&] { return cuda::findNvcc(device).program.string(); });
    add("CUPTI", "launchers and the GPU's counters", [&] { return cuda::findCupti(device).string(); });
}

void addBackends(std::vector<CheckupItem>& items, const std::stop_token& stop) {
    const Discovery found = discoverDevices(stop, {}, CompilerIs::Optional);
    for (const DeviceInfo& device : found.devices) {
        const std::string facts = fmt::format("{}\ndriver: {}\ncompiler: ", device.name, device.driver);
        CheckupItem item = itemOf(device.id, Broken, [&] {
            return device.compiler.empty() ? withCompiler(device).compiler : device.compiler;
        });
        item.text.insert(0, facts);
        items.push_back(std::move(item));
    }
    if (const auto gpu = std::ranges::find(found.devices, "cuda", &DeviceInfo::backend); gpu != found.devices.end()) {
        addCudaTools(items, *gpu);
    }
    for (const MissingBackend& missing : found.missing) {
        items.push_back({missing.backend, found.devices.empty() ? Broken : Absent, missing.reason});
    }
}

void addDeviceFiles(std::vector<CheckupItem>& items) {
    for (const char* file : {"/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/kfd", "/dev/dri/renderD128"}) {
        struct stat facts {};
        if (stat(file, &facts) != 0) {
            continue;
        }
        // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing else in Tutti reads the groups.
        const group* owners = getgrgid(facts.st_gid);
        items.push_back(
            access(file, R_OK | W_OK) == 0
                ? CheckupItem{file, Ok, "you may use it"}
                : CheckupItem{file, Broken,
                              fmt::format("you may not use this GPU: join the group {}, and log in again",
                                          owners != nullptr ? owners->gr_name : std::to_string(facts.st_gid))});
    }
}

std::string describePython() try {
    const python::Installation found = python::Installation::find();
    std::vector<std::string> packages;
    for (const auto& [package, title] : {std::pair("numpy", "NumPy"), {"torch", "PyTorch"}, {"triton", "Triton"}}) {
        packages.push_back(found.packages.contains(package) ? fmt::format("{} {}", title, found.packages.at(package))
                                                            : fmt::format("no {}", title));
    }
    return fmt::format("{} ({}), with {}", found.program, found.version, join(packages, ", "));
} catch (const Error& error) {
    throw Error::failure(error.cause() + ". Only Triton kernels and functions in Python need it");
}

std::string checkCache() {
    try {
        const AtomicFile trial(cacheFolder() / "trial");
    } catch (const Error& error) {
        throw Error::failure(error.what() + std::string(". Every variant will be compiled again; set TUTTI_CACHE_DIR"));
    }
    return cacheFolder();
}

std::string checkTemporaryFolder() {
    const TemporaryFolder folder;
    std::string place = folder.path().parent_path();
    struct statvfs facts {};
    if (statvfs(place.c_str(), &facts) == 0 && (facts.f_flag & ST_NOEXEC) != 0) {
        throw Error::failure(place + " is mounted noexec, so built programs cannot run from it; set TMPDIR");
    }
    return place;
}

void addGovernor(std::vector<CheckupItem>& items) {
    std::string governor;
    if (std::ifstream("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor") >> governor) {
        const bool steady = governor == "performance";
        items.push_back({"CPU clock", steady ? Ok : Absent,
                         "the governor is " + governor + (steady ? "" : "; with performance, times vary less")});
    }
}

} // namespace

const char* nameOf(CheckupItem::State state) {
    return state == Ok ? "ok" : state == Absent ? "absent" : "broken";
}

std::vector<CheckupItem> checkMachine(const std::stop_token& stop) {
    std::vector<CheckupItem> items{itemOf("temporary folder", Broken, checkTemporaryFolder),
                                   itemOf("cache", Broken, checkCache)};
    if (items.front().state == Ok) {
        addBackends(items, stop);
    }
    for (const auto& [subject, language] : {std::pair("C", Language::C), {"C++", Language::Cpp}}) {
        const std::string program = OpenMpCompiler::command(language).arguments.front();
        items.push_back(itemOf(subject, Broken,
                               [&] { return versionOf({program}, "--version", "Install g++, or mend CC or CXX"); }));
    }
    addDeviceFiles(items);
    addGovernor(items);
    const auto counts = [](const char* counter) {
        return [counter] {
            openMeter({.hardware = hostHardware}, counter);
            return "it can be counted";
        };
    };
    const std::pair<const char*, std::function<std::string()>> optional[] = {
        {"CPU energy", counts(energyCounter)},
        {"PAPI", counts("PAPI_TOT_INS")},
        {"Fortran",
         [] {
             return versionOf(wordsOf(environmentVariable("FC").value_or("gfortran")), "--version",
                              "Only Fortran programs need it (Debian: gfortran)");
         }},
        {"Python", describePython},
        {"Triton", python::tritonCompiler},
        {"MPI", [] { return loadMpiModule().path(); }},
        {"ssh", [] { return versionOf({"ssh"}, "-V", "Only remote devices need it (Debian: openssh-client)"); }},
        {"reports", [] {
             const std::optional<Path> helper = findTuttiProgram("tutti-report");
             return helper ? helper->string()
                           : throw Error::failure("this build has no Qt; write reports on another machine");
         }}};
    for (const auto& [subject, look] : optional) {
        items.push_back(itemOf(subject, Absent, look));
    }
    items.push_back(
        itemOf("hosts", Broken, [] { return counted(knownHosts().size(), "host") + "; `tutti devices` tries them"; }));
    return items;
}

} // namespace tutti
