// Lets a project's Python function give the buffers their contents.
#pragma once

#include "kernel/plan/task.h"

namespace tutti {

/// The function is passed the arguments as `specs` fills them. Returns, by place, the inputs that it has changed.
std::map<std::size_t, Bytes> inputsFromPython(const TuningTask& task, const std::vector<ArgumentSpec>& specs,
                                              const std::stop_token& stop);

} // namespace tutti
