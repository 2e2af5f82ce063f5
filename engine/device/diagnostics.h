// Finds the places that a compiler's log complains of.
#pragma once

#include "core/error.h"
#include "core/files.h"

#include <vector>

namespace tutti {

/// The errors, in the forms of GCC, Clang, PoCL and NVRTC, that lie in files which exist. Names are relative to
/// `folder`.
std::vector<Error> errorsInLog(const std::string& log, const Path& folder);

} // namespace tutti
