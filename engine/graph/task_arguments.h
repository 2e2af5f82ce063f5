// What a graph's tasks pass to a kernel, for a compiler that specialises on its arguments.
#pragma once

#include "graph/graph_plan.h"

namespace tutti {

/// A number on which all tasks of the use agree replaces the spec's. Numbers that differ, and buffers that some task
/// gives from an offset, get ArgumentSpec::multipleOf.
void noteWhatTasksPass(KernelSpec& spec, const GraphPlan& plan, std::size_t use);

} // namespace tutti
