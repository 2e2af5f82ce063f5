// Tells a build that failed for want of room from one that failed through the variant's fault.
#pragma once

#include "core/error.h"

#include <cerrno>

namespace tutti {

/// Ends the sweep, so that nothing is recorded against the variant.
inline void refuseFullDisk(const std::string& log) {
    for (const int code : {ENOSPC, EDQUOT}) {
        if (log.find(systemMessage(code)) != std::string::npos) {
            throw Error::failure("the compiler cannot write its files; the disk is full:\n" + log);
        }
    }
}

} // namespace tutti
