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

/// "core 1980 MHz, memory 2619 MHz, throttled in 2 of 7 samples", or nothing.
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

std::string describeSuspicion(const ShareOfLimit& limit) {
    return fmt::format("The winner's time is suspect: it would be {}. A sweep verifies and times such a winner again "
                       "with fresh buffers, and measures the device again. {}",
                       limit.brief(),
                       limit.workFrom == WorkSource::Buffers
                           ? R"(If the kernel touches only a part of its buffers, give the project "bytes".)"
                           : R"(Check that "flops" and "bytes" are not too high, and that the kernel does all its )"
                             "work before it returns.");
}

/// The stored text has no block if the compiler chose that.
std::string describeLaunch(const VariantRecord& variant) {
    const bool lacksBlock = !variant.block.empty() && variant.launch.find(", block ") == std::string::npos;
    return variant.launch + (lacksBlock ? fmt::format(", block {}", variant.block.front()) : "");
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
        summary.outsideSpace += result.passedOver == PassedOver::OutsideSpace ? 1 : 0;
        summary.unchecked += result.passedOver == PassedOver::Unchecked ? 1 : 0;
        summary.disturbed += result.canWin() && result.disturbed ? 1 : 0;
        if (!summary.defaultResult && result.configuration == experiment.defaultConfiguration) {
            summary.defaultResult = result;
        }
    }
    for (const std::size_t best : bestByGoal(experiment, results, 1)) {
        summary.best = results[best];
        summary.ties = std::ranges::count_if(results, [&](const Result& other) {
            return other.finalist && other.canWin() && &other != &results[best] && experiment.search.goal.isPlain() &&
                   SpeedUp::of(other.repeatedTime(), results[best].repeatedTime(), experiment.timerStep()).isTie();
        });
    }
    return summary;
}

std::optional<SpeedUp> Summary::speedUp() const {
    if (!best || !defaultResult || !defaultResult->ok()) {
        return std::nullopt;
    }
    return defaultResult->id == best->id
               ? SpeedUp()
               : SpeedUp::of(defaultResult->repeatedTime(), best->repeatedTime(), experiment.timerStep());
}

std::string Summary::comparison() const {
    if (!defaultResult) {
        return experiment.defaultConfiguration ? "the default has not been measured" : "no default to compare with";
    }
    if (!defaultResult->ok()) {
        return fmt::format("the default failed ({})", labelOf(defaultResult->status));
    }
    if (!best || defaultResult->id == best->id) {
        return best ? "the default is the best" : "no winner to compare";
    }
    return fmt::format("{}, which takes {}", speedUp()->describe("the default"),
                       formatDuration(defaultResult->timing.median));
}

std::optional<SpeedUp> Summary::shareOfBaseline() const {
    const std::optional<Baseline>& baseline = experiment.baseline;
    return best && baseline ? baseline->shareFor(best->repeatedTime(), experiment.timerStep()) : std::nullopt;
}

std::optional<ShareOfLimit> Summary::shareOfLimit() const {
    return best ? ShareOfLimit::of(experiment, *best) : std::nullopt;
}

std::optional<SpeedUp> Summary::change() const {
    return best && experiment.earlier
               ? std::optional(experiment.earlier->changeTo(best->repeatedTime(), experiment.timerStep()))
               : std::nullopt;
}

