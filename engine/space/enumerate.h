// Lists the valid configurations of a space, by running its loops.
#pragma once

#include "space/space.h"

#include <stop_token>

namespace tutti {

struct Enumeration {
    std::uint64_t valid = 0;
    /// The conditions that removed anything, in the order applied.
    std::vector<std::string> activeConditions;
    std::vector<Warning> warnings;

    std::string whyEmpty() const;
};

/// Calls `visit`, if there is one, with each valid configuration. Nothing is kept in memory.
Enumeration enumerate(const Space& space, const std::function<void(const Configuration&)>& visit = {},
                      const std::stop_token& stop = {});

} // namespace tutti
