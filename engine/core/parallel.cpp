#include "core/parallel.h"

#include "core/process.h"

#include <atomic>
#include <future>

namespace tutti {

void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& step) {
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
    while (helpers.size() + 1 < std::min<std::size_t>(count, usableCores())) {
        helpers.push_back(std::async(std::launch::async, work));
    }
    work();
    for (std::future<void>& helper : helpers) {
        helper.get();
    }
}

} // namespace tutti
