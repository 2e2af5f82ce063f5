#include "device/division.h"

#include "core/error.h"
#include "core/text.h"
#include "device/backends.h"

#include <charconv>
#include <fmt/format.h>
#include <numeric>
#include <sstream>

namespace tutti {

std::int64_t divisionStep(const DeviceInfo& device) {
    return device.isNvidiaGpu() ? 2 : 1;
}

bool isDivisible(const DeviceInfo& device) {
    return capabilitiesOf(device).divisible && device.limits.computeUnits >= 2 * divisionStep(device);
}

std::vector<std::int64_t> unitsGranted(const DeviceInfo& device, std::vector<std::int64_t> counts) {
    const std::int64_t step = divisionStep(device);
    for (std::int64_t& count : counts) {
        count = (count + step - 1) / step * step;
    }
    if (std::reduce(counts.begin(), counts.end()) > device.limits.computeUnits) {
        throw Error::badInput(fmt::format("{} has {}, too few for parts of {}{}", device.id,
                                          counted(device.limits.computeUnits, "compute unit"), fmt::join(counts, " + "),
                                          step > 1 ? fmt::format(" (it grants them in steps of {})", step) : ""));
    }
    return counts;
}

std::string describeParts(const DeviceInfo& device) {
    const Capabilities can = capabilitiesOf(device);
    return fmt::format("Partitions are {}. {}", can.partsName,
                       can.callsHostFunctions ? "Adaptive ones hand cores over between workgroups."
                                              : "They change only between launches, so adaptive ones cannot run here.");
}

std::optional<DivisionRequest> DivisionRequest::parse(const std::string& text) {
    const std::size_t slash = text.find('/');
    if (slash == std::string::npos) {
        return std::nullopt;
    }
    const DeviceId id = DeviceId::parse(trimmed(text.substr(0, slash)));
    if (!id.host.empty()) {
        throw Error::badInput(fmt::format("{} is on another machine, and cannot be divided from here", id.text()));
    }
    DivisionRequest request{id.text()};
    std::istringstream parts(text.substr(slash + 1) + "+");
    for (std::string part; std::getline(parts, part, '+');) {
        part = trimmed(part);
        int count = 0;
        const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), count);
        if (error != std::errc() || end != part.data() + part.size() || count < 1 || id.part) {
            throw Error::badInput(fmt::format(
                "'{}' does not divide a device: give each part's compute units, as in {}:0/16+32", text, id.backend));
        }
        request.counts.push_back(count);
    }
    return request;
}

std::vector<DeviceInfo> partsOf(const DeviceInfo& device, const std::vector<std::int64_t>& counts) {
    std::vector<DeviceInfo> parts(counts.size(), device);
    const std::vector<std::int64_t> granted = unitsGranted(device, counts);
    for (std::size_t part = 0; part < parts.size(); ++part) {
        parts[part].id += fmt::format(".{}", part);
        parts[part].limits.computeUnits = granted[part];
        parts[part].division = granted;
    }
    return parts;
}

std::vector<DeviceInfo> queuesOf(const DeviceInfo& device, const std::vector<std::int64_t>& priorities) {
    std::vector<DeviceInfo> queues(priorities.size(), device);
    for (std::size_t queue = 0; queue < queues.size(); ++queue) {
        queues[queue].id += fmt::format(".{}", queue);
        std::ranges::transform(priorities, std::back_inserter(queues[queue].division), std::negate());
    }
    return queues;
}

} // namespace tutti
