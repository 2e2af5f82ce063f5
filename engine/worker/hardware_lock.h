// Lets the Tutti processes of a machine, whoever runs them, take turns on one piece of hardware.
#pragma once

#include "core/files.h"

#include <functional>
#include <stop_token>

namespace tutti {

/// It is a lock on a file in /tmp, or in $TUTTI_LOCK_DIR. It goes without one if that file cannot be had, and while the
/// process that holds it is suspended.
class HardwareLock {
public:
    /// `hardware` is DeviceInfo's. `beforeWaiting` is called once if another process has it.
    HardwareLock(const std::string& hardware, const std::stop_token& stop, const std::function<void()>& beforeWaiting);

private:
    FileDescriptor file_;
};

} // namespace tutti
