// Where a space comes from, be it a LANAI file, a project or a T1 file, and what it needs from outside.
#pragma once

#include "project/project.h"

namespace tutti {

struct SpaceSource {
    Path file;
    std::optional<SpaceOutline> outline;
    std::optional<std::string> text; ///< In place of what the file holds.
    NamedValues size;

    static SpaceSource of(const Project& project, const Implementation& implementation, const NamedValues& size);

    /// `device` is called only if the space uses one of its limits.
    Space open(const std::function<DeviceInfo()>& device, const std::vector<Setting>& settings) const;
};

} // namespace tutti
