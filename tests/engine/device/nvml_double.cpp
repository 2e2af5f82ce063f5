// A GPU that draws a steady 250 W, and whose counter moves in steps of 50 ms. PCI address "old" has no counter.
#include <atomic>
#include <chrono>
#include <string_view>

namespace {
std::atomic<unsigned long long> burnt = 0;
}

// NOLINTBEGIN(readability-identifier-naming): these are NVML's names.
extern "C" {

/// What a launch uses beyond that.
void burn(unsigned long long millijoules) {
    burnt += millijoules;
}

int nvmlInit_v2() {
    return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** device) {
    static int modern = 0;
    *device = std::string_view(address) == "old" ? nullptr : &modern;
    return std::string_view(address).size() <= sizeof "00000000:00:00.0" ? 0 : 2;
}

int nvmlDeviceGetTotalEnergyConsumption(void* device, unsigned long long* millijoules) {
    *millijoules =
        burnt + 250ULL * 50 * (std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(50));
    return device != nullptr ? 0 : 3;
}

const char* nvmlErrorString(int /*code*/) {
    return "Not Supported";
}
}
// NOLINTEND(readability-identifier-naming)
