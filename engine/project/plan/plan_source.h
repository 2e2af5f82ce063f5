// Turns the code that a project names, for an implementation or a reference, into a task's source and steps.
#pragma once

#include "kernel/plan/task.h"
#include "project/project.h"

namespace tutti {

/// The task has its space, its arguments and its amounts of work.
KernelSource planSource(TuningTask& task, const Project& project, const ProjectKernel& kernel,
                        const ProjectFunction& function, bool withMacros);

/// Sets the task's warnings: arguments of other types than the source declares, and #defines of parameters.
void warnOfSource(TuningTask& task, const Path& folder, const ProjectFunction& function);

} // namespace tutti
