// Turns a project's kernel into a task for one device.
#pragma once

#include "project/project.h"
#include "tune/task.h"

namespace tutti {

/// Reads the space and the sources, and computes the arguments. Refuses a device that no implementation suits.
TuningTask planTask(const Project& project, const ProjectKernel& kernel, const DeviceInfo& device,
                    const std::vector<Setting>& settings);

} // namespace tutti
