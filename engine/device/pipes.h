// The host's side of a pipe between kernels. kernels/pipe.inc is the kernels' side.
#pragma once

#include "device/device.h"

namespace tutti {

struct PipeSpec {
    static constexpr std::size_t maxPacketBytes = 4096;
    static constexpr std::size_t maxCapacity = std::size_t{1} << 28;

    std::string name;
    std::size_t packetBytes = 0;
    std::size_t capacity = 0;
    /// About how long a kernel waits at a pipe in which nothing moves, before it gives up.
    Nanoseconds patience{};
    /// The kernels' names.
    std::string writer;
    std::string reader;
};

/// A ring of packets in a device's memory. It begins empty.
class DevicePipe {
public:
    DevicePipe(Device& device, const DeviceInfo& info, PipeSpec spec);

    BufferRange range() const { return {buffer_.get(), 0, bytes_}; }
    /// While no kernel uses it. At a closed pipe, every read and write fails at once.
    void reset(bool closed = false);

    /// After their kernels have ended. Throws if one gave up, with who waited for whom, or used the wrong type.
    static void check(std::span<const DevicePipe> pipes);

private:
    Queue* queue_;
    PipeSpec spec_;
    std::uint32_t ticks_;
    std::size_t bytes_;
    std::unique_ptr<Buffer> buffer_;
};

/// "to read from 'p', which 'k' writes".
std::string describeWait(const std::string& pipe, bool toWrite, const std::string& otherEnd);

} // namespace tutti
