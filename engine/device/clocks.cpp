#include "device/clocks.h"

#include "core/error.h"
#include "device/hardware_names.h"
#include "device/nvml.h"

#include <fstream>

namespace tutti {
namespace {

// From nvml.h.
constexpr int coreClock = 1;
constexpr int memoryClock = 2;
/// The power cap, and the slow-downs for heat and for power. Being idle, or held at a clock on purpose, is none.
constexpr unsigned long long powerCapReason = 0x04;
constexpr unsigned long long slowDownReasons = 0x08 | 0x20 | 0x40 | 0x80;

std::int64_t megahertzIn(const Path& file) {
    std::int64_t hertz = 0;
    std::ifstream(file) >> hertz;
    return hertz / 1'000'000;
}

} // namespace

ClockMonitor::ClockMonitor(const std::string& hardware, const Path& pciFolder) {
    if (hardware == hostHardware) {
        return;
    }
    std::error_code absent;
    for (const auto& entry :
         std::filesystem::directory_iterator(pciFolder / pciAddressIn(hardware) / "hwmon", absent)) {
        if (exists(entry.path() / "freq1_input", absent)) {
            sensors_ = entry.path();
        }
    }
    if (!sensors_.empty()) {
        return;
    }
    try {
        const NvmlDevice device(hardware);
        device.library.bind(clock_, "nvmlDeviceGetClockInfo");
        device.library.bind(reasons_, "nvmlDeviceGetCurrentClocksThrottleReasons");
        device_ = device.handle;
    } catch (const Error&) {
        device_ = nullptr;
    }
}

std::optional<Clocks> ClockMonitor::read() const {
    if (!sensors_.empty()) {
        return Clocks{megahertzIn(sensors_ / "freq1_input"), megahertzIn(sensors_ / "freq2_input")};
    }
    unsigned core = 0;
    unsigned memory = 0;
    unsigned long long reasons = 0;
    if (device_ == nullptr || clock_(device_, coreClock, &core) != 0) {
        return std::nullopt;
    }
    clock_(device_, memoryClock, &memory);
    reasons_(device_, &reasons);
    return Clocks{core, memory, (reasons & (powerCapReason | slowDownReasons)) != 0, (reasons & slowDownReasons) != 0};
}

} // namespace tutti
