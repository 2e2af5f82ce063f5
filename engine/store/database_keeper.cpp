#include "store/database_keeper.h"

#include "core/duration.h"

#include <fmt/format.h>

namespace tutti {

DatabaseKeeper::DatabaseKeeper(sql::Database& database, std::mutex& mutex)
    : database_(database), mutex_(mutex),
      thread_([this](const std::stop_token& stop) { checkpointWhenWritten(stop); }) {}

void DatabaseKeeper::checkpointWhenWritten(const std::stop_token& stop) {
    constexpr Nanoseconds shortestRest = std::chrono::milliseconds(100);
    std::unique_lock lock(mutex_);
    while (written_.wait(lock, stop, [this] { return behind_; }) && !stop.stop_requested()) {
        const Stopwatch stopwatch;
        behind_ = !database_.checkpoint();
        // It waits for the disk, and holds up the sweep meanwhile. So it gets a fiftieth of the time at most.
        written_.wait_for(lock, stop, std::max(shortestRest, 50 * stopwatch.elapsed()), [] { return false; });
    }
}

void DatabaseKeeper::noteWrite() {
    checkInPlace();
    if (!std::exchange(behind_, true)) {
        written_.notify_one();
    }
}

void DatabaseKeeper::checkInPlace() {
    if (!loss_ && database_.hasMoved()) {
        loss_ = Error::failure("it was deleted, moved or replaced during the sweep. " + rescue(), {database_.path()});
    }
    if (loss_) {
        throw Error(*loss_);
    }
}

std::string DatabaseKeeper::rescue() try {
    // Its log keeps the old name, and SQLite would apply that to whatever database has the name now.
    database_.run("PRAGMA wal_checkpoint(TRUNCATE)");
    const Path& lost = database_.path();
    Path copy = lost.parent_path() / ("recovered." + lost.filename().string());
    for (int number = 2; exists(copy); ++number) {
        copy = lost.parent_path() / fmt::format("recovered-{}.{}", number, lost.filename().string());
    }
    database_.integer("VACUUM INTO ?", {absolute(copy).string()});
    return fmt::format("Its results were saved as {}; give that the old name to go on from them", copy.string());
} catch (const std::exception& problem) {
    return fmt::format("Its results could not be saved: {}", problem.what());
}

} // namespace tutti
