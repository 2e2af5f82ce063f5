// tutti export
#include "cli/choice_options.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "core/text.h"
#include "partition/export/plan_export.h"
#include "partition/file/scenario_file.h"
#include "project/file_kind.h"
#include "tune/export/formats.h"

namespace tutti::cli {
namespace {

class Export : public Subcommand {
public:
    std::vector<Option> options() override {
        return choice_.after(
            {{"input", "PROJECT_OR_DB", "A project, a T1 file, a database of results, or a scenario", &input_, true},
             {"-o,--output", "OUT", "The file to write. Default: standard output", &output_},
             {"--format", "F",
              "header, json, flags or triton; of a scenario, header or python. Default: by OUT's ending, else header "
              "or triton",
              &format_},
             {"--db", "FILE", "The project's results, if they are not in its folder", &database_},
             {"--objective", "COLUMN", "As in tune. Default: the last sweep's", &request_.objectives},
             {"--limit", "LIMIT", "As in tune; may be repeated. Default: the last sweep's", &request_.limits},
             {"--no-run", "",
              "Run none of the project's code. Default: try the winners on other sizes, and time them for regress",
              &noRun_},
             {"--force", "", "Replace source code that Tutti did not write, unless it is a project's", &force_}});
    }

    OutputKind outputKind() const override { return OutputKind::Winners; }

    int run(bool json) override {
        const FileKind kind = kindOfFile(input_);
        if (kind == FileKind::Scenario) {
            return exportPlan(json);
        }
        ExportFormat format = !format_.empty()  ? exportFormatNamed(format_)
                              : output_.empty() ? ExportFormat::Header
                                                : exportFormatOf(output_);
        keepOthersCode(format);
        if (kind == FileKind::Results) {
            throw Error::badInput("an export needs a project or its database, which know how a variant is built; "
                                  "`tutti results` names this file's winner",
                                  {input_});
        }
        if (kind == FileKind::Project) {
            request_.project = Project::load(input_);
        }
        request_.database = database_.empty() ? databaseFor(input_) : Path(database_);
        request_.choice = choice_.choice();
        fitToFormat(request_, format);
        request_.mayRun = [this](const std::string& what) {
            if (!noRun_) {
                printNote(what + ". --no-run uses only stored results.");
            }
            return !noRun_;
        };
        RunControl control;
        const InterruptHandler interrupts(control);
        const std::vector<DeviceWinners> winners = collectWinners(request_, control, printWarning);
        if (format_.empty() && output_.empty()) {
            format = usualExportFormat(winners);
        }
        const std::string text = formatWinners(winners, format);
        const VariantRecord& variant = winners.front().sizes.front().result.variant;
        if (format == ExportFormat::Flags && (!variant.block.empty() || variant.function.ends_with('>'))) {
            printNote("Flags give neither the launch nor a template's arguments. The header and JSON formats do.");
        }
        if (!output_.empty()) {
            saveFile(output_, text);
        }
        printAnswer(json, winnersJson(winners), output_.empty() ? text.substr(0, text.size() - 1) : "Wrote " + output_);
        return done;
    }

private:
    void keepOthersCode(ExportFormat format) const {
        if (!force_ && wouldReplaceOthersCode(output_, format)) {
            throw Error::badInput("Tutti did not write it, so it is not replaced; choose another name, or add --force",
                                  {output_});
        }
    }

    int exportPlan(bool json) const {
        if (!choice_.choice().isEmpty() || !database_.empty() || !request_.objectives.empty() ||
            !request_.limits.empty()) {
            throw Error::badInput("a scenario is exported as it stands, with only -o, --format and --force", {input_});
        }
        const PlanFormat format = format_.empty() ? planFormatOf(output_) : planFormatNamed(format_);
        keepOthersCode(ExportFormat::Header);
        const ExportedPlan plan = ExportedPlan::of(parseScenario(readScenarioText(input_), input_));
        std::ranges::for_each(plan.notes, printNote);
        const std::string text = plan.source(format);
        if (!output_.empty()) {
            saveFile(output_, text);
        }
        printAnswer(json, plan.json(), output_.empty() ? text.substr(0, text.size() - 1) : "Wrote " + output_);
        return done;
    }

    std::string input_;
    std::string output_;
    std::string format_;
    std::string database_;
    ChoiceOptions choice_;
    bool noRun_ = false;
    bool force_ = false;
    WinnerRequest request_;
};

} // namespace

std::unique_ptr<Subcommand> makeExportCommand() {
    return std::make_unique<Export>();
}

} // namespace tutti::cli
