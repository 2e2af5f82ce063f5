// Formats that people bring and Tutti does not read, with the way from each to one that it does.
#pragma once

#include "core/file_start.h"

namespace tutti {

/// Such as "it is a report of Nsight Systems. Convert it with …", if the file is in one of them.
std::optional<std::string> describeForeignFormat(const FileStart& start);

} // namespace tutti
