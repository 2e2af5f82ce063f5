#include "store/summary.h"

#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numeric>
#include <sstream>

namespace tutti {
namespace {

std::optional<double> perNanosecond(double amount, Nanoseconds time) {
    return amount > 0 && time.count() > 0 ? std::optional(amount / static_cast<double>(time.count())) : std::nullopt;
}

} // namespace

void StatusCounts::add(const StatusCounts& other) {
    std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
}

std::size_t StatusCounts::total() const {
    return std::reduce(counts_.begin(), counts_.end());
}

std::string StatusCounts::describe() const {
    std::vector<std::string> parts{withThousands((*this)[Status::Ok]) + " ok"};
    for (const Status status : std::span(allStatuses).subspan(1)) {
        if ((*this)[status] > 0) {
            parts.push_back(counted((*this)[status], labelOf(status)));
        }
    }
    return join(parts, ", ");
}

Summary Summary::of(const Experiment& experiment, std::span<const Result> results) {
    Summary summary{.experiment = experiment};
    for (const Result& result : results) {
        summary.counts.add(result.status);
        if (!summary.baseline && result.configuration == experiment.defaultConfiguration) {
            summary.baseline = result;
        }
    }
    for (const std::size_t best : bestByGoal(experiment, results, 1)) {
        summary.best = results[best];
    }
    return summary;
}

std::optional<double> Summary::speedUp() const {
    if (!best || !baseline || !baseline->ok()) {
        return std::nullopt;
    }
    return toSeconds(baseline->timing.median) / toSeconds(best->timing.median);
}

std::string Summary::comparison() const {
    if (!baseline) {
        return experiment.defaultConfiguration ? "the default has not been measured" : "no default to compare with";
    }
    if (!baseline->ok()) {
        return fmt::format("the default failed ({})", labelOf(baseline->status));
    }
    if (!best || baseline->id == best->id) {
        return best ? "the default is the best" : "no winner to compare";
    }
    return fmt::format("{:.2f}× {} than the default ({})", std::max(*speedUp(), 1 / *speedUp()),
                       *speedUp() >= 1 ? "faster" : "slower", formatDuration(baseline->timing.median));
}

std::vector<Figure> Summary::figures() const {
    const std::string none = "–";
    std::vector<Figure> all{{experiment.search.goal.isPlain() ? "Best time" : "Winner's time", none,
                             counts[Status::Ok] == 0 ? "no working configuration" : "none meets the goal"}};
    if (best) {
        all[0].value = formatDuration(best->timing.median);
        all[0].note = fmt::format("{} over {}", formatSpread(best->timing), counted(best->timing.samples, "sample"));
        const auto compute = gigaflops(experiment, best->timing.median);
        const auto traffic = gigabytesPerSecond(experiment, best->timing.median);
        if (compute || traffic) {
            all.push_back({"Throughput", compute ? formatRate(*compute) + " GFLOP/s" : formatRate(*traffic) + " GB/s",
                           compute && traffic ? formatRate(*traffic) + " GB/s" : toText(experiment.size)});
        }
    }
    const std::string& column = experiment.search.goal.objectives.front().column;
    if (const auto reached = best && column != timeColumn ? numberOf(experiment, *best, column) : std::nullopt) {
        const auto before = baseline ? numberOf(experiment, *baseline, column) : std::nullopt;
        all.insert(all.begin(),
                   {"Best " + column, fmt::format("{:.4g}", *reached),
                    before ? fmt::format("the default's is {:.4g}", *before) : "no default to compare with"});
    }
    const auto factor = speedUp();
    all.push_back({"Speed-up", factor ? fmt::format("{:.2f}×", *factor) : none,
                   factor ? "over the default's " + formatDuration(baseline->timing.median) : comparison()});
    all.push_back({"Configurations",
                   fmt::format("{} of {}", withThousands(counts.total()), experiment.search.spaceSize.describe()),
                   counts.failed() == 0 ? "none failed" : withThousands(counts.failed()) + " failed"});
    return all;
}

std::optional<double> numberOf(const Experiment& experiment, const Result& result, const std::string& column) {
    const std::optional<Value> value = valueOf(experiment, result, column);
    return value ? toNumber(*value) : std::nullopt;
}

std::optional<double> gigaflops(const Experiment& experiment, Nanoseconds time) {
    return perNanosecond(experiment.flops, time);
}

std::optional<double> gigabytesPerSecond(const Experiment& experiment, Nanoseconds time) {
    return perNanosecond(experiment.bytes, time);
}

std::string formatRate(double rate) {
    if (rate >= 999.95 && rate < 1e15) {
        return withThousands(static_cast<std::size_t>(std::llround(rate)));
    }
    return rate >= 10 ? fmt::format("{:.1f}", rate) : fmt::format("{:.3g}", rate);
}

std::string describeThroughput(const Experiment& experiment, Nanoseconds time) {
    std::vector<std::string> parts;
    if (const auto rate = gigaflops(experiment, time)) {
        parts.push_back(formatRate(*rate) + " GFLOP/s");
    }
    if (const auto rate = gigabytesPerSecond(experiment, time)) {
        parts.push_back(formatRate(*rate) + " GB/s");
    }
    return join(parts, ", ");
}

std::string describeResources(const Result& result) {
    const KernelResources& used = result.resources;
    std::vector<std::string> parts;
    if (used.registers) {
        parts.push_back(counted(*used.registers, "register"));
    }
    if (used.spillBytes) {
        parts.push_back(*used.spillBytes == 0 ? "no spills" : counted(*used.spillBytes, "byte") + " spilled");
    }
    if (used.sharedBytes) {
        parts.push_back(counted(*used.sharedBytes, "byte") + " of shared memory");
    }
    if (result.occupancy) {
        parts.push_back(fmt::format("{:.0f}% occupancy", 100 * *result.occupancy));
    }
    return join(parts, ", ");
}

std::string describeMetrics(const Result& result) {
    std::vector<std::string> parts;
    for (const auto& [name, value] : result.metrics) {
        parts.push_back(fmt::format("{} {:.4g}", name, value));
    }
    return join(parts, ", ");
}

std::string describeClocks(const FullResult& result) {
    const ClockRecord& clocks = result.clocks;
    if (!clocks.coreMegahertz) {
        return {};
    }
    const std::string text =
        fmt::format("core {} MHz, memory {} MHz", *clocks.coreMegahertz, clocks.memoryMegahertz.value_or(0));
    return clocks.throttledSamples.empty()
               ? text
               : fmt::format("{}, throttled in {} of {}", text, clocks.throttledSamples.size(),
                             counted(result.samples.size(), "sample"));
}

std::vector<Fact> variantFacts(const FullResult& result, bool verified) {
    const std::string time =
        fmt::format("{} {} (median of {}), {}", formatDuration(result.timing.median), formatSpread(result.timing),
                    counted(result.timing.samples, "sample"), verified ? "verified" : "unverified");
    std::vector<Fact> facts{{"Status", labelOf(result.status)},    {"Time", result.timing.samples > 0 ? time : ""},
                            {"Function", result.variant.function}, {"Built with", shellLine(result.variant.flags)},
                            {"Launch", result.variant.launch},     {"Uses", describeResources(result)},
                            {"Metrics", describeMetrics(result)},  {"Clocks", describeClocks(result)}};
    std::erase_if(facts, [](const Fact& fact) { return fact.value.empty(); });
    return facts;
}

std::string formatSpread(const Timing& timing) {
    return fmt::format("±{:.1f}%", 100 * timing.spread());
}

std::string headlineOf(const std::string& log) {
    // Tutti puts its own verdict first. A compiler's log may open with context, and then its first error is wanted.
    std::istringstream lines(log);
    std::string first;
    for (std::string line; std::getline(lines, line) && (first.empty() || !line.empty());) {
        if (line.find("error") != std::string::npos || line.find("undefined reference") != std::string::npos) {
            return trimmed(line);
        }
        if (first.empty()) {
            first = trimmed(line);
        }
    }
    return first;
}

} // namespace tutti
