// Sees to it that what a sweep has committed is in the file that the user can see.
#pragma once

#include "core/sqlite.h"

#include <condition_variable>
#include <thread>

namespace tutti {

/// A commit goes to the log beside the database. A thread copies it on within a moment, so that a copy of the file
/// alone, taken after a kill, has the results.
class DatabaseKeeper {
public:
    /// `mutex` guards the database, and is held for every call.
    DatabaseKeeper(sql::Database& database, std::mutex& mutex);

    /// After each commit. It throws as checkInPlace() does.
    void noteWrite();
    /// If the file has been deleted or replaced, this saves its contents under another name, and throws.
    void checkInPlace();

private:
    void checkpointWhenWritten(const std::stop_token& stop);
    std::string rescue();

    sql::Database& database_;
    std::mutex& mutex_;
    std::condition_variable_any written_;
    bool behind_ = false;
    std::optional<Error> loss_;
    std::jthread thread_;
};

} // namespace tutti