std::vector<std::string> Summary::notes() const {
    std::vector<std::string> all = verification().notes;
    if (!best && counts[Status::WrongResult] > 0 && verification().against == Against::Kept) {
        all.emplace_back(
            "No variant gives the kept outputs. If the inputs or the right answer were meant to change, keep "
            "the outputs again.");
    }
    if (const std::optional<ShareOfLimit> limit = shareOfLimit(); limit && limit->suspect) {
        all.push_back(describeSuspicion(*limit));
    }
    if (!best && experiment.earlier && counts.total() > 0) {
        all.push_back(fmt::format("There is no winner now, but {} had one, which took {}.", experiment.earlier->title(),
                                  formatDuration(experiment.earlier->time)));
    }
    if (best && best->disturbed) {
        all.emplace_back("Other work disturbed the winner's samples, so its time is an estimate. Tune again when the "
                         "machine is quiet, and it is measured again.");
    } else if (disturbed > 0) {
        all.push_back(
            fmt::format("Other work disturbed {}, which the next sweep measures again.", counted(disturbed, "result")));
    }
    if (const std::optional<Baseline>& baseline = experiment.baseline; baseline && !baseline->failure.empty()) {
        all.push_back(fmt::format("The baseline, {}, failed: {}", baseline->name, baseline->failure));
    } else if (baseline && !baseline->note.empty()) {
        all.push_back(fmt::format("About the baseline, {}: {}", baseline->name, baseline->note));
    }
    if (ties > 0) {
        all.push_back(fmt::format("The winner is in a tie with {}.", counted(ties, "other finalist")));
    }
    if (outsideSpace > 0) {
        all.push_back(
            fmt::format("The space no longer has {}, which cannot win.", counted(outsideSpace, "stored result")));
    }
    if (unchecked > 0) {
        all.push_back(fmt::format("{} from release 0.1.0 cannot win before a sweep measures them again.",
                                  counted(unchecked, "result")));
    }
    return all;
}

std::vector<Figure> Summary::figures() const {
    const std::string none = "–";
    std::vector<Figure> all{{experiment.search.goal.isPlain() ? "Best time" : "Winner's time", none,
                             counts[Status::Ok] == 0 ? "no working configuration" : "none meets the goal"}};
    if (best) {
        all[0].value = formatDuration(best->timing.median);
        all[0].note = fmt::format("{} over {}", formatSpread(best->timing), counted(best->timing.samples, "sample"));
        if (const std::optional<bool> cold = experiment.coldCaches()) {
            all[0].label += *cold ? ", cold caches" : ", warm caches";
            if (best->otherCacheTime) {
                all[0].note = fmt::format("{}; {} {}", formatSpread(best->timing),
                                          formatDuration(*best->otherCacheTime), *cold ? "warm" : "cold");
            }
        }
        const auto compute = gigaflops(experiment, best->timing.median);
        const auto traffic = gigabytesPerSecond(experiment, best->timing.median);
        if (compute || traffic) {
            all.push_back({"Throughput", compute ? formatRate(*compute) + " GFLOP/s" : formatRate(*traffic) + " GB/s",
                           compute && traffic ? formatRate(*traffic) + " GB/s" : toText(experiment.size)});
        }
    }
    const std::string& column = experiment.search.goal.objectives.front().column;
    if (const auto reached = best && column != timeColumn ? numberOf(experiment, *best, column) : std::nullopt) {
        const auto before = defaultResult ? numberOf(experiment, *defaultResult, column) : std::nullopt;
        all.insert(all.begin(),
                   {"Best " + column, fmt::format("{:.4g}", *reached),
                    before ? fmt::format("the default's is {:.4g}", *before) : "no default to compare with"});
    }
    if (const std::optional<ShareOfLimit> limit = shareOfLimit()) {
        const char* bound = limit->mayCompute ? "latency or compute" : nameOf(limit->bound);
        all.push_back(
            {limit->suspect ? "Share of the limit: suspect" : fmt::format("Bound by {}", bound),
             formatPercent(limit->share),
             fmt::format("of {}{}{}", limit->ceiling, limit->workFrom == WorkSource::Unknown ? "" : "; work from ",
                         labelOf(limit->workFrom))});
    }
    if (const std::optional<SpeedUp> since = change()) {
        all.push_back({fmt::format("Since {}", experiment.earlier->title()), since->briefChange(),
                       "from " + formatDuration(experiment.earlier->time)});
    }
    if (const std::optional<SpeedUp> share = shareOfBaseline()) {
        all.push_back({"Against the baseline",
                       fmt::format("{} of {}", formatPercent(share->factor), experiment.baseline->name),
                       fmt::format("{} to {}; it takes {}", formatPercent(share->low), formatPercent(share->high),
                                   formatDuration(experiment.baseline->time))});
    }
    if (const std::optional<SpeedUp> gain = speedUp(); gain && defaultResult->id != best->id) {
        all.push_back({"Speed-up over the default", gain->isTie() ? "Tie" : fmt::format("{:.2f}×", gain->factor),
                       fmt::format("{}, from {}", gain->interval(), formatDuration(defaultResult->timing.median))});
    } else {
        all.push_back({"Speed-up over the default", gain ? "None" : none, comparison()});
    }
    // A sweep with a pinned parameter has a smaller space than the stored results come from.
    const std::size_t tried = counts.total() - outsideSpace;
    const Tally& space = experiment.search.spaceSize;
    all.push_back({"Configurations",
                   withThousands(tried) + (static_cast<Count>(tried) <= space.valid ? " of " + space.describe() : ""),
                   (counts.failed() == 0 ? "none" : withThousands(counts.failed())) + " failed" +
                       (outsideSpace > 0 ? ", of " + withThousands(counts.total()) + " stored" : "")});
    return all;
}

