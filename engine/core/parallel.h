// A loop whose steps are shared among the cores.
#pragma once

#include <cstddef>
#include <functional>

namespace tutti {

/// Runs `step` for 0 to count - 1. After a step throws, no more begin, and its exception is thrown here.
void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& step);

} // namespace tutti
