#include "hardware/ceilings.h"

#include "core/error.h"
#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {

double Ceilings::bandwidthFor(double bytes) const {
    auto from = bandwidths.upper_bound(static_cast<std::uint64_t>(std::clamp(bytes, 0.0, 1e18)));
    if (from != bandwidths.begin()) {
        --from;
    }
    double best = 0;
    for (; from != bandwidths.end(); ++from) {
        best = std::max(best, from->second);
    }
    return best;
}

std::uint64_t Ceilings::cacheBytes() const {
    constexpr double clearlyFaster = 1.2;
    std::uint64_t most = 0;
    for (const auto& [bytes, bandwidth] : bandwidths) {
        if (bandwidth > clearlyFaster * memoryBandwidth()) {
            most = bytes;
        }
    }
    return most;
}

void Ceilings::raiseTo(const Ceilings& other) {
    const auto raise = [](auto& own, const auto& theirs) {
        for (const auto& [key, rate] : theirs) {
            own[key] = std::max(own[key], rate);
        }
    };
    raise(bandwidths, other.bandwidths);
    raise(arithmetic, other.arithmetic);
    raise(tensorCores, other.tensorCores);
    launch = std::min(launch, other.launch);
    disturbed = disturbed && other.disturbed;
}

Json toJson(const Ceilings& ceilings) {
    return {{"memory_gb_per_s", ceilings.memoryBandwidth()},
            {"cache_gb_per_s", ceilings.cacheBandwidth()},
            {"cache_bytes", ceilings.cacheBytes()},
            {"gflop_per_s", ceilings.arithmetic},
            {"tensor_gflop_per_s", ceilings.tensorCores},
            {"launch_ns", ceilings.launch},
            {"disturbed", ceilings.disturbed},
            {"gb_per_s_by_bytes", ceilings.bandwidths}};
}

Ceilings ceilingsFromJson(const Json& json) {
    Ceilings ceilings{json.at("gb_per_s_by_bytes").get<std::map<std::uint64_t, double>>(),
                      json.at("gflop_per_s").get<std::map<std::string, double>>(),
                      json.at("tensor_gflop_per_s").get<std::map<std::string, double>>(),
                      json.at("launch_ns").get<Nanoseconds>(), json.at("disturbed").get<bool>()};
    const auto arePositive = [](const auto& rates) {
        return std::ranges::all_of(rates, [](const auto& entry) { return entry.second > 0; });
    };
    if (ceilings.bandwidths.empty() || !arePositive(ceilings.bandwidths) || !arePositive(ceilings.arithmetic) ||
        !arePositive(ceilings.tensorCores)) {
        throw Error::badInput("a device's ceilings lack a rate");
    }
    return ceilings;
}

std::vector<Fact> factsOf(const Ceilings& ceilings) {
    std::vector<Fact> facts{{"Memory", formatRate(ceilings.memoryBandwidth()) + " GB/s"}};
    if (const std::uint64_t bytes = ceilings.cacheBytes(); bytes > 0) {
        facts.push_back(
            {"Last-level cache", fmt::format("{} GB/s; it helps up to about {:.3g} MB",
                                             formatRate(ceilings.cacheBandwidth()), static_cast<double>(bytes) / 1e6)});
    }
    for (const auto& [type, rate] : ceilings.arithmetic) {
        facts.push_back({"Arithmetic, " + type, formatRate(rate) + (type == "int32" ? " GOP/s" : " GFLOP/s")});
    }
    for (const auto& [type, rate] : ceilings.tensorCores) {
        facts.push_back({"Tensor cores, " + type, formatRate(rate) + (type == "int8" ? " GOP/s" : " GFLOP/s")});
    }
    facts.push_back({"Shortest launch", formatDuration(ceilings.launch)});
    if (ceilings.disturbed) {
        facts.push_back({"Note", "Other programs ran meanwhile, so these may be too low. The next sweep tries again."});
    }
    return facts;
}

std::string formatRate(double rate) {
    if (rate >= 999.95 && rate < 1e15) {
        return withThousands(static_cast<std::size_t>(std::llround(rate)));
    }
    return rate >= 10 ? fmt::format("{:.1f}", rate) : fmt::format("{:.3g}", rate);
}

} // namespace tutti
