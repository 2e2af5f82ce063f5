#include "tune/sweep_devices.h"

#include "core/at_once.h"
#include "kernel/remote/ssh_connection.h"
#include "tune/rank_devices.h"
#include "tune/remote_measure_queue.h"

#include <algorithm>

namespace tutti {
namespace {

/// It measures in the order asked, on the thread that asks.
class LocalQueueAdapter : public MeasureQueue {
public:
    LocalQueueAdapter(const std::string& id, const SweepOptions& options, Arbiter& arbiter, Builder& pool,
                      const RunControl& control)
        : worker_(id, options.folder, arbiter, control.stopToken(), compilerFor(options), options.profiler),
          pool_(pool), control_(control) {}

    const DeviceInfo& device() const override { return worker_.device(); }
    const JournalRelay& events() const override { return worker_.events(); }
    std::size_t lookahead() const override { return pool_.lookahead(); }

    MissingCounters begin(const MeasureSetup& assignment) override {
        return bench_.emplace(assignment, worker_, pool_, control_).missingCounters();
    }

    void order(MeasureRequest order) override {
        const bool first = order.probe;
        jobs_.insert(first ? jobs_.begin() : jobs_.end(), bench_->start(std::move(order)));
    }

    Done next() override {
        Done done{jobs_.front().order.ticket, bench_->measure(jobs_.front())};
        jobs_.pop_front();
        return done;
    }

    std::vector<Done> abandon() override {
        pool_.abandon(device().id);
        jobs_.clear();
        return {};
    }

private:
    MeasuringWorker worker_;
    Builder& pool_;
    const RunControl& control_;
    std::optional<LocalMeasureQueue> bench_;
    std::deque<LocalMeasureQueue::Job> jobs_;
};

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
    std::map<std::string, std::shared_ptr<AgentConnection>> connections;
    for (const DeviceId& id : ids) {
        if (!id.host.empty() && !connections.contains(id.host)) {
            connections[id.host] = connectTo(findHost(id.host), warn);
            connections[id.host]->settle(options.folder, AgentConnection::Files::Sent, options.compileJobs);
        }
    }
    pool_.emplace(options.compileJobs > 0 ? options.compileJobs : usableCores(), options.folder, kernelCacheFolder(),
                  arbiter_, control, options.profiler);
    all_.resize(ids.size());
    atOnce(ids.size(), ids.size(), control, [&](std::size_t i) {
        if (ids[i].host.empty()) {
            all_[i] = std::make_unique<LocalQueueAdapter>(ids[i].text(), options, arbiter_, *pool_, control);
            return;
        }
        const AgentDevice seat =
            openAgentDevice(connections.at(ids[i].host), DeviceId{ids[i].backend, ids[i].index}.text(),
                            compilerFor(options), control.stopToken());
        all_[i] = std::make_unique<RemoteMeasureQueue>(seenFromAfar(seat.device, ids[i].host), std::vector{seat},
                                                       options.profiler, control, warn);
    });
}

} // namespace tutti