std::string describeShare(const SpeedUp& share, const Baseline& baseline) {
    return fmt::format("{} of {} ({} to {}), which takes {}", formatPercent(share.factor), baseline.name,
                       formatPercent(share.low), formatPercent(share.high), formatDuration(baseline.time));
}

std::vector<Fact> limitFacts(const Experiment& experiment, const std::optional<ShareOfLimit>& limit,
                             const std::optional<SpeedUp>& change) {
    std::vector<Fact> facts;
    if (limit && experiment.roofline) {
        facts = {{"limit", limit->describe()}, {"work", experiment.roofline->describeWork()}};
    }
    if (change && experiment.earlier) {
        facts.push_back({"change", experiment.earlier->describe(*change)});
    }
    return facts;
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

std::string describeTime(const Experiment& experiment, const Result& result) {
    std::string text = fmt::format("{} {} (median of {})", formatDuration(result.timing.median),
                                   formatSpread(result.timing), counted(result.timing.samples, "sample"));
    if (const std::optional<bool> cold = experiment.coldCaches()) {
        text += *cold ? " with cold caches" : " with warm caches";
        if (result.otherCacheTime) {
            text += fmt::format(", {} with {}", formatDuration(*result.otherCacheTime), *cold ? "warm" : "cold");
        }
    }
    return result.disturbed ? text + "; an estimate, since other work disturbed it" : text;
}

Json cachesJson(const Experiment& experiment, const Result& result) {
    Json json{{"caches", nullptr}, {warmTimeColumn, nullptr}, {coldTimeColumn, nullptr}};
    if (const std::optional<bool> cold = experiment.coldCaches(); cold && result.timing.samples > 0) {
        json["caches"] = *cold ? "cold" : "warm";
        json[*cold ? coldTimeColumn : warmTimeColumn] = toMilliseconds(result.timing.median);
        if (result.otherCacheTime) {
            json[*cold ? warmTimeColumn : coldTimeColumn] = toMilliseconds(*result.otherCacheTime);
        }
    }
    return json;
}

std::vector<Fact> variantFacts(const Experiment& experiment, const FullResult& result) {
    const bool timed = result.timing.samples > 0;
    std::vector<Fact> facts{
        {"Status", labelOf(result.status)},
        {"Time", timed ? describeTime(experiment, result) : ""},
        {"Check", timed && result.ok() ? experiment.verification(result.graphChecked).describe() : ""},
        {"Cannot win", labelOf(result.passedOver)},
        {"Function", result.variant.function},
        {"Built with", shellLine(result.variant.flags)},
        {"Launch", describeLaunch(result.variant)},
        {"Uses", describeResources(result)},
        {"Metrics", describeMetrics(result)},
        {"Clocks", describeClocks(result)}};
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
