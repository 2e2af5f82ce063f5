// Tutti's own kernels in a scenario's worker: the probes with which it calibrates, and stand-ins for kernels that name
// no code.
#pragma once

#include "device/device.h"
#include "partition/model/scenario.h"

#include <map>

namespace tutti {

enum class Probe {
    Copy,  ///< Reads and writes as fast as it can.
    Read,  ///< Keeps more loads in flight than the copy, and so presses other kernels harder.
    Empty, ///< One workgroup that does nothing.
};

/// It compiles and allocates when it is first asked for a kernel. The calls that it gives may be used on any thread.
class OwnKernels {
public:
    OwnKernels(Device& device, DeviceInfo info) : device_(device), info_(std::move(info)) {}

    /// What a launch of the copy reads and writes on that device.
    static std::size_t copiedBytes(const DeviceInfo& device);

    /// Only a GPU has the copy and the read.
    KernelCall probe(Probe probe, Device& part);
    /// It has the kernel's grid, workgroups and local memory, and does as much arithmetic as makes it take the
    /// kernel's time alone on the whole device. That amount is found by trial, so the device must be idle.
    KernelCall standIn(const partition::Gpu& gpu, const partition::Kernel& kernel, Device& part);
    /// Before the parts go. The calls that were given for them end here.
    void leaveParts();

private:
    Module& moduleOn(Device& part);
    KernelCall arithmetic(const partition::Kernel& kernel, std::int64_t rounds, Device& part);
    std::int64_t roundsFor(const partition::Kernel& kernel, Time wanted);
    std::int64_t knownRoundsFor(const partition::Kernel& kernel, Time wanted);

    Device& device_;
    DeviceInfo info_;
    std::optional<Binary> code_;
    std::map<const Device*, std::unique_ptr<Module>> modules_;
    std::unique_ptr<Buffer> sink_;
    std::unique_ptr<Buffer> streamed_;
    /// By workgroups, their size, their local memory and the time.
    std::map<std::array<std::int64_t, 4>, std::int64_t> rounds_;
};

} // namespace tutti
