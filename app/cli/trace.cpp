// tutti trace
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "core/text.h"
#include "loop/hot_kernels.h"
#include "loop/trace_scenario.h"
#include "partition/file/scenario_file.h"
#include "project/examples.h"
#include "project/file_kind.h"
#include "trace/analysis/analysis_json.h"
#include "trace/crop.h"
#include "trace/formats/formats.h"

#include <fmt/format.h>
#include <numeric>

namespace tutti::cli {
namespace {

/// "1.5ms". A bare number is in seconds.
Time timeOf(const std::string& text) {
    const std::size_t split = text.find_last_of("0123456789.") + 1;
    const std::string unit = trimmed(text.substr(split));
    const auto time =
        split == 0 ? std::nullopt
                   : trace::parseTime(trimmed(text.substr(0, split)), trace::unitNamed(unit.empty() ? "s" : unit));
    return time ? *time : throw Error::badInput(fmt::format("--range needs times such as 1.5ms, not '{}'", text));
}

class TraceCommand : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"file", "FILE", "Paje, Chrome JSON, or an SQLite export of Nsight Systems", &file_, true},
                {"--to", "OUT", "Convert it: .json is Chrome's format, .paje or .trace is Paje", &output_},
                {"--analyze,--analyse", "", "Say where the time went", &analyse_},
                {"--baseline", "FILE", "Compare it with this trace, kernel by kernel", &baseline_},
                {"--project", "PROJECT", "Say which of its kernels cost most, and the most that tuning them could save",
                 &project_},
                {"--scenario", "OUT", "Make a scenario of its kernels, for simulate and plan", &scenario_},
                {"--preset", "GPU", "The scenario's GPU. Default: guessed from the trace", &preset_},
                {"--range", "FROM:TO", "Keep only this part, counted from the start, such as 2ms:3.5ms", &range_},
                {"--time-unit", "UNIT", "Of a Paje file's times: s, ms, us or ns. Default: ms for StarPU's, else s",
                 &unit_},
                {"--top", "N", "Rows of each printed table. Default: 10", Option::whole(&top_, 1)}};
    }

    int run(bool json) override {
        if (!output_.empty()) {
            trace::checkTraceName(output_);
        }
        const InterruptHandler interrupts(control_);
        const trace::Trace whole = read(file_);
        const trace::Range range = range_.empty() ? whole.span : rangeIn(whole);
        const auto part = range_.empty() ? std::nullopt : std::optional(crop(whole, range, control_.stopToken()));
        const trace::Trace& shown = part ? *part : whole;
        Json answer = summaryOf(shown, whole);
        if (!json) {
            printSummary(shown);
        }
        if (!output_.empty()) {
            saveTrace(shown, output_, control_.stopToken());
        }
        if (analyse_ || !baseline_.empty()) {
            explain(shown, json ? &answer : nullptr);
        }
        if (!project_.empty()) {
            tellWhatToTune(whole, range, json ? &answer : nullptr);
        }
        if (!scenario_.empty()) {
            writeScenario(whole, range, json ? &answer : nullptr);
        }
        if (json) {
            printJson(answer);
        }
        return done;
    }

