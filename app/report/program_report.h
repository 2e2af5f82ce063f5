// The part of a captured project's report that is about its program. It has none of the program's data.
#pragma once

#include "core/files.h"
#include "report/html.h"

namespace tutti {

/// It adds nothing unless the project in that file was captured.
void addProgramStory(Html& html, const Path& project);

} // namespace tutti
