// Files that were dropped together, by where each goes. None goes without a word.
#pragma once

#include "core/error.h"
#include "core/files.h"

#include <vector>

namespace tutti {

struct DroppedFiles {
    /// Reads the files' beginnings, so it belongs in the background.
    static DroppedFiles sort(const std::vector<Path>& files);

    std::size_t count = 0;
    /// Any plugins, the first scenario, and the first project, space or kernel.
    std::vector<Path> documents;
    std::vector<Path> databases;
    std::vector<Path> results;
    Path trace;
    Path baseline; ///< The second trace.
    std::vector<Error> leftOut;
};

} // namespace tutti
