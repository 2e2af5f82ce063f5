#include "cli/console.h"

#include "core/lists.h"
#include "core/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>
#include <utility>

namespace tutti::cli {
namespace {

bool print(std::FILE* stream, std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char byte) { return byte < ' ' && byte != '\n' && byte != '\t'; }, '?');
    text += '\n';
    return std::fputs(text.c_str(), stream) >= 0 && std::fflush(stream) == 0;
}

Json resultJson(const Summary& summary, const Result& result) {
    const Experiment& experiment = summary.experiment;
    Json json{{"config", toJson(withNames(experiment.parameters, result.configuration))},
              {"time_ms", toMilliseconds(result.timing.median)},
              {"spread", result.timing.spread()},
              {"samples", result.timing.samples},
              {"kernel", experiment.kernel},
              {"device", experiment.device.id},
              {"size", toJson(experiment.size)}};
    if (const auto rate = gigaflops(experiment, result.timing.median)) {
        json["gflop_per_s"] = *rate;
    }
    if (const auto rate = gigabytesPerSecond(experiment, result.timing.median)) {
        json["gb_per_s"] = *rate;
    }
    json.update(summary.verification().json());
    json.update(cachesJson(experiment, result));
    json.update(speedUpJson(summary.speedUp()));
    json.update({{"tied_finalists", summary.ties},
                 {"disturbed", result.disturbed},
                 {"default_changed", experiment.check && experiment.check->defaultChanged}});
    json.update(limitJson(experiment, summary.shareOfLimit()));
    json.update(resourcesJson(result));
    json["metrics"] = result.metrics;
    return json;
}

} // namespace

void printLine(const std::string& text) {
    if (!print(stdout, text)) {
        throw Error::failure("cannot write to standard output: " + systemMessage(errno));
    }
}

void printNote(const std::string& text) {
    print(stderr, text);
}

void printWarning(const Warning& warning) {
    printNote(located(warning.where, "warning: " + warning.text));
}

void printJson(const Json& json) {
    printLine(dumpJson(json, 2));
}

void printAnswer(bool json, const Json& answer, const std::string& text) {
    printLine(json ? dumpJson(answer, 2) : text);
}

void printListing(Table table) {
    for (Table::Column& column : table.columns) {
        std::ranges::transform(column.title, column.title.begin(),
                               [](unsigned char letter) { return std::toupper(letter); });
    }
    printLine(formatTable(table));
}

void printSummary(const Summary& summary) {
    const Experiment& experiment = summary.experiment;
    printLine(experiment.title());
    std::vector<Fact> rows{{"results", summary.counts.describe()}};
    if (!experiment.search.goal.isPlain()) {
        rows.push_back({"goal", experiment.search.goal.describe()});
    }
    if (const auto& best = summary.best) {
        rows.push_back({"winner", toText(withNames(experiment.parameters, best->configuration))});
        rows.push_back({"time", describeTime(experiment, *best)});
        rows.push_back({"check", summary.verification().describe()});
        if (const std::string rates = describeThroughput(experiment, best->timing.median); !rates.empty()) {
            rows.push_back({"rate", rates});
        }
        append(rows, limitFacts(experiment, summary.shareOfLimit(), summary.change()));
        if (const std::optional<SpeedUp> share = summary.shareOfBaseline()) {
            rows.push_back({"baseline", describeShare(*share, *experiment.baseline)});
        }
        rows.push_back({"speed-up", summary.comparison()});
        if (const std::string used = describeResources(*best); !used.empty()) {
            rows.push_back({"uses", used});
        }
        if (!best->metrics.empty()) {
            rows.push_back({"metrics", describeMetrics(*best)});
        }
        if (best->throttled) {
            rows.push_back({"clocks", "the GPU was throttled during some of its samples"});
        }
    } else {
        rows.push_back({"winner", "none"});
    }
    for (const std::string& note : summary.notes()) {
        rows.push_back({"note", note});
    }
    printLine(formatFacts(rows, 2));
}

Json baselineJson(const SpeedUp& share, const Baseline& baseline) {
    return {{"name", baseline.name},
            {"time_ms", toMilliseconds(baseline.time)},
            {"share", share.factor},
            {"share_interval", {share.low, share.high}}};
}

