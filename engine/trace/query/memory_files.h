// A file system for one connection, which keeps SQLite's temporary files in memory and opens no other file.
#pragma once

#include "trace/query/guard.h"

#include <string>

namespace tutti::trace::querying {

/// `PRAGMA temp_store = MEMORY` would also keep a query off the disk. But SQLite then sorts all rows in one step, which
/// cannot be interrupted. With files it sorts short runs, and each read and write can be counted and refused.
class MemoryFiles {
public:
    explicit MemoryFiles(QueryGuard& guard);
    MemoryFiles(const MemoryFiles&) = delete;
    MemoryFiles& operator=(const MemoryFiles&) = delete;
    ~MemoryFiles();

    /// For sqlite3_open_v2().
    const char* name() const { return name_.c_str(); }

private:
    sqlite3_vfs system_{};
    std::string name_;
};

} // namespace tutti::trace::querying
