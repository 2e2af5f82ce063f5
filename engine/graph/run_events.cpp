#include "graph/run_events.h"

#include "runtime/job.h"
#include "trace/details.h"

#include <unordered_map>

namespace tutti {

PackedRecords PackedRecords::of(std::span<const runtime::Record> records) {
    PackedRecords packed;
    std::unordered_map<std::string_view, std::uint32_t> places;
    const auto placeOf = [&](const std::string& text) {
        const auto [entry, isNew] = places.try_emplace(text, packed.texts.size());
        if (isNew) {
            packed.texts.push_back(text);
        }
        return entry->second;
    };
    packed.records.reserve(records.size());
    for (const runtime::Record& own : records) {
        const std::array texts{placeOf(own.variant), placeOf(own.reason), placeOf(own.error)};
        const std::array times{own.ready, own.taken, own.started, own.ended};
        packed.records.push_back({times, own.bytesMoved, texts, static_cast<std::uint32_t>(own.name.size()), own.state,
                                  static_cast<std::uint32_t>(own.device ? *own.device + 1 : 0)});
        packed.names += own.name;
    }
    return packed;
}

std::vector<runtime::Record> PackedRecords::unpacked() const {
    std::vector<runtime::Record> all;
    all.reserve(records.size());
    std::size_t offset = 0;
    for (const Packed& own : records) {
        all.push_back({.name = names.substr(std::exchange(offset, offset + own.nameLength), own.nameLength),
                       .state = static_cast<profiling::State>(own.state),
                       .device = own.device > 0 ? std::optional<std::size_t>(own.device - 1) : std::nullopt,
                       .variant = texts.at(own.texts[0]),
                       .reason = texts.at(own.texts[1]),
                       .error = texts.at(own.texts[2]),
                       .ready = own.times[0],
                       .taken = own.times[1],
                       .started = own.times[2],
                       .ended = own.times[3],
                       .bytesMoved = own.bytesMoved});
    }
    return all;
}

std::uint32_t RunEvents::placeOf(std::string_view text) {
    if (text.empty()) {
        return 0;
    }
    auto found = places_.find(text);
    if (found == places_.end()) {
        found = places_.emplace(text, texts_.size()).first;
        texts_.emplace_back(text);
    }
    return found->second;
}

void RunEvents::add(const profiling::Event& event, bool endsTask) {
    events_.push_back({.time = event.time,
                       .action = event.action,
                       .awaited = event.after.size(),
                       .user = static_cast<std::uint32_t>(event.user),
                       .queue = event.queue,
                       .name = placeOf(event.name),
                       .details = placeOf(event.details),
                       .launch = 0,
                       .operation = event.operation,
                       .state = static_cast<std::uint8_t>(event.state),
                       .device = static_cast<std::uint8_t>(event.device),
                       .endsTask = endsTask});
    after_.insert(after_.end(), event.after.begin(), event.after.end());
    if (event.what() != profiling::Actions) {
        memoryFacts_.push_back({event.what() == profiling::Copies ? event.copy.bytes : event.allocation.bytes,
                                static_cast<std::uint8_t>(event.copy.source),
                                static_cast<std::uint8_t>(event.copy.destination), event.copy.kind, 0,
                                event.allocation.traits});
    }
}

std::int64_t RunEvents::startAtZero() {
    const std::int64_t start = events_.empty() ? 0 : events_.front().time;
    std::ranges::for_each(events_, [start](Packed& event) { event.time -= start; });
    return start;
}

void RunEvents::describeLaunches(const std::vector<std::string>& texts,
                                 const std::function<std::size_t(std::size_t, profiling::DeviceId)>& choose) {
    const std::size_t first = texts_.size();
    texts_.insert(texts_.end(), texts.begin(), texts.end());
    for (Packed& event : events_) {
        if (event.operation == profiling::Operation::Kernel && event.state == profiling::Executing && event.user != 0) {
            event.launch = static_cast<std::uint32_t>(first + choose(event.user - 1, event.device));
        }
    }
}

void RunEvents::forEach(std::span<const runtime::Record> tasks,
                        const std::function<void(const RunEvent&)>& visit) const {
    auto after = after_.begin();
    auto facts = memoryFacts_.begin();
    RunEvent one;
    for (const Packed& packed : events_) {
        one.event = {.operation = packed.operation,
                     .state = static_cast<profiling::State>(packed.state),
                     .device = packed.device,
                     .queue = packed.queue,
                     .action = packed.action,
                     .user = packed.user,
                     .time = packed.time};
        if (one.event.what() == profiling::Copies) {
            one.event.copy = {facts->source, facts->destination, facts->bytes, facts->copyKind};
        } else if (one.event.what() == profiling::Allocations) {
            one.event.allocation = {facts->bytes, facts->traits};
        }
        facts += one.event.what() != profiling::Actions ? 1 : 0;
        one.name = texts_.at(packed.name);
        one.details = texts_.at(packed.details);
        if (packed.endsTask) {
            const runtime::Record& task = tasks[packed.user - 1];
            one.details = tasks::detailsOfEnd(task.name, task.variant, task.reason, task.error);
        } else if (packed.launch != 0) {
            one.details = R"({"task":)" + trace::jsonString(tasks[packed.user - 1].name);
            for (const std::uint32_t place : {packed.details, packed.launch}) {
                if (const std::string& object = texts_.at(place); object.size() > 2) {
                    one.details.append(",").append(object, 1, object.size() - 2);
                }
            }
            one.details += '}';
        }
        const auto first = std::exchange(after, after + static_cast<std::ptrdiff_t>(packed.awaited));
        one.after.assign(first, after);
        visit(one);
    }
}

} // namespace tutti
