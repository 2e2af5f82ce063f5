// Loads, calls and times launchers on one CUDA or HIP device.
//
// A launcher may use any stream, and may wait for the device, so events cannot time it. A log of the device's activity
// gives the span of its work instead. Meanwhile a gate kernel holds the device, so that the launcher can run ahead.
#pragma once

#include "device/gpu/activity_log.h"
#include "device/gpu/gpu_driver.h"

namespace tutti::gpu {

/// Told the grid, the block and the dynamic shared bytes of each <<<...>>> before it is launched. It may throw.
using LaunchWatcher = void(void* watcher, const unsigned long* sizes);
/// What a launcher's library exports under Binary::entries. Both return the text of the runtime's error, or null.
using LauncherEntry = const char*(void** arguments, LaunchWatcher* watch, void* watcher);
using SymbolsEntry = const char*(void** values);

class LauncherHost {
public:
    LauncherHost(const Driver& driver, int ordinal);

    std::unique_ptr<Launcher> load(const Binary& binary);

private:
    class Loaded;

    /// Null if the device cannot be watched. The first call finds out.
    ActivityLog* log();
    /// Keeps every stream waiting for as long as the host needs to submit that many launches.
    void closeGate(std::size_t launches);
    void waitUntilIdle() const { driver_.check(driver_.waitForDevice(), "run what the launcher launched"); }

    const Driver& driver_;
    int ordinal_;
    DeviceInfo device_;
    std::optional<ActivityLog*> log_;
    std::string whyUnwatched_;
    Owned gateModule_{nullptr, driver_.unloadModule};
    Owned gateOpened_{nullptr, driver_.destroyEvent};
    Handle gate_ = nullptr;
};

} // namespace tutti::gpu
