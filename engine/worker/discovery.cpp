#include "worker/discovery.h"

#include "core/lists.h"
#include "device/division.h"
#include "worker/worker.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

namespace tutti {
namespace {

struct ListDevices {
    using Reply = std::vector<DeviceInfo>;
    std::string backend;
    CompilerIs compiler = CompilerIs::Needed;

    TUTTI_FIELDS(backend, compiler)
};

struct DescribeDevice {
    using Reply = DeviceInfo;
    std::string id;
    CompilerIs compiler = CompilerIs::Needed;

    TUTTI_FIELDS(id, compiler)
};

struct DescribeCompiler {
    using Reply = std::string;
    DeviceInfo device;

    TUTTI_FIELDS(device)
};

struct DivideDevice {
    using Reply = std::vector<std::int64_t>; ///< The units that were granted.
    DeviceInfo device;
    std::vector<std::int64_t> counts;

    TUTTI_FIELDS(device, counts)
};

} // namespace

void addDiscoveryService(Services& services) {
    services.on<ListDevices>([](const ListDevices& request) { return listDevices(request.backend, request.compiler); });
    services.on<DescribeDevice>(
        [](const DescribeDevice& request) { return describeDevice(request.id, request.compiler); });
    services.on<DescribeCompiler>([](const DescribeCompiler& request) {
        return findBackend(request.device.backend).instance().compilerOf(request.device);
    });
    services.on<DivideDevice>([](const DivideDevice& request) {
        const std::unique_ptr<Device> device = openDevice(request.device);
        return std::vector(device->divide(request.counts)->granted);
    });
}

Discovery discoverDevices(const std::stop_token& stop, const std::vector<std::string>& backends, CompilerIs compiler) {
    std::vector<std::future<ListDevices::Reply>> answers;
    for (const BackendKind& kind : backendKinds()) {
        answers.push_back(std::async(std::launch::async, [&kind, &backends, stop, compiler] {
            if (!backends.empty() && !contains(backends, kind.name)) {
                return ListDevices::Reply();
            }
            return Worker("/", stop).ask(ListDevices{kind.name, compiler}, std::chrono::minutes(1));
        }));
    }
    Discovery found;
    for (std::size_t i = 0; i < answers.size(); ++i) {
        try {
            append(found.devices, answers[i].get());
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

DeviceInfo findDevice(Worker& worker, const std::string& id, CompilerIs compiler) try {
    return worker.ask(DescribeDevice{id, compiler});
} catch (const WorkerLost& lost) {
    throw Error::failure(fmt::format("the driver of {} {}\n{}", id, lost.cause, lost.output));
}

DeviceInfo findDevice(const std::string& id, const std::stop_token& stop) {
    Worker worker("/", stop);
    return findDevice(worker, id, CompilerIs::Needed);
}

DeviceInfo withCompiler(DeviceInfo device) try {
    device.compiler = Worker("/", {}).ask(DescribeCompiler{device});
    return device;
} catch (const WorkerLost& lost) {
    throw Error::failure("the compiler " + lost.cause + " " + lost.output);
}

std::vector<DeviceInfo> discoverParts(const std::string& text) {
    const auto request = DivisionRequest::parse(text.find('/') == text.npos ? text + "/" : text);
    const DeviceInfo device = findDevice(request->device);
    try {
        return partsOf(device, Worker("/", {}).ask(DivideDevice{device, unitsGranted(device, request->counts)}));
    } catch (const WorkerLost& lost) {
        throw Error::failure("the driver " + lost.cause + " " + lost.output);
    }
}

} // namespace tutti
