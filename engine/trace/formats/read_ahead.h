// Fills batches on a thread of its own, while the caller uses up earlier ones.
#pragma once

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace tutti::trace {

/// `fill` returns false when there is nothing more. An exception from either function ends both.
template <typename Batch, typename Fill, typename Use>
void readAhead(Fill fill, Use use) {
    std::array<Batch, 4> batches;
    std::mutex mutex;
    std::condition_variable_any changed;
    std::size_t filled = 0;
    std::size_t used = 0;
    bool ended = false;
    std::exception_ptr failure;
    const auto await = [&](const std::stop_token& stop, auto condition) {
        std::unique_lock lock(mutex);
        return changed.wait(lock, stop, condition) && !stop.stop_requested();
    };
    const auto announce = [&](auto change) {
        const std::scoped_lock lock(mutex);
        change();
        changed.notify_all();
    };

    const std::jthread filling([&](const std::stop_token& abandoned) {
        try {
            while (await(abandoned, [&] { return filled - used < batches.size(); }) &&
                   fill(batches[filled % batches.size()])) {
                announce([&] { ++filled; });
            }
        } catch (...) {
            failure = std::current_exception();
        }
        announce([&] { ended = true; });
    });
    for (bool more = true; await({}, [&] { return (more = used < filled) || ended; }) && more;) {
        use(batches[used % batches.size()]);
        announce([&] { ++used; });
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace tutti::trace
