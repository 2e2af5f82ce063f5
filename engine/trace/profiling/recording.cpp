// Each spell of executing becomes a slice, the waiting states become counters, and `after` becomes arrows.
#include "trace/profiling/recording.h"

#include "core/lists.h"
#include "trace/building/builder.h"

#include <fmt/format.h>
#include <unordered_map>
#include <unordered_set>

namespace tutti::profiling {
namespace {

using namespace trace;

struct Entry {
    const Record* record;
    const Extra* extra;
};

/// The categories that PyTorch uses, where it has one, since other tools know them.
const char* categoryOf(Operation operation) {
    constexpr const char* categories[] = {"kernel",     "cpu_op",  "compile", "annotation",
                                          "gpu_memcpy", "runtime", "runtime"};
    return static_cast<std::size_t>(operation) < std::size(categories) ? categories[static_cast<int>(operation)] : "";
}

class Assembler {
public:
    explicit Assembler(const Profiler& profiler) : profiler_(profiler), builder_("Tutti", {}) {}

    void take(const Record& record, const Extra* extra) {
        if (std::abs(static_cast<double>(record.time)) > farthestTime) {
            return;
        }
        builder_.reach(record.time);
        const bool ends = (record.state & (Completed | Failed | Killed)) != 0;
        Progress& action = progressOf(record);
        leaveState(action, record);
        action.last = &record;
        if (extra != nullptr) {
            append(action.after, extra->after);
            action.details = builder_.details().merge(action.details, builder_.details().add(extra->details));
            action.extra = extra;
        }
        if (record.state == Executing) {
            action.running = &record;
        } else if (action.running != nullptr || (ends && !action.ran)) {
            endSpell(action, record);
        }
        if (ends) {
            noteMemory(record, action.extra);
            forget(record);
        } else if (record.state != Executing) {
            waiting(record).add(record.time, 1);
        }
    }

    Trace finish() && {
        const auto cut = [this](Progress& action) {
            if (action.running != nullptr) {
                Record end = *action.running;
                end.time = builder_.span().end;
                endSpell(action, end);
            }
        };
        for (auto& [id, action] : named_) {
            cut(action);
        }
        for (auto& [queue, stack] : unnamed_) {
            std::ranges::for_each(stack, cut);
        }
        for (const auto& [awaited, start] : waits_) {
            if (const auto end = ends_.find(awaited); end != ends_.end()) {
                builder_.addLink({end->second, start, builder_.label("after", "dependency")},
                                 {.source = AtBorder::Ending});
            }
        }
        return std::move(builder_).finish();
    }

    /// Only what is waited for is remembered.
    void expect(std::uint64_t action) { awaited_.insert(action); }

private:
    struct Progress {
        const Record* last = nullptr;
        const Record* running = nullptr;
        const Extra* extra = nullptr;
        bool ran = false;
        DetailsId details = 0;
        std::vector<std::uint64_t> after;
        Time waited = 0;
    };

    Progress& progressOf(const Record& record) {
        if (record.action != 0) {
            return named_[record.action];
        }
        std::vector<Progress>& stack = unnamed_[{record.device, record.queue}];
        const bool begins = (record.state & (OnHold | PendingInputs | Schedulable | Executing)) != 0;
        if (stack.empty() || (stack.back().running != nullptr && begins)) {
            stack.emplace_back();
        }
        return stack.back();
    }

    void forget(const Record& record) {
        if (record.action != 0) {
            named_.erase(record.action);
        } else {
            unnamed_[{record.device, record.queue}].pop_back();
        }
    }

    TrackId trackOf(DeviceId device) {
        const auto [entry, isNew] = devices_.try_emplace(device);
        if (isNew) {
            entry->second = builder_.addTrack(Trace::root, profiler_.deviceName(device));
            builder_.setOrder(entry->second, device);
        }
        return entry->second;
    }

    TrackId trackOf(const Record& record) {
        const auto [entry, isNew] = queues_.try_emplace({record.device, record.queue});
        if (isNew) {
            const std::string name = profiler_.queueName(record.device, record.queue);
            entry->second = builder_.addTrack(trackOf(record.device),
                                              name.empty() ? fmt::format("Queue {}", record.queue) : name, true);
            builder_.setOrder(entry->second, record.queue);
        }
        return entry->second;
    }

