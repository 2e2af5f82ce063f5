#include "device/counters/meter.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/capabilities.h"

#include <algorithm>

namespace tutti {
namespace {

/// Such as dram__bytes_read.sum.
bool isCuptiMetric(const std::string& name) {
    return name.find("__") != name.npos && name.find('.') != name.npos && name.find("::") == name.npos;
}

} // namespace

std::optional<std::string> counterNamedBy(const std::string& name) {
    std::string spelling = lowerCase(name);
    if (spelling == energyCounter || spelling == energyColumn || spelling == powerColumn) {
        return energyCounter;
    }
    if (spelling.starts_with("papi_")) {
        std::ranges::transform(spelling, spelling.begin(), [](unsigned char letter) { return std::toupper(letter); });
        return spelling;
    }
    return isCuptiMetric(name) || name.find("::") != name.npos ? std::optional(name) : std::nullopt;
}

std::vector<std::string> partsOfCounter(const std::string& counter) {
    return isCuptiMetric(counter) ? wordsOf(replaced(counter, ",", " ")) : std::vector{counter};
}

std::vector<std::string> columnsOfCounter(const std::string& counter) {
    if (counter == energyCounter) {
        return {energyColumn, powerColumn};
    }
    return listOf(partsOfCounter(counter), [](const std::string& part) {
        std::string column = replaced(part, "::", ":");
        std::ranges::replace_if(
            column, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
        return column;
    });
}

std::unique_ptr<Meter> openMeter(const DeviceInfo& device, const std::string& counter) {
    if (counter == energyCounter) {
        return openEnergyMeter(device);
    }
    if (!isCuptiMetric(counter)) {
        return device.hardware == hostHardware ? openPapiMeter(counter)
                                               : throw Error::failure("PAPI's events are counted only on CPUs");
    }
    if (!capabilitiesOf(device).hasCupti) {
        throw Error::failure("CUPTI's metrics are counted only for CUDA and HIP on NVIDIA's GPUs");
    }
    return openCuptiMeter(partsOfCounter(counter));
}

} // namespace tutti
