#include "kernel/discovery.h"

#include "core/error.h"
#include "device/division.h"
#include "kernel/measure/measuring_worker.h"

#include <algorithm>
#include <future>

namespace tutti {

Json toJson(const Discovery& found) {
    Json json{{"devices", Json::array()}, {"missing", Json::array()}};
    std::ranges::for_each(found.devices, [&](const DeviceInfo& device) { json["devices"].push_back(toJson(device)); });
    for (const auto& [backend, reason] : found.missing) {
        json["missing"].push_back(Json::array({backend, reason}));
    }
    return json;
}

Discovery discoveryFromJson(const Json& json) {
    Discovery found;
    std::ranges::transform(json.at("devices"), std::back_inserter(found.devices), deviceInfoFromJson);
    for (const Json& missing : json.at("missing")) {
        found.missing.push_back({missing.at(0), missing.at(1)});
    }
    return found;
}

Discovery discoverDevices(const std::stop_token& stop, const std::vector<std::string>& backends, CompilerIs compiler) {
    std::vector<std::future<Json>> answers;
    for (const BackendKind& kind : backendKinds()) {
        answers.push_back(std::async(std::launch::async, [&kind, &backends, stop, compiler] {
            if (!backends.empty() && std::ranges::count(backends, kind.name) == 0) {
                return Json::array();
            }
            return Worker("/", stop).ask({{"do", "list"}, {"backend", kind.name}, {"compiler", compiler}},
                                         std::chrono::minutes(1));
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
    return MeasuringWorker(id, "/", arbiter, stop).device();
}

DeviceInfo withCompiler(DeviceInfo device) try {
    device.compiler = Worker("/", {}).ask({{"do", "compiler"}, {"device", toJson(device)}}).at("compiler");
    return device;
} catch (const WorkerLost& lost) {
    throw Error::failure("the compiler " + lost.cause + " " + lost.output);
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
