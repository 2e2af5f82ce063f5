// Files that begin with a hash of their content, since they are saved without a sync and a power cut can damage them.
#pragma once

#include "core/files.h"

#include <optional>

namespace tutti {

/// A file that is damaged, or cannot be read, gives nothing.
std::optional<std::string> readCheckedFile(const Path& file);
/// Only its owner may read it. Its folder is made if need be.
void writeCheckedFile(const Path& file, std::string_view content);

} // namespace tutti
