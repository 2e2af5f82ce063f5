// Counts what a launch uses: a processor's events, a GPU's metrics, or energy.
#pragma once

#include "core/duration.h"
#include "device/device_info.h"

#include <functional>
#include <map>
#include <memory>

namespace tutti {

constexpr const char* energyCounter = "energy";
constexpr const char* energyColumn = "energy_j";
constexpr const char* powerColumn = "power_w";

/// The counter that a goal's column asks for, or the usual spelling of a counter's name. Nothing for a name that could
/// be a parameter's or a metric's.
std::optional<std::string> counterNamedBy(const std::string& name);
/// CUPTI's metrics may stand between commas as one counter, and then share their passes.
std::vector<std::string> partsOfCounter(const std::string& counter);
/// Where results keep it. Each is a name that formulas can use.
std::vector<std::string> columnsOfCounter(const std::string& counter);

class Meter {
public:
    struct Subject {
        std::function<void()> restore; ///< Comes before each launch, and is not counted.
        std::function<Nanoseconds()> launch;
        /// Whether the device is idle for the part of a launch that its time leaves out. A program works in it.
        bool restsWhenUntimed = true;
    };

    virtual ~Meter() = default;
    /// For one launch, in the order of the counter's columns. It launches as often as it needs.
    virtual std::vector<double> measure(const Subject& subject) = 0;
};

/// The device must be open on this thread. Throws an Error that says why the machine does not offer the counter.
std::unique_ptr<Meter> openMeter(const DeviceInfo& device, const std::string& counter);

std::unique_ptr<Meter> openEnergyMeter(const DeviceInfo& device);
std::unique_ptr<Meter> openPapiMeter(const std::string& event);
std::unique_ptr<Meter> openCuptiMeter(const std::vector<std::string>& metrics);

} // namespace tutti
