#include "trace/analysis/straggler.h"

#include "core/lists.h"
#include "trace/analysis/lane_pieces.h"

#include <fmt/format.h>

namespace tutti::trace {
namespace {

class Lateness {
public:
    Lateness(const Trace& trace, const Topology& topology, const Analysis& analysis, std::uint32_t device)
        : trace_(trace), topology_(topology), analysis_(analysis), device_(device) {
        for (std::uint32_t other = 0; other < topology.devices().size(); ++other) {
            if (other != device && topology.devices()[other].communicates) {
                others_.push_back(other);
            }
        }
    }

    Time others() const { return std::ssize(others_); }

    std::string causeOf(Time delay) const {
        const Time computing = excessOf([](const DeviceUse& use) { return use.computing; });
        const Time copying = excessOf([](const DeviceUse& use) { return use.idleFor(IdleCause::Copy).total; });
        const Time starved = excessOf([](const DeviceUse& use) {
            return use.idleFor(IdleCause::Host).total + use.idleFor(IdleCause::Latency).total +
                   use.idleFor(IdleCause::Dependency).total;
        });
        const Time largest = std::max({computing, copying, starved});
        if (largest <= delay / 10) {
            return "It computes and idles about as long as the others, so it is late only now and then, or orders its "
                   "work differently.";
        }
        if (largest == computing) {
            return fmt::format("It computes for {} longer than the others.{}", formatDuration(largest),
                               slowestKernel());
        }
        return fmt::format("Its GPU is idle for {} longer than the others, waiting for {}.", formatDuration(largest),
                           largest == copying ? "copies" : "the host to give it work");
    }

private:
    /// Over the mean of the others.
    template <typename Measure>
    Time excessOf(Measure measure) const {
        double sum = 0;
        for (const std::uint32_t other : others_) {
            sum += static_cast<double>(measure(analysis_.use.devices[other]));
        }
        return measure(analysis_.use.devices[device_]) - static_cast<Time>(sum / static_cast<double>(others()));
    }

    std::string slowestKernel() const {
        std::vector<Time> own(trace_.families.size());
        const std::vector<LaneId> lanes = thoseWhere(topology_.deviceLanes(), [this](LaneId lane) {
            return topology_.deviceOf(trace_.lanes[lane].track) == device_;
        });
        for (const LaneId lane : lanes) {
            for (const Slice& slice : trace_.lanes[lane].touching(analysis_.span)) {
                addTo(own[trace_.labels[slice.label].family], lengthWithin(slice, analysis_.span));
            }
        }
        const auto elsewhere = [&](const NameStatistics& name) { return (name.total - own[name.family]) / others(); };
        const auto excess = [&](const NameStatistics& name) {
            const bool computes = name.kind == Kind::Kernel && !trace_.families[name.family].isCollective;
            return computes ? own[name.family] - elsewhere(name) : 0;
        };
        const NameStatistics& worst = *std::ranges::max_element(analysis_.names, {}, excess);
        if (excess(worst) <= 0) {
            return {};
        }
        return fmt::format(" The largest difference is in {}: {} against {}.", shortName(worst.name),
                           formatDuration(own[worst.family]), formatDuration(elsewhere(worst)));
    }

    const Trace& trace_;
    const Topology& topology_;
    const Analysis& analysis_;
    std::uint32_t device_;
    std::vector<std::uint32_t> others_;
};

} // namespace

std::optional<Straggler> findStraggler(const Trace& trace, const Topology& topology, const Analysis& analysis) {
    const std::vector<DeviceWaits>& waits = analysis.communication.devices;
    const auto blame = [](const DeviceWaits& own) { return std::pair(own.caused > 0, own.lateness); };
    const auto slowest = std::ranges::max_element(waits, {}, blame);
    if (slowest == waits.end() || slowest->caused == 0) {
        return std::nullopt;
    }
    const auto device = static_cast<std::uint32_t>(slowest - waits.begin());
    const Lateness lateness(trace, topology, analysis, device);
    const Time delay = slowest->caused / lateness.others();
    return Straggler{device, delay, lateness.causeOf(delay)};
}

} // namespace tutti::trace
