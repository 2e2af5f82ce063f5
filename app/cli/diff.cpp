// tutti diff
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "core/lists.h"
#include "core/text.h"
#include "tune/explain/explain.h"
#include "tune/explain/variant_diff.h"
#include "tune/tune_project.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Diff : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"project", "PROJECT_OR_T1", "A .tutti file, its folder, or a T1 file", &project_, true},
                {"--left", "CONFIG",
                 "'default', 'winner', or parameters that differ from the default. Default: default", &left_},
                {"--right", "CONFIG", "Likewise; 'winner TILE=8' changes the winner. Default: winner", &right_},
                {"--device", "ID", "Default: the best one", &device_},
                {"--preset", "GPU", "Compile for a GPU that is not here, such as h100", &preset_},
                {"--set", "NAME=VALUE", "Replace a size or a constant; may be repeated", &request_.settings},
                {"--kernel", "NAME", "Which of the project's kernels. Default: the first", &request_.kernel},
                {"--db", "FILE", "The project's results, if they are not in its folder", &database_},
                {"--run", "", "Also time them in turns, with counters", &request_.run}};
    }

    int run(bool json) override {
        RunControl control;
        const InterruptHandler interrupts(control);
        const Project project = Project::load(project_);
        request_.device = chosenDevice(project.kernel(request_.kernel), preset_, device_, control.stopToken());
        request_.values = {valuesOf(left_, project), valuesOf(right_, project)};
        const VariantDiff diff = VariantDiff::of(project, request_, control);
        std::ranges::for_each(diff.notes, printNote);
        if (json) {
            printJson(jsonOf(diff));
            return done;
        }
        printLine(formatFacts({{"left", toText(diff.configurations[0])}, {"right", toText(diff.configurations[1])}}));
        printLine("\n" + formatTable(diff.figures));
        if (const Table lines = diff.changesByLine(); !lines.rows.empty()) {
            printLine("\nInstructions by source line\n" + formatTable(lines, 2));
        }
        printLine(fmt::format("\nThe code, in {}\n{}", nameOf(diff.listings[1].set), diff.text()));
        return diff.listings[0].instructions.empty() || diff.listings[1].instructions.empty() ? jobFailed : done;
    }

private:
    NamedValues valuesOf(const std::string& typed, const Project& project) {
        const std::string text = trimmed(typed);
        const std::string first = lowerCase(text.substr(0, text.find(' ')));
        if (first != "winner" && first != "default") {
            return Setting::valuesOf(text);
        }
        NamedValues values = Setting::valuesOf(text.substr(first.size()));
        if (first == "winner") {
            append(values, winnerOf(project));
        }
        return values;
    }

    /// It also sets the size, to that of the winner.
    NamedValues winnerOf(const Project& project) {
        ExplainRequest wanted{database_.empty() ? project.database() : Path(database_)};
        wanted.choice = {project.kernel(request_.kernel).name, preset_.empty() ? request_.device.id : ""};
        const std::optional<StoredWinner> winner = storedWinner(project, wanted);
        if (!winner) {
            throw Error::badInput(
                "no winner is stored for the kernel as it is now; tune it, or name both variants with "
                "--left and --right",
                {project.file});
        }
        request_.size = winner->experiment.size;
        return withNames(winner->experiment.parameters, winner->result.configuration);
    }

    static Json jsonOf(const VariantDiff& diff) {
        Json rows = Json::array();
        for (const VariantDiff::Row& row : diff.rows) {
            Json& sides = rows.emplace_back(Json{{"left", nullptr}, {"right", nullptr}});
            for (std::size_t side = 0; side < 2; ++side) {
                if (const std::optional<std::size_t> place = row.places.at(side)) {
                    const Instruction& one = diff.listings.at(side).instructions[*place];
                    sides[side == 0 ? "left" : "right"] = {{"text", one.text}, {"file", one.file}, {"line", one.line}};
                }
            }
        }
        return {{"left", toJson(diff.configurations[0])},          {"right", toJson(diff.configurations[1])},
                {"instruction_set", nameOf(diff.listings[1].set)}, {"figures", toJson(diff.figures)},
                {"lines", toJson(diff.changesByLine())},           {"code", rows}};
    }

    std::string project_;
    std::string left_ = "default";
    std::string right_ = "winner";
    std::string device_;
    std::string preset_;
    std::string database_;
    DiffRequest request_;
};

} // namespace

std::unique_ptr<Subcommand> makeDiffCommand() {
    return std::make_unique<Diff>();
}

} // namespace tutti::cli
