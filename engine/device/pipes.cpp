#include "device/pipes.h"

#include "core/error.h"
#include "core/text.h"
#include "device/capabilities.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

// These follow kernels/pipe.inc.
constexpr std::size_t pipeHeadWords = 96;
constexpr std::size_t troubleWord = 3;
enum Trouble : std::uint32_t { ReaderWaited = 1, WriterWaited = 2, Broken = 4, WrongType = 8 };

} // namespace

DevicePipe::DevicePipe(Device& device, const DeviceInfo& info, PipeSpec spec)
    : queue_(&device.queue()), spec_(std::move(spec)),
      ticks_(static_cast<std::uint32_t>(
          std::clamp(toMilliseconds(spec_.patience) * capabilitiesOf(info).pipeTicksPerMillisecond, 2.0, 2e9))),
      bytes_(4 * (pipeHeadWords + spec_.capacity * (1 + (spec_.packetBytes + 3) / 4))) {
    if (spec_.capacity < 1 || spec_.capacity > PipeSpec::maxCapacity || spec_.packetBytes < 1 ||
        spec_.packetBytes > PipeSpec::maxPacketBytes) {
        throw Error::badInput(fmt::format("pipe '{}' must hold from 1 to {} packets, of 1 to {} bytes", spec_.name,
                                          withThousands(PipeSpec::maxCapacity), PipeSpec::maxPacketBytes));
    }
    buffer_ = device.allocate(bytes_);
    reset();
}

void DevicePipe::reset(bool closed) {
    std::array<std::uint32_t, 4> head{static_cast<std::uint32_t>(spec_.capacity),
                                      static_cast<std::uint32_t>(spec_.packetBytes), ticks_, closed ? Broken : 0U};
    queue_->fill(range(), std::byte{0});
    queue_->write(range().part(0, sizeof head), reinterpret_cast<const std::byte*>(head.data())).wait();
}

void DevicePipe::check(std::span<const DevicePipe> pipes) {
    std::vector<std::string> waits;
    bool broken = false;
    for (const DevicePipe& pipe : pipes) {
        const PipeSpec& spec = pipe.spec_;
        std::uint32_t trouble = 0;
        pipe.queue_->read(pipe.range().part(4 * troubleWord, sizeof trouble), reinterpret_cast<std::byte*>(&trouble))
            .wait();
        if ((trouble & WrongType) != 0) {
            throw Error::badInput(fmt::format("pipe '{}' has packets of {}, but '{}' or '{}' declares another type",
                                              spec.name, counted(spec.packetBytes, "byte"), spec.writer, spec.reader));
        }
        broken = broken || (trouble & Broken) != 0;
        if ((trouble & ReaderWaited) != 0) {
            waits.push_back(fmt::format("'{}' waits {}", spec.reader, describeWait(spec.name, false, spec.writer)));
        }
        if ((trouble & WriterWaited) != 0) {
            waits.push_back(fmt::format("'{}' waits {}", spec.writer, describeWait(spec.name, true, spec.reader)));
        }
    }
    if (broken) {
        throw Error::failure("deadlock: " + join(waits, "; "));
    }
}

std::string describeWait(const std::string& pipe, bool toWrite, const std::string& otherEnd) {
    return toWrite ? fmt::format("for room in '{}', which '{}' reads", pipe, otherEnd)
                   : fmt::format("to read from '{}', which '{}' writes", pipe, otherEnd);
}

} // namespace tutti
