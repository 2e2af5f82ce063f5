// Saves the default variant's outputs as a project's right answers: `tutti keep`.
#pragma once

#include "core/run_control.h"
#include "project/project.h"

namespace tutti {

/// Runs the kernel's default variant at each size, and saves its outputs in the project's folder. An empty `device` is
/// the best one. Returns the files.
std::vector<Path> keepOutputs(const Project& project, const std::string& kernel, const std::string& device,
                              const std::vector<Setting>& settings, const RunControl& control);

} // namespace tutti
