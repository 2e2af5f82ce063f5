// What an output may not replace. Every command and every dialog that writes a file asks here first.
#pragma once

#include "core/files.h"

#include <vector>

namespace tutti {

enum class OutputKind {
    Any,
    Winners,     ///< It may replace a header that Tutti exported, although the project includes that.
    Database,    ///< It is added to, so it may be a database already.
    NewScenario, ///< A new version of the scenario that is its input.
};

/// Refuses a database, one of the `inputs`, and a file of a project: of one among or behind the inputs, and of one in
/// the output's folder or above it. It is safe on a database that this process has open.
void refuseToReplace(const Path& output, const std::vector<Path>& inputs, OutputKind kind = OutputKind::Any);

} // namespace tutti
