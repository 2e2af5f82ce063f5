#include "tune/sweep_devices.h"

#include "core/parallel.h"
#include "kernel/measure/local_measure_queue.h"
#include "kernel/remote/remote_measure_queue.h"
#include "tune/rank_devices.h"
#include "worker/remote/ssh_connection.h"

#include <algorithm>

namespace tutti {
namespace {

std::vector<DeviceId> distinctIds(const std::vector<std::string>& devices) {
    std::vector<DeviceId> ids;
    for (const std::string& device : devices) {
        const DeviceId id = DeviceId::parse(device);
        if (std::ranges::count(ids, id.text(), &DeviceId::text) == 0) {
            ids.push_back(id);
        }
    }
    return ids;
}

} // namespace

SweepDevices::SweepDevices(const SweepOptions& options, RunControl& control,
                           const std::function<void(const Warning&)>& warn) {
    if (options.mpiJob != nullptr) {
        all_ = queuesOfMpiJob(options, control, warn);
        return;
    }
    const std::vector<DeviceId> ids = distinctIds(options.devices);
    std::map<std::string, std::shared_ptr<RemoteWorkspace>> hosts;
    for (const DeviceId& id : ids) {
        if (!id.host.empty() && !hosts.contains(id.host)) {
            hosts[id.host] = std::make_shared<RemoteWorkspace>(connectTo(findHost(id.host), warn), options.folder,
                                                               RemoteWorkspace::Files::Sent, options.compileJobs);
        }
    }
    builder_.emplace(options.compileJobs > 0 ? options.compileJobs : usableCores(), options.folder, arbiter_, control,
                     options.profiler);
    all_.resize(ids.size());
    forEachInParallel(ids.size(), ids.size(), control, [&](std::size_t i) {
        if (ids[i].host.empty()) {
            all_[i] = std::make_unique<LocalMeasureQueue>(ids[i].text(), *builder_, compilerFor(options));
            return;
        }
        const AgentDevice opened = openAgentDevice(hosts.at(ids[i].host), DeviceId{ids[i].backend, ids[i].index}.text(),
                                                   compilerFor(options), control.stopToken());
        all_[i] = std::make_unique<RemoteMeasureQueue>(seenFromAfar(opened.device, ids[i].host), std::vector{opened},
                                                       options.profiler, control, warn);
    });
}

} // namespace tutti
