#include "trace/formats/chrome_launches.h"

#include "core/lists.h"

#include <charconv>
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
    return isNumber ? std::optional(id) : std::nullopt;
}

/// Calls `take` with the correlation id and the start of each slice whose category is one of those.
template <typename Take>
void forEachCorrelated(TraceBuilder& builder, std::initializer_list<std::string_view> categories, Take take) {
    const std::vector<char> wanted =
        listOf<char>(builder.labels(), [&](const Label& label) { return isAnyOf(label.category, categories); });
    for (const TrackId process :
         contains(wanted, 1) ? builder.track(Trace::root).children : std::span<const TrackId>()) {
        for (const TrackId thread : builder.track(process).children) {
            for (const Slice& slice : builder.group(thread).slices) {
                if (const auto id =
                        wanted[slice.label] != 0 ? correlationOf(builder.details()[slice.details]) : std::nullopt) {
                    take(*id, Link::End{slice.start, thread});
                }
            }
        }
    }
}

} // namespace

void linkByCorrelation(TraceBuilder& builder) {
    std::unordered_map<std::uint64_t, Link::End> calls;
    forEachCorrelated(builder, {"cuda_runtime", "cuda_driver", "Runtime"}, [&](std::uint64_t id, Link::End call) {
        if (const auto [entry, isNew] = calls.try_emplace(id, call); !isNew && entry->second.track != call.track) {
            entry->second.track = none;
        }
    });
    if (calls.empty()) {
        return;
    }
    const LabelId label = builder.label("launch", "launch");
    forEachCorrelated(builder, {"kernel", "gpu_memcpy", "gpu_memset", "Kernel", "Memcpy", "Memset"},
                      [&](std::uint64_t id, Link::End work) {
                          if (const auto call = calls.find(id); call != calls.end() && call->second.track != none) {
                              builder.addLink({call->second, work, label}, {});
                          }
                      });
}

} // namespace tutti::trace
