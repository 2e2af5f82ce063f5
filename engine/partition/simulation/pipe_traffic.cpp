#include "partition/simulation/pipe_traffic.h"

#include "device/pipes.h"

namespace tutti::partition {

PipeTraffic::PipeTraffic(const Scenario& scenario, History* history)
    : scenario_(scenario), history_(history), routes_(scenario.kernels.size()), channels_(scenario.pipes.size()) {
    const auto stepsOf = [&](std::size_t kernel) {
        return scenario.kernels[kernel].workgroups * scenario.kernels[kernel].steps;
    };
    for (std::size_t pipe = 0; pipe < channels_.size(); ++pipe) {
        routes_[scenario.pipes[pipe].to].push_back({pipe, false});
        channels_[pipe].readers.steps = stepsOf(scenario.pipes[pipe].to);
    }
    for (std::vector<Stop>& route : routes_) {
        route.emplace_back();
    }
    for (std::size_t pipe = 0; pipe < channels_.size(); ++pipe) {
        routes_[scenario.pipes[pipe].from].push_back({pipe, true});
        channels_[pipe].writers.steps = stepsOf(scenario.pipes[pipe].from);
    }
}

void PipeTraffic::enter(std::size_t kernel, std::size_t unit, Time now) {
    if (spare_.empty()) {
        spare_.push_back(static_cast<std::uint32_t>(travellers_.size()));
        travellers_.emplace_back();
    }
    travellers_[spare_.back()] = {kernel, unit, now};
    moving_.push_back(spare_.back());
    spare_.pop_back();
}

std::optional<PipeTraffic::Departure> PipeTraffic::flow(Time now) {
    while (!moving_.empty()) {
        const std::uint32_t number = moving_.front();
        moving_.pop_front();
        Traveller& traveller = travellers_[number];
        const std::vector<Stop>& route = routes_[traveller.kernel];
        if (traveller.stop == route.size()) {
            traveller.stop = 0;
            if (++traveller.step == scenario_.kernels[traveller.kernel].steps) {
                spare_.push_back(number);
                return Departure{number, true};
            }
        }
        const Stop stop = route[traveller.stop++];
        if (stop.pipe == nobody) {
            return Departure{number, false};
        }
        End& end = stop.writes ? channels_[stop.pipe].writers : channels_[stop.pipe].readers;
        end.carried += scenario_.pipes[stop.pipe].packets;
        traveller.packets = end.carried / end.steps;
        end.carried %= end.steps;
        traveller.since = now;
        if (traveller.packets == 0) {
            moving_.push_back(number);
        } else {
            end.waiting.push_back(number);
            exchange(stop.pipe, now);
        }
    }
    return std::nullopt;
}

// A level that lasts no time does not count.
void PipeTraffic::account(Channel& channel, Time now) {
    if (now > channel.changed) {
        channel.area += static_cast<double>(channel.fill) * static_cast<double>(now - channel.changed);
        channel.highest = std::max(channel.highest, channel.fill);
        channel.changed = now;
    }
}

void PipeTraffic::exchange(std::size_t pipe, Time now) {
    Channel& channel = channels_[pipe];
    account(channel, now);
    const auto wanted = [&](const End& end) { return end.waiting.empty() ? 0 : travellers_[end.waiting[0]].packets; };
    const auto move = [&](End& end, std::int64_t packets) {
        if (packets == 0) {
            return;
        }
        travellers_[end.waiting[0]].packets -= packets;
        if (wanted(end) == 0) {
            end.stalled += now - travellers_[end.waiting[0]].since;
            moving_.push_back(end.waiting[0]);
            end.waiting.pop_front();
        }
    };
    // While both ends wait, packets stream through however small the pipe is.
    for (std::int64_t moved = 1; moved > 0;) {
        const std::int64_t read = std::min(wanted(channel.readers), channel.fill + wanted(channel.writers));
        const std::int64_t written =
            std::min(wanted(channel.writers), scenario_.pipes[pipe].capacity - channel.fill + read);
        channel.fill += written - read;
        move(channel.writers, written);
        move(channel.readers, read);
        moved = read + written;
    }
    if (history_ != nullptr) {
        history_->noteFill(pipe, now, channel.fill);
    }
}

std::vector<std::string> PipeTraffic::waitsOf(std::size_t kernel) const {
    std::vector<std::string> waits;
    for (const Stop& stop : routes_[kernel]) {
        if (stop.pipe != nobody &&
            !(stop.writes ? channels_[stop.pipe].writers : channels_[stop.pipe].readers).waiting.empty()) {
            const Pipe& pipe = scenario_.pipes[stop.pipe];
            waits.push_back(
                describeWait(pipe.name, stop.writes, scenario_.kernels[stop.writes ? pipe.to : pipe.from].name));
        }
    }
    return waits;
}

std::vector<PipeOutcome> PipeTraffic::outcomes(Time end) {
    std::vector<PipeOutcome> all;
    for (Channel& channel : channels_) {
        account(channel, end);
        all.push_back({channel.writers.stalled, channel.readers.stalled, std::max(channel.highest, channel.fill),
                       channel.area / static_cast<double>(std::max<Time>(end, 1))});
    }
    return all;
}

} // namespace tutti::partition
