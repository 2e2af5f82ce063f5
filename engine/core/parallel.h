// A loop whose steps are shared among threads.
#pragma once

#include "core/process.h"
#include "core/run_control.h"

#include <functional>

namespace tutti {

/// Runs `step` for 0 to count - 1, on this thread and others, `threads` in all at most. After a step throws, no more
/// begin, and its exception is thrown here once the others have ended.
void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& step,
                       std::size_t threads = usableCores());

/// Threads for steps that wait for other machines: enough to hide a network's delay, and few enough for what they send
/// to fit in memory.
constexpr std::size_t mostConversations = 64;

/// The same, for steps that heed `control`. An error in one stops the others through it.
void forEachInParallel(std::size_t count, std::size_t threads, RunControl& control,
                       const std::function<void(std::size_t)>& step);

} // namespace tutti
