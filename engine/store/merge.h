// Brings databases from several machines together.
#pragma once

#include "core/error.h"
#include "core/files.h"

namespace tutti {

struct MergeOutcome {
    std::size_t added = 0;    ///< Results that the target lacked.
    std::size_t extended = 0; ///< Results that both had, whose samples were pooled.
    std::size_t known = 0;    ///< Results whose samples the target had already.
    std::vector<Warning> warnings;
};

/// Adds every experiment of the sources to the target, which is created if need be. It all happens in one transaction,
/// and merging the same sources again changes nothing.
MergeOutcome mergeDatabases(const std::vector<Path>& sources, const Path& target);

} // namespace tutti
