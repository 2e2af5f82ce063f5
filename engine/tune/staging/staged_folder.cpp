#include "tune/staging/staged_folder.h"

#include "core/hash.h"
#include "core/run_control.h"
#include "core/text.h"
#include "device/capabilities.h"
#include "space/enumerator.h"
#include "space/interpretation.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

/// Without AMD's features, or the letter with which NVIDIA's code is tied to one chip.
std::string chipOf(const DeviceInfo& device) {
    const std::string& name = device.architecture;
    return name.substr(0, name.starts_with("sm_") ? name.find_first_not_of("0123456789", 3) : name.find(':'));
}

} // namespace

std::optional<Path> StagedFolder::holding(const Project& project) {
    for (Path folder = weakly_canonical(absolute(project.folder())); folder.has_relative_path();
         folder = folder.parent_path()) {
        std::error_code absent;
        if (StageManifest::isIn(folder) &&
            equivalent(folder / StageManifest::read(folder).project, project.file, absent)) {
            return folder;
        }
    }
    return std::nullopt;
}

StagedFolder::StagedFolder(Path folder, const Project& project)
    : folder_(std::move(folder)), manifest_(StageManifest::read(folder_)), stage_(folder_ / StageManifest::codeFolder) {
    if (!manifest_.complete) {
        throw Error::badInput("its staging did not finish; the same `tutti stage` goes on with it", {folder_});
    }
    stage_.compiler = manifest_.target.compiler;
    stage_.features = manifest_.features;
    std::vector<std::string> differences;
    for (const auto& [name, hash] : manifest_.sources) {
        const Path file = (canonical(project.folder()) / name).lexically_normal();
        if (std::error_code absent; !is_regular_file(file, absent)) {
            if (Path(name).is_relative()) { // A library's headers need not be on the machine that measures.
                differences.push_back(file.string() + " is missing");
            }
        } else if (contentHash(readRawFile(file, maxSourceBytes)) != hash) {
            // A library's header that is older than the code has not changed, but belongs to another installation.
            if (Path(name).is_absolute() &&
                last_write_time(file) < last_write_time(folder_ / StageManifest::codeFolder)) {
                otherHeader_ = file;
            } else {
                differences.push_back(file.string() + " has changed");
            }
        }
    }
    if (!otherHeader_.empty()) {
        stage_.compiler += ", with another machine's headers";
    }
    if (!differences.empty()) {
        throw Error::badInput("it was staged from other sources: " + join(differences, ", ") + "; stage it again",
                              {folder_});
    }
}

bool StagedFolder::suits(const DeviceInfo& device) const {
    const DeviceInfo& target = manifest_.target;
    if (device.backend != target.backend) {
        return false;
    }
    switch (capabilitiesOf(target).codeFits) {
    case Capabilities::CodeFits::SameArchitecture:
        return chipOf(device) == chipOf(target);
    case Capabilities::CodeFits::SameModel:
        return device.name == target.name;
    default:
        return true; // A processor's features are judged where it is.
    }
}

void StagedFolder::checkDevice(const DeviceInfo& device) const {
    if (const DeviceInfo& target = manifest_.target; !suits(device)) {
        throw Error::badInput(fmt::format("it was staged for {} ({}, {}), and {} is {} ({}, {})", target.name,
                                          target.backend, target.architecture, device.id, device.name, device.backend,
                                          device.architecture),
                              {folder_});
    }
}

std::string StagedFolder::whyUnstaged(const DeviceInfo& device) const {
    std::vector<std::string> differences;
    const NamedValues here = constantsOf(device);
    for (const auto& [name, value] : constantsOf(manifest_.target)) {
        if (const Value* own = findValue(here, name); own != nullptr && *own != value) {
            differences.push_back(fmt::format("{} is {} and was {}", name, toText(*own), toText(value)));
        }
    }
    return "The project, its space or a --set differs from what was staged" +
           (differences.empty() ? "" : ", or it depends on the device, where " + join(differences, ", "));
}

void StagedFolder::fit(TuningTask& task, const DeviceInfo& device, const std::stop_token& stop) const {
    if (!otherHeader_.empty()) {
        task.warnings.push_back(
            {{otherHeader_},
             "the staged code was compiled with another version of this header, so its results are kept apart"});
    }
    const auto refuse = [&](const std::string& what) {
        throw Error::badInput(fmt::format("it has no code for {}. {}", what, whyUnstaged(device)), {folder_});
    };
    const auto lacksCode = [&](const Configuration& configuration) {
        throwIfStopped(stop);
        const std::optional<KernelSpec> spec = task.variantIfAny(configuration);
        return spec && !stage_.has(*spec);
    };
    if (task.space.parameters() != manifest_.parameters) {
        throw Error::badInput(fmt::format("it was staged with the parameters {}, and the space has {}",
                                          join(manifest_.parameters, ", "), join(task.space.parameters(), ", ")),
                              {folder_});
    }
    if (!manifest_.sample.empty()) {
        std::ranges::copy_if(manifest_.sample, std::back_inserter(task.only.emplace()),
                             [&](const Configuration& one) { return isValid(task.space, one) && !lacksCode(one); });
        if (task.only->empty()) {
            refuse("any valid configuration");
        }
    } else {
        for (const Configuration& configuration : Enumerator(task.space, stop).list(StageManifest::maxStaged + 1)) {
            if (lacksCode(configuration)) {
                refuse(toText(withNames(task.space.parameters(), configuration)));
            }
        }
    }
    if (task.reference && !stage_.has(task.build(*task.reference, task.baseConfiguration(stop)))) {
        refuse("the reference");
    }
    if (task.baseline && !stage_.has(task.build(*task.baseline, task.baseConfiguration(stop)))) {
        refuse("the baseline");
    }
}

} // namespace tutti
