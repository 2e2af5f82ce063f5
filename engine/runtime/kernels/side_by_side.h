// Kernels that run at the same time on parts of one device, with pipes between them, as one kernel of a task.
#pragma once

#include "runtime/kernels/kernel_state.h"

namespace tutti::tasks {

runtime::Argument pipeArgument(runtime::Argument::Kind end, const runtime::Pipe& pipe);

/// A kernel step with one more side.
Step joinedWith(const Step& step, const Step& side);

/// Refuses sides that do not each have a part of one device, and pipes that do not have one end in each of two sides.
void checkSides(const Machine& machine, const Step& step);

} // namespace tutti::tasks