private:
    trace::Trace read(const Path& file) const {
        expectKind(file, {FileKind::Trace});
        trace::Trace read =
            trace::readTrace(file, {.pajeUnit = trace::unitIfNamed(unit_), .stop = control_.stopToken()});
        std::ranges::for_each(read.warnings, printWarning);
        return read;
    }

    trace::Range rangeIn(const trace::Trace& whole) const {
        const std::size_t colon = range_.find(':');
        if (colon == std::string::npos) {
            throw Error::badInput(fmt::format("--range must be FROM:TO, such as 2ms:3.5ms, not '{}'", range_));
        }
        const Time length = whole.span.length();
        const Time from = colon == 0 ? 0 : timeOf(range_.substr(0, colon));
        const Time to = colon + 1 == range_.size() ? length : std::min(length, timeOf(range_.substr(colon + 1)));
        if (from < 0 || from >= to) {
            throw Error::badInput(fmt::format("--range {} holds none of its {}", range_, formatDuration(length)),
                                  {file_});
        }
        return {whole.span.start + from, whole.span.start + to};
    }

    static Json summaryOf(const trace::Trace& shown, const trace::Trace& whole) {
        Json warnings = Json::array();
        for (const Warning& warning : whole.warnings) {
            warnings.push_back(located(warning.where, warning.text));
        }
        return {{"slices", shown.sliceCount()},  {"tracks", shown.trackCount()}, {"duration_ns", shown.span.length()},
                {"format", shown.format},        {"links", shown.links.size()},  {"counters", shown.counters.size()},
                {"bad_events", whole.badEvents}, {"truncated", whole.truncated}, {"warnings", warnings}};
    }

    void printSummary(const trace::Trace& shown) const {
        printLine(fmt::format("{}: {} on {}, {} and {}, over {}", shown.format, counted(shown.sliceCount(), "slice"),
                              counted(shown.trackCount(), "track"), counted(shown.links.size(), "link"),
                              counted(shown.counters.size(), "counter"), formatDuration(shown.span.length())));
        if (shown.pajeUnit == trace::Unit::Millisecond && unit_.empty()) {
            printLine("It is StarPU's, so its times are read as milliseconds.");
        }
    }

    /// Names go last, since they can be long.
    void printPart(const std::string& heading, const Table& table) const {
        printLine("\n" + heading);
        const std::size_t count = std::min(table.rows.size(), top_);
        std::vector<std::size_t> order(table.columns.size());
        std::iota(order.begin(), order.end() - 1, 1);
        if (count > 0) {
            printLine(formatTable(trace::shortened(table, count).withColumns(order), 2));
        }
        if (count < table.rows.size()) {
            printLine(fmt::format("  and {} more", withThousands(table.rows.size() - count)));
        }
    }

    void printAnalysis(const trace::Trace& shown, const trace::Analysis& analysis) const {
        printLine(analysis.findings.empty() ? "\nThere is no work to analyse." : "\nFindings");
        for (const trace::Finding& finding : analysis.findings) {
            printLine(fmt::format("  - {}\n    See {} at {}.", finding.sentence, shown.pathOf(finding.evidence.track),
                                  formatDuration(finding.evidence.range.start - shown.span.start)));
        }
        if (!analysis.findings.empty()) {
            printPart(analysis.computeKind == trace::Kind::Kernel ? "Kernels" : "Slices",
                      statisticsTable(shown, analysis.kernels(), false));
            printPart("Devices, and what they wait for while idle", deviceTable(analysis));
            printPart(trace::describeOverlap(analysis), copyTable(shown, analysis));
            printPart(describePath(analysis.path), pathTable(shown, analysis));
        }
    }

    /// Into `answer`, or else in print.
    void explain(const trace::Trace& shown, Json* answer) const {
        const trace::Analysis analysis = analyse(shown, control_.stopToken());
        if (analyse_ && answer != nullptr) {
            (*answer)["analysis"] = toJson(shown, analysis);
        } else if (analyse_) {
            printAnalysis(shown, analysis);
        }
        if (baseline_.empty()) {
            return;
        }
        const trace::Comparison comparison = compare(analyse(read(baseline_), control_.stopToken()), analysis);
        if (answer != nullptr) {
            (*answer)["comparison"] = {{"duration_before_ns", comparison.lengthBefore},
                                       {"kernels", toJson(comparisonTable(shown, comparison))}};
        } else {
            printPart(comparison.sentence(), comparisonTable(shown, comparison));
        }
    }

    void tellWhatToTune(const trace::Trace& whole, trace::Range range, Json* answer) const {
        const Project project = Project::load(ownCopyOf(project_, Copying::Never));
        const std::vector<HotKernel> kernels = hotKernelsOf(whole, range, &project, control_.stopToken());
        Json list = Json::array();
        Table table{{{"Total", Table::Unit::Time}, {"Most saved", Table::Unit::Time}, "Space", "Name"}};
        for (const HotKernel& hot : kernels) {
            list.push_back({{"name", hot.name},
                            {"total_ns", hot.total},
                            {"most_saved_ns", hot.mostSaved},
                            {"kernel", hot.kernel.empty() ? Json() : Json(hot.kernel)},
                            {"space", hot.space.empty() ? Json() : Json(hot.space.string())}});
            table.add({hot.total, hot.mostSaved,
                       hot.kernel.empty()  ? "not in the project"
                       : hot.space.empty() ? "none"
                                           : hot.space.string(),
                       trace::shortName(hot.name)});
        }
        if (answer != nullptr) {
            (*answer)["worth_tuning"] = list;
            return;
        }
        printLine(kernels.empty() ? "\nThere is no kernel to tune."
                                  : "\n" + kernels.front().sentence() + "\n" + formatTable(table, 2));
        if (const auto first = std::ranges::find_if(kernels, [](const HotKernel& hot) { return !hot.space.empty(); });
            first != kernels.end()) {
            printLine(fmt::format("Next: {}{}", shellLine({"tutti", "tune", project_, "--kernel", first->kernel}),
                                  project.graph ? " --graph" : ""));
        }
    }

    void writeScenario(const trace::Trace& whole, trace::Range range, Json* answer) const try {
        TracedScenario made = scenarioOfTrace(whole, range, Path(scenario_).stem(), preset_);
        made.scenario.file = scenario_;
        saveFile(scenario_, formatScenario(made.scenario));
        if (answer != nullptr) {
            (*answer)["scenario"] = {{"kernels", made.scenario.kernels.size()}, {"assumptions", made.assumptions}};
        } else {
            printLine(fmt::format("\nWrote {}, with {}. It assumes:\n  - {}", scenario_,
                                  counted(made.scenario.kernels.size(), "kernel"), join(made.assumptions, "\n  - ")));
        }
    } catch (const Error& error) {
        throw Error(error.kind(), error.where().file.empty() ? Location{file_} : error.where(), error.cause());
    }

    std::string file_;
    std::string project_;
    std::string scenario_;
    std::string preset_;
    std::string output_;
    std::string baseline_;
    std::string range_;
    std::string unit_;
    bool analyse_ = false;
    std::size_t top_ = 10;
    RunControl control_;
};

} // namespace

std::unique_ptr<Subcommand> makeTraceCommand() {
    return std::make_unique<TraceCommand>();
}

} // namespace tutti::cli
