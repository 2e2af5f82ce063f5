// A staged folder, as a sweep uses it.
#pragma once

#include "kernel/build/staged_code.h"
#include "kernel/plan/task.h"
#include "project/project.h"
#include "project/stage_manifest.h"

namespace tutti {

/// Whatever does not match is refused, with the difference.
class StagedFolder {
public:
    /// The folder of which the project is the copy, or nothing.
    static std::optional<Path> holding(const Project& project);

    StagedFolder(Path folder, const Project& project);

    const StageManifest& manifest() const { return manifest_; }
    const StagedCode& stage() const { return stage_; }
    bool suits(const DeviceInfo& device) const;

    /// Checks that there is code for all that the task may ask for, and narrows it to a sample that was staged.
    void fit(TuningTask& task, const DeviceInfo& device, const std::stop_token& stop) const;
    void checkDevice(const DeviceInfo& device) const;

private:
    std::string whyUnstaged(const DeviceInfo& device) const;

    Path folder_;
    StageManifest manifest_;
    StagedCode stage_;
    Path otherHeader_;
};

} // namespace tutti
