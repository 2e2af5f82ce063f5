// Watches a GPU's work on all streams, whoever submits it.
#pragma once

#include "device/launcher.h"

namespace tutti::gpu {

/// A kernel, a copy or a fill.
struct Activity {
    Nanoseconds start{};
    Nanoseconds end{};
    std::optional<SeenKernel> kernel; ///< Its name is mangled.
};

/// The call that did this work, of which there is some. Its time runs from the first start to the last end.
LauncherCall callOf(std::vector<Activity> work);

class ActivityLog {
public:
    virtual ~ActivityLog() = default;

    virtual void begin() = 0;
    /// The work since begin(), in any order. The device is idle.
    virtual std::vector<Activity> end() = 0;
};

} // namespace tutti::gpu
