// tutti stage
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "kernel/remote/kernel_agent.h"
#include "project/stage_manifest.h"
#include "tune/staging/staging.h"
#include "worker/discovery.h"
#include "worker/remote/mpi_job.h"

namespace tutti::cli {
namespace {

class StageSpace : public Subcommand {
public:
    std::vector<Option> options() override {
        using Whole = Option::Whole;
        return {
            {"project", "PROJECT_OR_T1", "A .tutti file, its folder, or a T1 file", &project_, true},
            {"-o,--output", "FOLDER", "A new folder, or one that was staged before", &folder_, true},
            {"--for", "TARGET",
             "A preset such as h100, an architecture such as sm_86 or gfx90a, or a processor such as znver3", &target_},
            {"--device", "ID", "Or a device of this machine", &device_},
            {"--sample", "N", "Only so many configurations at each size, drawn at random. Default: all",
             Whole{&sample_, 1, StageManifest::maxStaged}},
            {"--seed", "N", "Fixes the sample. Default: 0", Whole{&seed_, 0}},
            {"--compile-timeout", "SECONDS", "The limit on one compilation. Default: the project's, else 60",
             Option::Number{&compileTimeout_, 0.001, 1e6}},
            {"-j,--jobs", "N", "Compilations at once, on each rank. Default: the cores", Whole{&jobs_, 1, 1024}},
            {"--set", "NAME=VALUE", "As in tune, which then applies it too; may be repeated", &settings_},
            {"--kernel", "NAME", "Which of the project's kernels. Default: the first", &kernel_},
            {"--mpi", "", "Under mpirun or srun: the ranks share the work", &mpi_},
        };
    }

    int run(bool json) override {
        RunControl control;
        const InterruptHandler interrupts(control);
        std::optional<MpiJob> job;
        if (mpi_ && !job.emplace(makeKernelAgent()).manages()) {
            return done;
        }
        if (target_.empty() == device_.empty()) {
            throw Error::badInput("give either --for or --device");
        }
        const Project project = Project::load(project_);
        ProgressBar bar;
        StageRequest request{
            .target = device_.empty() ? stagingTarget(target_) : findDevice(device_, control.stopToken()),
            .folder = folder_,
            .kernel = kernel_,
            .sample = sample_,
            .seed = static_cast<std::uint64_t>(seed_.value_or(0)),
            .compileLimit = compileTimeout_ ? std::optional(fromSeconds(*compileTimeout_)) : std::nullopt,
            .compileJobs = static_cast<unsigned>(jobs_.value_or(0)),
            .mpiJob = job ? &*job : nullptr,
            .progress = [&](std::size_t count, std::size_t total) { bar.show("Compiling", count, total); },
            .warning = printWarning};
        std::ranges::transform(settings_, std::back_inserter(request.settings), Setting::parse);
        const StageOutcome outcome = stageProject(project, request, control);
        bar.clear();
        return report(outcome, request, json);
    }

private:
    static int report(const StageOutcome& outcome, const StageRequest& request, bool json) {
        if (outcome.useless()) {
            printNote(outcome.whyUseless());
        }
        if (json) {
            printJson({{"configurations", outcome.configurations},
                       {"compiled", outcome.compiled},
                       {"reused", outcome.reused},
                       {"failed", outcome.failed},
                       {"target", toJson(request.target)}});
        } else {
            printLine(outcome.describe(request));
        }
        return outcome.useless() ? jobFailed : done;
    }

    std::string project_;
    std::string folder_;
    std::string target_;
    std::string device_;
    std::string kernel_;
    std::vector<std::string> settings_;
    std::optional<std::int64_t> sample_;
    std::optional<std::int64_t> seed_;
    std::optional<std::int64_t> jobs_;
    std::optional<double> compileTimeout_;
    bool mpi_ = false;
};

} // namespace

std::unique_ptr<Subcommand> makeStageCommand() {
    return std::make_unique<StageSpace>();
}

} // namespace tutti::cli
