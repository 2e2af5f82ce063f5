#include "trace/formats/chrome_launches.h"

#include "core/lists.h"

#include <charconv>
#include <set>
#include <unordered_map>

namespace tutti::trace {
namespace {

std::optional<std::uint64_t> correlationOf(std::string_view details) {
    constexpr std::string_view key = "\"correlation\"";
    const std::size_t found = details.find(key);
    const std::size_t digits =
        found == details.npos ? found : details.find_first_not_of(" \t\r\n:\"", found + key.size());
    std::uint64_t id = 0;
    const bool isNumber =
        digits != details.npos && std::from_chars(details.begin() + digits, details.end(), id).ec == std::errc();
    return isNumber && id != 0 ? std::optional(id) : std::nullopt;
}

/// Calls `take` with each slice whose category is one of those, and its thread.
template <typename Take>
void forEachOf(TraceBuilder& builder, std::initializer_list<std::string_view> categories, Take take) {
    const std::vector<char> wanted =
        listOf<char>(builder.labels(), [&](const Label& label) { return isAnyOf(label.category, categories); });
    for (const TrackId process :
         contains(wanted, 1) ? builder.track(Trace::root).children : std::span<const TrackId>()) {
        for (const TrackId thread : builder.track(process).children) {
            for (const Slice& slice : builder.group(thread).slices) {
                if (wanted[slice.label] != 0) {
                    take(slice, thread);
                }
            }
        }
    }
}

/// With their correlation ids.
std::vector<std::pair<std::uint64_t, Link::End>> workWithoutArrows(TraceBuilder& builder) {
    std::unordered_map<TrackId, std::vector<Time>> arrivals;
    for (const auto& [link, binding] : builder.links()) {
        arrivals[link.to.track].push_back(link.to.time);
    }
    for (auto& [track, times] : arrivals) {
        if (!std::ranges::is_sorted(times)) {
            std::ranges::sort(times);
        }
    }
    std::vector<std::pair<std::uint64_t, Link::End>> found;
    forEachOf(builder, {"kernel", "gpu_memcpy", "gpu_memset", "Kernel", "Memcpy", "Memset"},
              [&](const Slice& work, TrackId stream) {
                  const std::vector<Time>& times = arrivals[stream];
                  const auto next = std::ranges::lower_bound(times, work.start);
                  if (next != times.end() && *next < std::max(work.end, work.start + 1)) {
                      return;
                  }
                  if (const std::optional<std::uint64_t> id = correlationOf(builder.details()[work.details])) {
                      found.emplace_back(*id, Link::End{work.start, stream});
                  }
              });
    return found;
}

} // namespace

void linkByCorrelation(TraceBuilder& builder) {
    const std::vector<std::pair<std::uint64_t, Link::End>> unlinked = workWithoutArrows(builder);
    if (unlinked.empty()) {
        return;
    }
    std::unordered_map<std::uint64_t, std::vector<Link::End>> calls;
    for (const auto& [id, work] : unlinked) {
        calls.try_emplace(id);
    }
    std::set<TrackId> processes;
    forEachOf(builder, {"cuda_runtime", "cuda_driver", "Runtime"}, [&](const Slice& call, TrackId thread) {
        processes.insert(builder.track(thread).parent);
        const std::optional<std::uint64_t> id = correlationOf(builder.details()[call.details]);
        if (const auto wanted = id ? calls.find(*id) : calls.end(); wanted != calls.end()) {
            wanted->second.push_back({call.start, thread});
        }
    });
    if (processes.size() > 1) { // Each numbers its own calls, and a kernel does not say whose it is.
        return;
    }
    for (const auto& [id, work] : unlinked) {
        if (const std::vector<Link::End>& own = calls[id]; !own.empty() && own.front().track == own.back().track) {
            builder.addLink({own.front(), work, builder.label("launch", "launch")}, {});
        }
    }
}

} // namespace tutti::trace
