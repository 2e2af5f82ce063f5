// tutti inspect
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "core/text.h"
#include "space/interpretation.h"
#include "tune/inspection.h"
#include "tune/tune_project.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Inspect : public Subcommand {
public:
    std::vector<Option> options() override {
        return {
            {"project", "PROJECT_OR_T1", "A .tutti file, its folder, or a T1 file", &project_, true},
            {"-c,--config", "NAME=VALUE", "Parameters that differ from the default; several may be given", &values_},
            {"--device", "ID", "Default: the best one", &device_},
            {"--preset", "GPU", "Compile for a GPU that is not here, such as h100", &preset_},
            {"--set", "NAME=VALUE", "Replace a size or a constant; may be repeated", &settings_},
            {"--kernel", "NAME", "Which of the project's kernels. Default: the first", &kernel_},
            {"--run", "", "Also verify and time it. Nothing is stored", &run_},
            {"--assembly", "", "Print its PTX or assembly instead", &assembly_}};
    }

    int run(bool json) override {
        RunControl control;
        const InterruptHandler interrupts(control);
        const Project project = Project::load(project_);
        const DeviceInfo device = chosenDevice(project.kernel(kernel_), preset_, device_, control.stopToken());
        const Inspection inspection(project, kernel_, device, std::nullopt, settings_,
                                    Setting::valuesOf(join(values_, " ")), control);
        for (const Exclusion& exclusion : exclusionsOf(inspection.task().space, inspection.configuration())) {
            printWarning({exclusion.where, "it is not in the space: " + exclusion.name + " " + exclusion.text});
        }
        if (assembly_) {
            const std::string text = inspection.assembly();
            printAnswer(json, {{"assembly", text}}, text);
            return done;
        }
        Trials trial;
        if (run_) {
            trial = inspection.run();
        } else {
            trial.results.push_back(inspection.compile());
        }
        const FullResult& result = trial.results.front();
        std::ranges::for_each(trial.experiment.verification().notes, printNote);
        if (json) {
            printJson(jsonOf(inspection, device, trial));
        } else {
            print(inspection, device, trial);
        }
        return result.ok() ? done : jobFailed;
    }

private:
    static Json jsonOf(const Inspection& inspection, const DeviceInfo& device, const Trials& trial) {
        const FullResult& result = trial.results.front();
        const TuningTask& task = inspection.task();
        Json json{{"device", device.id},
                  {"size", toJson(task.size)},
                  {"config", toJson(withNames(task.space.parameters(), result.configuration))},
                  {"status", nameOf(result.status)},
                  {"command", inspection.compileCommand()},
                  {"variant", toJson(result.variant)},
                  {"log", result.log}};
        json.update(resourcesJson(result));
        if (!result.samples.empty()) {
            json.update({{"time_ms", toMilliseconds(result.timing.median)}, {"samples_ns", result.samples}});
            json.update(trial.experiment.verification().json());
            json.update(cachesJson(trial.experiment, result));
        }
        return json;
    }

    static void print(const Inspection& inspection, const DeviceInfo& device, const Trials& trial) {
        const FullResult& result = trial.results.front();
        const TuningTask& task = inspection.task();
        std::vector<Fact> rows{{"device", fmt::format("{} ({})", device.id, device.name)},
                               {"size", toText(task.size)},
                               {"configuration", toText(withNames(task.space.parameters(), result.configuration))},
                               {"command", inspection.compileCommand()}};
        for (const Fact& fact : variantFacts(trial.experiment, result)) {
            rows.push_back({lowerCase(fact.name), fact.value});
        }
        printLine(formatFacts(rows));
        if (!result.log.empty()) {
            printLine("\n" + result.log);
        }
    }

    std::string project_;
    std::vector<std::string> values_;
    std::string device_;
    std::string preset_;
    std::vector<Setting> settings_;
    std::string kernel_;
    bool run_ = false;
    bool assembly_ = false;
};

} // namespace

std::unique_ptr<Subcommand> makeInspectCommand() {
    return std::make_unique<Inspect>();
}

} // namespace tutti::cli
