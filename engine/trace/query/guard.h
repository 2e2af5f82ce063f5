// What ends a query early: a request to stop, its limit of memory, or an exception in one of SQLite's callbacks.
#pragma once

#include "core/error.h"
#include "core/run_control.h"
#include "core/sizes.h"

#include <algorithm>
#include <exception>
#include <sqlite3.h>

namespace tutti::trace::querying {

/// The name that errors give to the query's text.
constexpr const char* queryFile = "query";

class QueryGuard {
public:
    QueryGuard(std::stop_token stop, std::size_t mostBytes) : stop_(std::move(stop)), mostBytes_(mostBytes) {}

    const std::stop_token& stop() const { return stop_; }

    /// Counts memory that is not on SQLite's heap, and throws if it is too much.
    void take(std::size_t bytes) {
        check(bytes);
        bytes_ += bytes;
    }
    void giveBack(std::size_t bytes) { bytes_ -= bytes; }

    /// Throws if the query is to end.
    void check(std::size_t moreBytes = 0) const {
        throwIfStopped(stop_);
        // SQLite's own limit on its heap would also apply to the process's other databases. Those hold only their
        // caches there, so the heap's growth is nearly all this query's.
        const auto heap = static_cast<std::size_t>(std::max<sqlite3_int64>(sqlite3_memory_used() - heapAtStart_, 0));
        if (bytes_ + moreBytes + heap > mostBytes_) {
            throw Error::badInput(fmt::format("the query needs more memory than the limit of {}. Narrow it with "
                                              "WHERE or LIMIT, and check that each join has a condition",
                                              formatBytes(mostBytes_)),
                                  {queryFile});
        }
    }

    /// Does a callback's work and returns SQLite's code for the outcome. An exception must not cross SQLite's frames,
    /// so it is kept for rethrow().
    template <typename Work>
    int attempt(Work work, int failure = SQLITE_ERROR) noexcept {
        try {
            work();
            return SQLITE_OK;
        } catch (...) {
            if (!thrown_) {
                thrown_ = std::current_exception();
            }
            return failure;
        }
    }

    void rethrow() const {
        if (thrown_) {
            std::rethrow_exception(thrown_);
        }
    }

private:
    std::stop_token stop_;
    std::size_t mostBytes_;
    std::size_t bytes_ = 0;
    sqlite3_int64 heapAtStart_ = sqlite3_memory_used();
    std::exception_ptr thrown_;
};

} // namespace tutti::trace::querying
