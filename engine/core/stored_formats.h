// What the readers of Tutti's own files share: a bound on nesting, and the refusal of a later version's file.
#pragma once

#include "core/error.h"
#include "core/json.h"

namespace tutti {

/// For small files that a person may edit, so comments are allowed. Copying a value recurses, hence the limit.
Json parseShallowJson(const std::string& text, const std::string& file);

/// Refuses a number above `newest`. Call it before anything else is judged, since a later format may differ in any way.
void refuseNewerFormat(const std::string& format, const Json& version, std::int64_t newest, const Location& where);

} // namespace tutti
