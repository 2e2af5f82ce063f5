// tutti trace
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/trace_printing.h"
#include "core/text.h"
#include "loop/hot_kernels.h"
#include "loop/trace_scenario.h"
#include "partition/file/scenario_file.h"
#include "project/examples.h"
#include "project/file_kind.h"
#include "trace/analysis/analysis_json.h"
#include "trace/crop.h"
#include "trace/formats/many_files.h"
#include "trace/query/query.h"

#include <fmt/format.h>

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
        return {{"files", "FILE_OR_FOLDER",
                 "A trace, or those of a job's ranks: Chrome JSON, Perfetto, Nsight Systems, rocprofv3 or Paje",
                 &files_, true},
                {"--to", "OUT", "Convert it: .json is Chrome's format, .pftrace Perfetto's, and .paje or .trace Paje",
                 &output_},
                {"--analyze,--analyse", "", "Say where the time went", &analyse_},
                {"--include-start-up,--include-startup", "",
                 "Let the findings cover start-up as well as the steady state", &withStartUp_},
                {"--sql", "QUERY", "Run a query over its slices, and print the rows", &query_},
                {"--baseline", "FILE", "Compare it with this trace or folder, kernel by kernel", &baseline_},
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
        const trace::Trace whole = read({files_.begin(), files_.end()});
        const trace::Range range = range_.empty() ? whole.span : rangeIn(whole);
        const auto part = range_.empty() ? std::nullopt : std::optional(crop(whole, range, control_.stopToken()));
        const trace::Trace& shown = part ? *part : whole;
        const bool onlyQueries = !query_.empty() && !analyse_ && baseline_.empty();
        Json answer = onlyQueries ? Json::object() : summaryOf(shown, whole);
        if (!json && !onlyQueries) {
            printSummary(shown);
        }
        if (!output_.empty()) {
            saveTrace(shown, output_, control_.stopToken());
        }
        if (analyse_ || !baseline_.empty()) {
            explain(whole, range, json ? &answer : nullptr);
        }
        if (!query_.empty()) {
            query(shown, json ? &answer : nullptr);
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
    trace::Trace read(const std::vector<Path>& paths) const {
        expectTraces(paths);
        trace::Trace read =
            trace::readTraces(paths, {.pajeUnit = trace::unitIfNamed(unit_), .stop = control_.stopToken()});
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
                                  {files_.front()});
        }
        return {whole.span.start + from, whole.span.start + to};
    }

    static Json summaryOf(const trace::Trace& shown, const trace::Trace& whole) {
        Json warnings = Json::array();
        for (const Warning& warning : whole.warnings) {
            warnings.push_back(located(warning.where, warning.text));
        }
        Json ranks = Json::array();
        for (const trace::JobRank& rank : whole.ranks) {
            ranks.push_back({{"rank", rank.number}, {"file", rank.file}, {"clock_shift_ns", rank.shift}});
        }
        return {{"slices", shown.sliceCount()},
                {"tracks", shown.trackCount()},
                {"duration_ns", shown.span.length()},
                {"format", shown.format},
                {"links", shown.links.size()},
                {"counters", shown.counters.size()},
                {"bad_events", whole.badEvents},
                {"truncated", whole.truncated},
                {"warnings", warnings},
                {"ranks", ranks}};
    }

    void printSummary(const trace::Trace& shown) const {
        printLine(fmt::format("{}: {}{} on {}, {} and {}, over {}", shown.format,
                              shown.ranks.empty() ? "" : counted(shown.ranks.size(), "rank") + " with ",
                              counted(shown.sliceCount(), "slice"), counted(shown.trackCount(), "track"),
                              counted(shown.links.size(), "link"), counted(shown.counters.size(), "counter"),
                              formatDuration(shown.span.length())));
        if (shown.pajeUnit == trace::Unit::Millisecond && unit_.empty()) {
            printLine("It is StarPU's, so its times are read as milliseconds.");
        }
    }

    /// Into `answer`, or else in print.
    void explain(const trace::Trace& whole, trace::Range range, Json* answer) const {
        const std::stop_token stop = control_.stopToken();
        const trace::Analyser analyser(whole, stop);
        trace::Analysis analysis = analyser.measure(range, stop);
        if (analyse_) {
            analyser.explain(analysis, withStartUp_ ? trace::StartUp::Included : trace::StartUp::LeftOut, stop);
            if (answer != nullptr) {
                (*answer)["analysis"] = toJson(whole, analysis);
            } else {
                printAnalysis(whole, analysis, top_);
            }
        }
        if (baseline_.empty()) {
            return;
        }
        const trace::Trace before = read({baseline_});
        const trace::Comparison comparison =
            compare(trace::Analyser(before, stop).measure(before.span, stop), analysis);
        if (answer != nullptr) {
            (*answer)["comparison"] = {{"duration_before_ns", comparison.lengthBefore},
                                       {"kernels", toJson(comparisonTable(whole, comparison))}};
        } else {
            printTraceTable(comparison.sentence(), comparisonTable(whole, comparison), top_);
        }
    }

    void query(const trace::Trace& shown, Json* answer) const {
        const trace::QueryResult result = runQuery(shown, query_, {.mostRows = SIZE_MAX, .stop = control_.stopToken()});
        if (answer != nullptr) {
            answer->update(toJson(result));
        } else {
            printLine((analyse_ || !baseline_.empty() ? "\n" : "") + formatTable(tableOf(result)));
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
        throw Error(error.kind(), error.where().file.empty() ? Location{files_.front()} : error.where(), error.cause());
    }

    std::vector<std::string> files_;
    std::string query_;
    std::string project_;
    std::string scenario_;
    std::string preset_;
    std::string output_;
    std::string baseline_;
    std::string range_;
    std::string unit_;
    bool analyse_ = false;
    bool withStartUp_ = false;
    std::size_t top_ = 10;
    RunControl control_;
};

} // namespace

std::unique_ptr<Subcommand> makeTraceCommand() {
    return std::make_unique<TraceCommand>();
}

} // namespace tutti::cli
