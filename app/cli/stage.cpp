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
        return {
            {"project", "PROJECT_OR_T1", "A .tutti file, its folder, or a T1 file", &project_, true},
            {"-o,--output", "FOLDER", "A new folder, or one that was staged before", &folder_, true},
            {"--for", "TARGET",
             "A preset such as h100, an architecture such as sm_86 or gfx90a, or a processor such as znver3", &target_},
            {"--device", "ID", "Or a device of this machine", &device_},
            {"--sample", "N", "Only so many configurations at each size, drawn at random. Default: all",
             Option::whole(&request_.sample, 1, StageManifest::maxStaged)},
            {"--seed", "N", "Fixes the sample. Default: 0", Option::whole(&request_.seed, 0)},
            {"--compile-timeout", "SECONDS", "The limit on one compilation. Default: the project's, else 60",
             Option::seconds(&request_.compileLimit)},
            {"-j,--jobs", "N", "Compilations at once, on each rank. Default: the cores",
             Option::whole(&request_.compileJobs, 1, 1024)},
            {"--set", "NAME=VALUE", "As in tune, which then applies it too; may be repeated", &request_.settings},
            {"--kernel", "NAME", "Which of the project's kernels. Default: the first", &request_.kernel},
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
        request_.target = device_.empty() ? stagingTarget(target_) : findDevice(device_, control.stopToken());
        request_.folder = folder_;
        request_.mpiJob = job ? &*job : nullptr;
        request_.progress = [&](std::size_t count, std::size_t total) { bar.show("Compiling", count, total); };
        request_.warning = printWarning;
        const StageOutcome outcome = stageProject(project, request_, control);
        bar.clear();
        if (outcome.useless()) {
            printNote(outcome.whyUseless());
        }
        printAnswer(json,
                    {{"configurations", outcome.configurations},
                     {"compiled", outcome.compiled},
                     {"reused", outcome.reused},
                     {"failed", outcome.failed},
                     {"target", toJson(request_.target)}},
                    outcome.describe(request_));
        return outcome.useless() ? jobFailed : done;
    }

private:
    std::string project_;
    std::string folder_;
    std::string target_;
    std::string device_;
    StageRequest request_;
    bool mpi_ = false;
};

} // namespace

std::unique_ptr<Subcommand> makeStageCommand() {
    return std::make_unique<StageSpace>();
}

} // namespace tutti::cli
