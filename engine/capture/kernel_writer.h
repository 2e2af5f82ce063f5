// Writes a snapshot as a project's kernel.
#pragma once

#include "capture/snapshot.h"

namespace tutti::capture {

/// In the names of data files, it stands for the folder that a shape's files go to.
constexpr const char* dataFolder = "data/${shape}";

struct WrittenKernel {
    Json kernel;
    std::map<std::string, Path> files; ///< The snapshot's files that it names, by their names in the data folder.
};

WrittenKernel writeKernel(const Snapshot& snapshot);

} // namespace tutti::capture
