#include "core/parallel.h"

#include <atomic>
#include <future>

namespace tutti {

void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& step, std::size_t threads) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        try {
            for (std::size_t i = next++; i < count; i = next++) {
                step(i);
            }
        } catch (...) {
            next = count;
            throw;
        }
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min(count, threads)) {
        helpers.push_back(std::async(std::launch::async, work));
    }
    work();
    for (std::future<void>& helper : helpers) {
        helper.get();
    }
}

void forEachInParallel(std::size_t count, std::size_t threads, RunControl& control,
                       const std::function<void(std::size_t)>& step) {
    std::atomic<bool> stopped = false; // It is thrown last, so that it cannot hide the error that caused it.
    const auto guarded = [&](std::size_t i) {
        try {
            step(i);
        } catch (const Stopped&) {
            stopped = true;
        } catch (...) {
            control.stop();
            throw;
        }
    };
    forEachInParallel(count, guarded, threads);
    if (stopped) {
        throw Stopped();
    }
}

} // namespace tutti
