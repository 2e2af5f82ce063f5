// Turns a project's kernel into tasks for one device.
#pragma once

#include "kernel/plan/task.h"
#include "project/project.h"

namespace tutti {

/// Refuses a device that no implementation suits.
const Implementation& implementationOf(const ProjectKernel& kernel, const DeviceInfo& device);

/// Reads the space and the sources, and computes the arguments' sizes. One task for each distinct size.
std::vector<TuningTask> planTasks(const Project& project, const ProjectKernel& kernel, const DeviceInfo& device,
                                  const std::vector<Setting>& settings);
/// At any one size, which need not be among the project's.
TuningTask planTask(const Project& project, const ProjectKernel& kernel, const DeviceInfo& device,
                    const NamedValues& size, const std::vector<Setting>& settings);

/// One implementation, on a device that it suits, whatever memory that has.
TuningTask planImplementation(const Project& project, ProjectKernel kernel, const Implementation& implementation,
                              DeviceInfo device, const NamedValues& size);
/// A device that suits it, and need not be present.
DeviceInfo standInFor(const Implementation& implementation);

/// Plans every implementation for a stand-in of its device, and throws the first error.
void checkPlans(const Project& project);

/// One of the arguments, as a kernel in `language` takes it. Files are relative to `folder`.
ArgumentPlan planArgument(Space& space, std::span<const ProjectArgument> arguments, const ProjectArgument& argument,
                          Language language, const Path& folder);

std::vector<Formula> formulasOf(Space& space, const ProjectExpressions& expressions);
std::optional<Formula> formulaOf(Space& space, const std::optional<ProjectExpression>& expression);

/// Refuses the bounds of random contents if they are out of order, or not finite.
void checkRandomRange(const Fill& fill, const Location& where);

} // namespace tutti