Json earlierRunJson(const SpeedUp& change, const EarlierRun& run) {
    Json json{{"started_at", run.startedAt},
              {"is_baseline", run.isChosen},
              {"changes", run.changes},
              {"config", toJson(run.winner)},
              {"time_ms", toMilliseconds(run.time)}};
    json.update(speedUpJson(change));
    return json;
}

Json speedUpJson(const std::optional<SpeedUp>& speedUp) {
    if (!speedUp) {
        return Json::object();
    }
    return {
        {"speedup", speedUp->factor}, {"speedup_interval", {speedUp->low, speedUp->high}}, {"tie", speedUp->isTie()}};
}

Json summaryJson(const Summary& summary) {
    const Experiment& experiment = summary.experiment;
    Json json{{"kernel", experiment.kernel},
              {"device", experiment.device.id},
              {"device_name", experiment.device.name},
              {"size", toJson(experiment.size)},
              {"counts", countsJson(summary.counts)},
              {"best", summary.best ? resultJson(summary, *summary.best) : Json()},
              {"notes", summary.notes()}};
    if (const std::optional<SpeedUp> share = summary.shareOfBaseline()) {
        json["baseline"] = baselineJson(*share, *experiment.baseline);
    }
    if (const std::optional<SpeedUp> change = summary.change()) {
        json["earlier_run"] = earlierRunJson(*change, *experiment.earlier);
    }
    return json;
}

Json bestJson(const std::vector<Summary>& summaries) {
    const auto time = [](const Summary& summary) {
        return summary.best ? summary.best->timing.median : Nanoseconds::max();
    };
    const auto fastest = std::ranges::min_element(summaries, {}, time);
    return fastest != summaries.end() && fastest->best ? resultJson(*fastest, *fastest->best) : Json();
}

Json resourcesJson(const Result& result) {
    const auto orNull = [](const auto& number) { return number ? Json(*number) : Json(); };
    return {{"registers", orNull(result.resources.registers)},
            {"spill_bytes", orNull(result.resources.spillBytes)},
            {"shared_bytes", orNull(result.resources.sharedBytes)},
            {"occupancy", orNull(result.occupancy)},
            {"throttled", result.throttled}};
}

Json countsJson(const StatusCounts& counts) {
    Json json;
    for (const Status status : allStatuses) {
        json[nameOf(status)] = counts[status];
    }
    return json;
}

ProgressBar::ProgressBar() : terminal_(isatty(STDERR_FILENO) != 0) {}

bool ProgressBar::due(bool newPhase) {
    using namespace std::chrono_literals;
    if (!newPhase && sinceShown_.elapsed() < (terminal_ ? 50ms : 5000ms)) {
        return false;
    }
    sinceShown_.restart();
    return true;
}

void ProgressBar::show(const SweepProgress& progress) {
    if (due(std::exchange(phase_, progress.phase) != progress.phase)) {
        draw(progress.describe() + (progress.best ? ", best " + formatDuration(*progress.best) : ""), progress.done,
             progress.total);
    }
}

void ProgressBar::show(const std::string& phase, std::size_t count, std::size_t total) {
    if (due(false)) {
        draw(total == 0 ? phase : fmt::format("{}: {} of {}", phase, withThousands(count), withThousands(total)), count,
             total);
    }
}

void ProgressBar::draw(const std::string& text, std::size_t count, std::size_t total) {
    constexpr std::size_t width = 20;
    const std::size_t filled = total == 0 ? 0 : width * count / total;
    const std::string line = fmt::format("[{:#<{}}{:.<{}}] {}", "", filled, "", width - filled, text);
    if (terminal_) {
        // Line wrapping is off meanwhile, since a wrapped line could not be redrawn.
        std::fputs(("\r\033[K\033[?7l" + line + "\033[?7h").c_str(), stderr);
        drawn_ = true;
    } else {
        printNote(line);
    }
}

void ProgressBar::clear() {
    if (std::exchange(drawn_, false)) {
        std::fputs("\r\033[K", stderr);
    }
}

SweepObserver observerWith(ProgressBar& bar) {
    return {[&bar](const SweepProgress& progress) { bar.show(progress); },
            [&bar](const Warning& warning) {
                bar.clear();
                printWarning(warning);
            }};
}

} // namespace tutti::cli
