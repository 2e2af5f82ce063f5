// Tells a failure that the machine's state caused from one that the variant would have anywhere.
#pragma once

#include "core/error.h"
#include "core/text.h"

#include <algorithm>
#include <array>
#include <cerrno>

namespace tutti {

/// Such a failure is tried again in a fresh process, and is never stored.
inline bool tellsOfPassingFailure(const std::string& log) {
    constexpr std::array signs{
        // Memory that other programs hold, in the words of CUDA, HIP, OpenCL, the C library and the C++ library.
        "out of memory", "outofmemory", "cl_mem_object_allocation_failure", "cl_out_of_host_memory",
        "cannot allocate memory", "std::bad_alloc",
        // A GPU that another program has to itself, and too many processes.
        "busy or unavailable", "resource temporarily unavailable",
        // The kernel's end for a process when memory is short, and a batch system's when a job's time is up.
        "signal 9 (killed)", "killed signal", "signal 15 (terminated)", "terminated signal"};
    const std::string text = lowerCase(log);
    return std::ranges::any_of(signs, [&](const char* sign) { return text.find(sign) != std::string::npos; });
}

/// A build that failed for want of room ends the sweep, so that nothing is recorded against the variant.
inline void refuseFullDisk(const std::string& log) {
    for (const int code : {ENOSPC, EDQUOT}) {
        if (log.find(systemMessage(code)) != std::string::npos) {
            throw Error::failure("the compiler cannot write its files; the disk is full:\n" + log);
        }
    }
}

} // namespace tutti
