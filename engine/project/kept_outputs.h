// Outputs of the default variant that were kept as the right answer, so that a later edit cannot move it.
#pragma once

#include "core/run_control.h"
#include "project/project.h"
#include "tune/task.h"

namespace tutti {

/// In the project's folder.
constexpr const char* keptFolderName = "kept";

/// Makes the kept files, where there are any, the expected values of a task that has no reference but its default.
void useKeptOutputs(TuningTask& task, const Path& folder);

/// Runs the kernel's default variant at each size, and saves its outputs in the project's folder. An empty `device` is
/// the best one. Returns the files.
std::vector<Path> keepOutputs(const Project& project, const std::string& kernel, const std::string& device,
                              const std::vector<Setting>& settings, const RunControl& control);

} // namespace tutti
