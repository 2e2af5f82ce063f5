// Groups names that differ only by an id, such as "aten::mm, op_id = 7" and "aten::mm, op_id = 9".
#pragma once

#include "trace/trace.h"

namespace tutti::trace {

/// Sets the trace's families, and that of each label. The lanes and the labels' kinds must be final.
void findFamilies(Trace& trace);

} // namespace tutti::trace
