#include "core/fork_watch.h"

#include <atomic>
#include <pthread.h>

namespace tutti {
namespace {

/// How many forks lie between the program that was started and this process.
std::atomic<unsigned>& forkDepth() {
    static std::atomic<unsigned> depth = 0;
    return depth;
}

} // namespace

ForkWatch::ForkWatch() : forks_(forkDepth()) {
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forkDepth(); });
}

bool ForkWatch::inChild() const {
    return forkDepth().load(std::memory_order_relaxed) != forks_;
}

} // namespace tutti
