#include "tune/sweep_devices.h"

#include "core/at_once.h"
#include "kernel/remote/ssh_connection.h"
#include "tune/rank_devices.h"
#include "tune/remote_measure_queue.h"

#include <algorithm>

namespace tutti {
namespace {

/// It measures in the order asked, on the thread that asks.
class LocalWorkshop : public Workshop {
public:
    LocalWorkshop(const std::string& id, const SweepOptions& options, Arbiter& arbiter, CompilePool& pool,
                  const RunControl& control)
        : measurer_(id, options.folder, arbiter, control.stopToken(), compilerFor(options), options.profiler),
          pool_(pool), control_(control) {}

    const DeviceInfo& device() const override { return measurer_.device(); }
    const JournalRelay& events() const override { return measurer_.events(); }
    std::size_t lookahead() const override { return pool_.lookahead(); }

    MissingCounters begin(const Assignment& assignment) override {
        return bench_.emplace(assignment, measurer_, pool_, control_).missingCounters();
    }

    void order(Order order) override {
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
    Measurer measurer_;
    CompilePool& pool_;
    const RunControl& control_;
    std::optional<Bench> bench_;
    std::deque<Bench::Job> jobs_;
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

Workshops::Workshops(const SweepOptions& options, RunControl& control,
                     const std::function<void(const Warning&)>& warn) {
    if (options.team != nullptr) {
        all_ = crewsOfTeam(options, control, warn);
        return;
    }
    const std::vector<DeviceId> ids = distinctIds(options.devices);
    std::map<std::string, std::shared_ptr<Site>> sites;
    for (const DeviceId& id : ids) {
        if (!id.host.empty() && !sites.contains(id.host)) {
            sites[id.host] = connectTo(findHost(id.host), warn);
            sites[id.host]->settle(options.folder, Site::Files::Sent, options.compileJobs);
        }
    }
    pool_.emplace(options.compileJobs > 0 ? options.compileJobs : usableCores(), options.folder, kernelCacheFolder(),
                  arbiter_, control, options.profiler);
    all_.resize(ids.size());
    atOnce(ids.size(), ids.size(), control, [&](std::size_t i) {
        if (ids[i].host.empty()) {
            all_[i] = std::make_unique<LocalWorkshop>(ids[i].text(), options, arbiter_, *pool_, control);
            return;
        }
        const Seat seat = openSeat(sites.at(ids[i].host), DeviceId{ids[i].backend, ids[i].index}.text(),
                                   compilerFor(options), control.stopToken());
        all_[i] = std::make_unique<Crew>(seenFromAfar(seat.device, ids[i].host), std::vector{seat}, options.profiler,
                                         control, warn);
    });
}

} // namespace tutti
