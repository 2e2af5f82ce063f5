// Energy, from NVML for a GPU and from the kernel's RAPL files for a CPU.
//
// These counters move in steps of up to 0.1 s, far longer than most kernels. So the kernel is launched over and over,
// the power is taken between two steps that are a second apart, and a launch is charged that power for its time.
// Between launches the device rests, which would lower the mean, so its power at rest is taken out for that share.
#include "core/error.h"
#include "core/files.h"
#include "device/counters/meter.h"
#include "device/nvml.h"

#include <algorithm>
#include <fstream>
#include <future>
#include <thread>

namespace tutti {
namespace {

using namespace std::chrono_literals;

/// Joules since some time in the past.
using EnergyReading = std::function<double()>;

EnergyReading gpuEnergy(const std::string& hardware) {
    const NvmlDevice device(hardware);
    int (*total)(void*, unsigned long long* millijoules) = nullptr;
    device.library.bind(total, "nvmlDeviceGetTotalEnergyConsumption");
    return [device, total] {
        unsigned long long millijoules = 0;
        device.check(total(device.handle, &millijoules));
        return static_cast<double>(millijoules) / 1e3;
    };
}

double microjoulesIn(const Path& file) {
    std::uint64_t amount = 0;
    if (!(std::ifstream(file) >> amount)) {
        throw Error::failure("cannot read " + file.string() + ", which most systems keep for root");
    }
    return static_cast<double>(amount);
}

/// The sum over the sockets. Each one's counter wraps round.
EnergyReading cpuEnergy() {
    const Path zones = environmentVariable("TUTTI_POWERCAP").value_or("/sys/class/powercap");
    std::map<Path, double> latest;
    std::error_code absent;
    for (const auto& zone : std::filesystem::directory_iterator(zones, absent)) {
        std::string name;
        std::ifstream(zone.path() / "name") >> name;
        if (name.starts_with("package") && zone.path().filename().string().starts_with("intel-rapl:")) {
            latest[zone.path()] = microjoulesIn(zone.path() / "energy_uj");
        }
    }
    if (latest.empty()) {
        throw Error::failure(zones.string() + " shows no RAPL counter, as is usual in a virtual machine");
    }
    return [latest, sum = 0.0]() mutable {
        for (auto& [zone, before] : latest) {
            const double now = microjoulesIn(zone / "energy_uj");
            sum += now - before + (now < before ? microjoulesIn(zone / "max_energy_range_uj") : 0);
            before = now;
        }
        return sum / 1e6;
    };
}

class EnergyMeter : public Meter {
public:
    explicit EnergyMeter(EnergyReading read) : read_(std::move(read)) { read_(); }

    std::vector<double> measure(const Subject& subject) override {
        // A reading takes about a millisecond, in which the launching thread would leave the device idle.
        std::future<double> watts = std::async(std::launch::async, [this] { return power(1s); });
        const Stopwatch all;
        Nanoseconds busy{};
        Nanoseconds launching{};
        double launches = 0;
        do {
            subject.restore();
            const Stopwatch one;
            busy += subject.launch();
            launching += one.elapsed();
            ++launches;
        } while (watts.wait_for(0s) != std::future_status::ready);
        const double resting = subject.restsWhenUntimed
                                   ? std::clamp(toSeconds(launching - busy) / toSeconds(all.elapsed()), 0.0, 0.99)
                                   : 0;
        const double mean = watts.get();
        if (atRest_ <= 0) { // It is taken now, while the clocks are as high as between launches.
            atRest_ = power(500ms);
        }
        const double working = mean + std::max(mean - atRest_, 0.0) * resting / (1 - resting);
        return {working * toSeconds(busy) / launches, working};
    }

private:
    double power(Nanoseconds length) {
        std::this_thread::sleep_for(250ms); // For the clocks and the power to settle.
        const double first = nextStep();
        const Stopwatch between;
        std::this_thread::sleep_for(length);
        const double joules = nextStep() - first;
        return joules > 0 ? joules / toSeconds(between.elapsed()) : throw Error::failure("its counter went backwards");
    }

    double nextStep() {
        const double before = read_();
        for (const Stopwatch waited; waited.elapsed() < 2s; std::this_thread::sleep_for(1ms)) {
            if (const double now = read_(); now != before) {
                return now;
            }
        }
        throw Error::failure("its counter does not advance");
    }

    EnergyReading read_;
    double atRest_ = 0;
};

} // namespace

std::unique_ptr<Meter> openEnergyMeter(const DeviceInfo& device) {
    return std::make_unique<EnergyMeter>(device.hardware == hostHardware ? cpuEnergy() : gpuEnergy(device.hardware));
}

} // namespace tutti