    TraceBuilder::Series& waiting(const Record& record) {
        return builder_.series(trackOf(record.device), nameOf(static_cast<State>(record.state)));
    }

    void leaveState(Progress& action, const Record& next) {
        if (action.last != nullptr && action.last->state != Executing) {
            waiting(*action.last).add(next.time, -1);
            action.waited += next.time - action.last->time;
        }
    }

    void noteMemory(const Record& record, const Extra* extra) {
        if (record.operation > Operation::Copy && record.state == Completed && extra != nullptr) {
            const auto bytes = static_cast<double>(extra->allocation.bytes);
            builder_.series(trackOf(record.device), "allocated bytes")
                .add(record.time, record.operation == Operation::Free ? -bytes : bytes);
        }
    }

    DetailsId detailsOf(const Progress& action, const Record& end) {
        std::string own =
            end.state != Completed ? fmt::format(R"(,"state":"{}")", nameOf(static_cast<State>(end.state))) : "";
        own += end.user != 0 ? fmt::format(R"(,"user":{})", end.user) : "";
        own += action.waited > 0 ? fmt::format(R"(,"waited":"{}")", formatDuration(action.waited)) : "";
        if (action.extra != nullptr && end.operation == Operation::Copy) {
            const Copy& copy = action.extra->copy;
            own += fmt::format(R"(,"bytes":{},"from":{},"to":{},"kind":"{}")", copy.bytes,
                               jsonString(profiler_.deviceName(copy.source)),
                               jsonString(profiler_.deviceName(copy.destination)), nameOf(copy.kind));
        } else if (action.extra != nullptr && end.operation > Operation::Copy) {
            own += fmt::format(R"(,"bytes":{},"traits":{})", action.extra->allocation.bytes,
                               action.extra->allocation.traits);
        }
        return own.empty()
                   ? action.details
                   : builder_.details().merge(action.details, builder_.details().add(own.replace(0, 1, "{") + "}"));
    }

    /// An action that ends without having run is an instant.
    void endSpell(Progress& action, const Record& end) {
        const Record& start = action.running != nullptr ? *action.running : end;
        const TrackId track = trackOf(start);
        const LabelId label = builder_.label(start.name != nullptr ? start.name : "", categoryOf(start.operation));
        if (action.running != nullptr) {
            builder_.addSlice(builder_.group(track), {start.time, end.time, label, detailsOf(action, end)});
        } else {
            builder_.addInstant(track, end.time, label, detailsOf(action, end));
        }
        for (const std::uint64_t awaited : std::exchange(action.after, {})) {
            waits_.emplace_back(awaited, Link::End{start.time, track});
        }
        if (awaited_.contains(end.action)) {
            ends_[end.action] = {end.time, track};
        }
        action.running = nullptr;
        action.ran = true;
    }

    const Profiler& profiler_;
    TraceBuilder builder_;
    std::map<DeviceId, TrackId> devices_;
    std::map<std::pair<DeviceId, std::uint32_t>, TrackId> queues_;
    std::unordered_map<std::uint64_t, Progress> named_;
    std::map<std::pair<DeviceId, std::uint32_t>, std::vector<Progress>> unnamed_;
    std::unordered_set<std::uint64_t> awaited_;
    std::unordered_map<std::uint64_t, Link::End> ends_;
    std::vector<std::pair<std::uint64_t, Link::End>> waits_;
};

} // namespace

Trace traceOf(const Profiler& profiler, const std::deque<ThreadLog>& logs) {
    Assembler assembler(profiler);
    std::vector<Entry> entries;
    for (const ThreadLog& log : logs) {
        for (const ThreadLog::Block& block : log.blocks) {
            for (const Record& record : std::span(block.records.get(), block.size)) {
                entries.push_back({&record, record.extra == 0 ? nullptr : &log.extras[record.extra - 1]});
            }
        }
        for (const Extra& extra : log.extras) {
            std::ranges::for_each(extra.after, [&](std::uint64_t action) { assembler.expect(action); });
        }
    }
    std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return entry.record->time; });
    for (const Entry& entry : entries) {
        assembler.take(*entry.record, entry.extra);
    }
    return std::move(assembler).finish();
}

} // namespace tutti::profiling
