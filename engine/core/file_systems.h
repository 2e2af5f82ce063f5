// What the file system under a folder can do.
#pragma once

#include "core/files.h"

namespace tutti {

/// Whether it is of a kind that only one machine mounts. An unknown kind may be shared, and so does not count.
bool isOnLocalFileSystem(const Path& folder);

/// False if files there cannot be locked, as on Lustre without `flock`. True if nothing can be written there to try.
bool hasFileLocks(const Path& folder);

} // namespace tutti
