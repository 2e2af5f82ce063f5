// Outputs of the default variant that were kept as the right answer, so that a later edit cannot move it.
#pragma once

#include "kernel/plan/task.h"

namespace tutti {

/// In the project's folder.
constexpr const char* keptFolderName = "kept";

/// Such as kept/sgemm/K=64,M=64,N=64/C.npy.
Path keptFile(const TuningTask& task, const ArgumentSpec& output, const Path& folder);
/// Whether the argument is an output that only the default variant or a kept file can verify.
bool lacksOwnAnswer(const TuningTask& task, const ArgumentPlan& argument);

/// Makes the kept files, where there are any, the expected values of a task that has no reference but its default.
void useKeptOutputs(TuningTask& task, const Path& folder);

} // namespace tutti
