#include "trace/formats/chrome_pairs.h"

#include <charconv>
#include <set>

namespace tutti::trace {
namespace {

/// Calls `take` for each set of items that share a key, in their own order.
template <typename Item, typename Key, typename Take>
void forEachGroup(std::span<Item> items, Key key, Take take) {
    if (!std::ranges::is_sorted(items, {}, key)) {
        std::ranges::stable_sort(items, {}, key);
    }
    for (std::size_t first = 0, last = 0; first < items.size(); first = last) {
        while (last < items.size() && items[last].*key == items[first].*key) {
            ++last;
        }
        take(items.subspan(first, last - first));
    }
}

/// Likewise, but only if that leaves no end without any beginning. Otherwise they stay together.
template <typename End, typename Key, typename Take>
void splitIfSound(std::span<End> ends, Key key, Take take) {
    std::set<std::uint32_t> begun;
    for (const End& end : ends) {
        if (end.begins) {
            begun.insert(end.*key);
        }
    }
    if (std::ranges::all_of(ends, [&](const End& end) { return begun.contains(end.*key); })) {
        forEachGroup(ends, key, take);
    } else {
        take(ends);
    }
}

} // namespace

std::uint32_t ChromePairs::keyOf(std::initializer_list<std::string_view> parts) {
    key_.clear();
    for (const std::string_view part : parts) {
        key_.append(part).push_back('\0');
    }
    return keys_.get(key_, [this] { return keys_.size(); });
}

void ChromePairs::addAsync(const ChromeEvent& event, bool begins, TrackId track, LabelId label, std::uint32_t place) {
    async_.push_back({keyOf({event.category, event.scope, event.id}), builder_.track(track).parent, label, track,
                      *event.time, builder_.details().add(event.arguments), place, begins});
}

void ChromePairs::addFlow(const ChromeEvent& event, char phase, TrackId track) {
    // There may be millions, so the key is a hash: it needs no table, and 64 bits make a clash most unlikely. An id
    // that is a number stands for itself, which leaves the steps nearly sorted.
    const std::hash<std::string_view> hash;
    std::uint64_t key = 0;
    const auto [end, error] = std::from_chars(event.id.begin(), event.id.end(), key);
    if (error != std::errc() || end != event.id.end()) {
        key = hash(event.id);
    }
    key += event.phase == phase ? 31 * hash(event.category) : 0; // An id on a slice is the same in every category.
    flows_.push_back({key, *event.time, track, builder_.label(event.name, event.category), phase,
                      event.phase == 'f' && !event.bindsToEnclosing});
}

void ChromePairs::pairAsync(std::span<AsyncEnd> ends) {
    StateLog log;
    for (std::size_t i = 0; i < ends.size(); ++i) {
        if (ends[i].begins) {
            log.push(ends[i].time, i, ends[i].details);
        } else {
            log.pop(ends[i].time, ends[i].place, ends[i].details);
        }
    }
    for (Slice slice : builder_.pair(std::move(log))) {
        const AsyncEnd& beginning = ends[slice.label];
        slice.label = beginning.label;
        builder_.addSlice(builder_.group(beginning.track, asyncGroup), slice);
    }
}

void ChromePairs::joinFlow(std::span<FlowStep> steps) {
    // A device's clock can be behind the host's, so a sole start comes first whatever its time.
    const bool oneStart = std::ranges::count(steps, 's', &FlowStep::phase) == 1;
    const auto order = [oneStart](const FlowStep& step) {
        return std::pair(!oneStart || step.phase != 's', step.time);
    };
    if (steps.size() == 2 && order(steps[1]) < order(steps[0])) {
        std::swap(steps[0], steps[1]);
    } else if (steps.size() > 2) {
        std::ranges::stable_sort(steps, {}, order);
    }
    const FlowStep* last = nullptr;
    for (const FlowStep& step : steps) {
        if (last != nullptr && step.phase != 's') {
            builder_.addLink({{last->time, last->track}, {step.time, step.track}, last->label},
                             {.toNextSlice = step.toNextSlice});
        }
        if (step.phase != 'f') { // The launch of a CUDA graph has an end for each of its kernels.
            last = &step;
        }
    }
}

void ChromePairs::finish() {
    // Ids are global, but merged traces repeat them in each process. An end need not repeat its name.
    forEachGroup(std::span(async_), &AsyncEnd::key, [this](auto ofId) {
        splitIfSound(ofId, &AsyncEnd::process, [this](auto ofProcess) {
            splitIfSound(ofProcess, &AsyncEnd::label, [this](auto ends) { pairAsync(ends); });
        });
    });
    forEachGroup(std::span(flows_), &FlowStep::key, [this](auto steps) { joinFlow(steps); });
    // The builder needs the memory next. Assigning {} or clearing would keep it.
    async_ = std::vector<AsyncEnd>();
    flows_ = std::vector<FlowStep>();
}

} // namespace tutti::trace
