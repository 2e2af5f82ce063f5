// Lets programs take turns to read and then change what a folder holds.
#pragma once

#include "core/files.h"

#include <fcntl.h>
#include <sys/file.h>

namespace tutti {

/// Makes the folder if need be, and waits for it. It goes without a lock where there are none, or no folder can be
/// made.
[[nodiscard]] inline FileDescriptor lockFolder(const Path& folder) {
    std::error_code ignored;
    create_directories(folder, ignored);
    FileDescriptor held(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    flock(held.get(), LOCK_EX);
    return held;
}

} // namespace tutti
