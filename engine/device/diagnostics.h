// Finds the places that a compiler's log complains of.
#pragma once

#include "core/error.h"
#include "core/files.h"

#include <vector>

namespace tutti {

/// The errors, in the forms of GCC, Clang, PoCL and NVRTC, that lie in files which exist. Names are relative to
/// `folder`.
std::vector<Error> errorsInLog(const std::string& log, const Path& folder);

/// If the log tells of a header that was not found, a sentence that names it and says how to supply it. Else nothing.
std::string adviceOnMissingHeader(const std::string& log);

/// The name of that header, as it was included, or nothing.
std::string missingHeaderIn(const std::string& log);

} // namespace tutti
