#include "trace/formats/perfetto_clocks.h"

#include "trace/formats/protobuf.h"

#include <algorithm>
#include <deque>

namespace tutti::trace {
namespace {

bool belongsToSequence(std::uint32_t clock) {
    return clock >= 64 && clock < 128;
}

std::uint64_t idOfClock(std::uint32_t clock, std::uint32_t sequence) {
    return belongsToSequence(clock) ? std::uint64_t{sequence} << 32 | clock : clock;
}

std::optional<Time> inNanoseconds(std::uint64_t count, std::uint64_t unitNs) {
    return count <= farthestTime / unitNs ? std::optional(static_cast<Time>(count * unitNs)) : std::nullopt;
}

} // namespace

void PerfettoClocks::addSnapshot(std::string_view snapshot, std::uint32_t sequence) {
    namespace fields = perfetto::snapshot;
    constexpr std::size_t mostClocks = 32; // Each is related to all the others.
    std::map<Id, Time> shown;
    forEachField(snapshot, [&](const ProtoField& field) {
        if (field.number == fields::Primary && field.value != 0 && field.value != primary_ && !rewound_) {
            primaryChangedLate_ = primaryChangedLate_ || usedPrimary_;
            primary_ = field.value;
            routes_.clear();
        } else if (field.number == fields::Clocks && shown.size() < mostClocks) {
            const Id id = idOfClock(fieldOf(field.bytes, fields::Id).value, sequence);
            const Clock& clock = clocks_[id] = {
                std::max<std::uint64_t>(fieldOf(field.bytes, fields::Multiplier).value, 1),
                fieldOf(field.bytes, fields::IsIncremental).value != 0, fieldOf(field.bytes, fields::Timestamp).value};
            if (const std::optional<Time> time = inNanoseconds(clock.last, clock.unitNs)) {
                shown[id] = *time;
            }
        }
    });
    for (const auto& [from, fromTime] : shown) {
        if (clocks_[from].isIncremental) { // It counts from this snapshot, so no earlier one applies.
            readings_.erase(from);
            routes_.erase(from);
        }
        for (const auto& [to, toTime] : shown) {
            if (to == from || clocks_[to].isIncremental || belongsToSequence(static_cast<std::uint32_t>(to))) {
                continue;
            }
            Readings& readings = readings_[from][to];
            const std::pair reading(fromTime, toTime);
            readings.insert(std::ranges::upper_bound(readings, reading), reading);
            if (readings.size() == 1 && belongsToSequence(static_cast<std::uint32_t>(from))) {
                routes_.erase(from);
            } else if (readings.size() == 1) {
                routes_.clear();
            }
        }
        if (clocks_[from].isIncremental && !belongsToSequence(static_cast<std::uint32_t>(from))) {
            routes_.clear(); // Those of other clocks may have led through it.
        }
    }
}

const PerfettoClocks::Route& PerfettoClocks::routeFrom(Id clock) {
    const auto [entry, isNew] = routes_.try_emplace(clock);
    if (!isNew) {
        return entry->second;
    }
    constexpr std::size_t mostTried = 256;
    std::map<Id, std::vector<const Readings*>> reached;
    reached[clock];
    for (std::deque<Id> todo{clock}; !todo.empty() && reached.size() < mostTried; todo.pop_front()) {
        for (const auto& [next, readings] : readings_[todo.front()]) {
            if (const auto [route, isFirst] = reached.try_emplace(next, reached[todo.front()]); isFirst) {
                route->second.push_back(&readings);
                todo.push_back(next);
            }
        }
    }
    if (reached.contains(primary_)) {
        entry->second = reached[primary_];
    }
    return entry->second;
}

std::optional<Time> PerfettoClocks::timeOf(std::uint64_t stamp, std::uint32_t clock, std::uint32_t sequence) {
    if (clock == 0) {
        usedPrimary_ = true;
        return inNanoseconds(stamp, 1);
    }
    const Id id = idOfClock(clock, sequence);
    std::uint64_t unitNs = 1;
    if (const auto known = clocks_.find(id); known != clocks_.end()) {
        unitNs = known->second.unitNs;
        if (known->second.isIncremental) {
            stamp = known->second.last += stamp;
        }
    } else if (belongsToSequence(clock)) {
        return std::nullopt;
    }
    std::optional<Time> time = inNanoseconds(stamp, unitNs);
    const Route& route = routeFrom(id);
    if (!route) {
        unrelated_.insert(id);
        return time;
    }
    usedPrimary_ = true;
    for (const Readings* readings : *route) {
        if (!time) {
            break;
        }
        // Clocks drift apart, so the last snapshot before the stamp is the one that holds.
        const auto after = std::ranges::upper_bound(*readings, *time, {}, &std::pair<Time, Time>::first);
        const auto& [from, to] = after == readings->begin() ? *after : after[-1];
        const Time moved = *time + (to - from);
        time = std::abs(moved) <= farthestTime ? std::optional(moved) : std::nullopt;
    }
    return time;
}

void PerfettoClocks::pass(std::uint64_t stamp, std::uint32_t clock, std::uint32_t sequence) {
    if (const auto known = clocks_.find(idOfClock(clock, sequence)); known != clocks_.end()) {
        known->second.last += stamp;
    }
}

bool PerfettoClocks::learntTooLate() {
    routes_.clear();
    return primaryChangedLate_ || std::ranges::any_of(unrelated_, [this](Id id) { return routeFrom(id).has_value(); });
}

void PerfettoClocks::rewind() {
    std::erase_if(clocks_, [](const auto& entry) { return entry.second.isIncremental; });
    routes_.clear();
    unrelated_.clear();
    usedPrimary_ = primaryChangedLate_ = false;
    rewound_ = true;
}

} // namespace tutti::trace
