#include "tune/discovery.h"

#include "core/error.h"
#include "device/backends.h"
#include "device/division.h"
#include "tune/measurer.h"

#include <algorithm>
#include <future>

namespace tutti {

Discovery discoverDevices(const std::stop_token& stop) {
    std::vector<std::future<Json>> answers;
    for (const BackendKind& kind : backendKinds()) {
        answers.push_back(std::async(std::launch::async, [&kind, stop] {
            return Worker("/", stop).ask({{"do", "list"}, {"backend", kind.name}}, std::chrono::minutes(1));
        }));
    }
    Discovery found;
    for (std::size_t i = 0; i < answers.size(); ++i) {
        try {
            std::ranges::transform(answers[i].get(), std::back_inserter(found.devices), deviceInfoFromJson);
        } catch (const Error& error) {
            found.missing.push_back({backendKinds()[i].name, error.what()});
        } catch (const WorkerLost& lost) {
            found.missing.push_back({backendKinds()[i].name, "its driver " + lost.cause + " " + lost.output});
        }
    }
    std::ranges::stable_sort(found.devices, {}, [](const DeviceInfo& device) {
        return device.type == DeviceType::Gpu ? 0 : device.type == DeviceType::Accelerator ? 1 : 2;
    });
    return found;
}

DeviceInfo findDevice(const std::string& id, const std::stop_token& stop) {
    Arbiter arbiter;
    return Measurer(id, "/", arbiter, stop).device();
}

std::vector<DeviceInfo> discoverParts(const std::string& text) {
    const auto request = DivisionRequest::parse(text.find('/') == text.npos ? text + "/" : text);
    const DeviceInfo device = findDevice(request->device);
    try {
        return partsOf(device, Worker("/", {}).ask({{"do", "divide"},
                                                    {"device", toJson(device)},
                                                    {"counts", unitsGranted(device, request->counts)}}));
    } catch (const WorkerLost& lost) {
        throw Error::failure("the driver " + lost.cause + " " + lost.output);
    }
}

} // namespace tutti
