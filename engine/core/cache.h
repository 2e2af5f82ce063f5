// Where Tutti keeps what it can make again. That includes users' code and unsaved text, so only the user may read it.
#pragma once

#include "core/files.h"

namespace tutti {

/// $TUTTI_CACHE_DIR, or the folder "tutti" in the user's cache folder. It is made if it can be.
Path cacheFolder();

/// The folder of this name in it, likewise. It is closed to other users, even in a cache folder that is not.
Path cacheFolder(const std::string& name);

/// For a cache that a job cannot do without: `wanted`, or a temporary folder of this user's if that cannot be written.
Path writableCache(const Path& wanted);

/// Takes away whatever its group and others may do with it. A failure is ignored.
void closeToOthers(const Path& path);

} // namespace tutti
