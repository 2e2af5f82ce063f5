// tutti tune
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "core/lists.h"
#include "core/text.h"
#include "kernel/remote/kernel_agent.h"
#include "loop/graph_tuning.h"
#include "project/result_files.h"
#include "search/strategies.h"
#include "trace/formats/formats.h"
#include "tune/tune_project.h"
#include "worker/remote/mpi_job.h"
#include "worker/remote/mpi_rank.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Tune : public Subcommand {
public:
    std::vector<Option> options() override {
        const std::vector<std::string> strategies =
            listOf(builtInStrategies(), [](const auto& one) { return one.form.name; });
        return {
            {"project", "PROJECT_OR_T1", "A .tutti file, its folder, a T1 file, or a staged folder", &project_, true},
            {"--device", "ID",
             "A device such as cuda:0 or cuda:0@HOST, or 'all'; may be repeated. Default: the best one",
             &request_.sweep.devices},
            {"--strategy", "S", join(strategies, ", ") + " or a plugin's, with any :NAME=VALUE. Default: auto",
             &request_.sweep.strategy},
            {"--plugin", "LIBRARY", "A strategy's library or source; may be repeated", &plugins_},
            {"--prior", "RESULTS", "Results from another device or size, to guide auto; may be repeated", &priors_},
            {"--own-priors", "WHICH",
             "The project's other results that guide it: first, latest or none. Default: first", &ownPriors_},
            {"--objective", "COLUMN",
             "To lower, or max:COLUMN to raise; may be repeated. Default: the project's, else time_ms",
             &request_.objectives},
            {"--limit", "LIMIT", "Such as 'registers < 64', beside the project's; may be repeated", &request_.limits},
            {"--counter", "NAME", "energy, a PAPI event or a CUPTI metric, as a column; may be repeated",
             &request_.counters},
            {"--budget", "N", "Configurations for each device and size. Default: the project's, else 200",
             Option::whole(&request_.sweep.budget, 1)},
            {"--seed", "N", "Fixes the strategy's random choices. Default: 0", Option::whole(&request_.sweep.seed, 0)},
            {"--timeout", "SECONDS", "The limit on a configuration's run. Default: the project's, else 10",
             Option::seconds(&request_.runLimit)},
            {"--compile-timeout", "SECONDS", "The limit on its compilation. Default: the project's, else 60",
             Option::seconds(&request_.compileLimit)},
            {"--time-limit", "SECONDS", "Ends the sweep after about this long. Default: the project's, else none",
             Option::seconds(&request_.sweep.timeLimit, 1e8)},
            {"--retry-failed", "", "Try again the configurations that are stored as failures",
             &request_.sweep.retryFailed},
            {"--remeasure", "", "Measure stored results again, and replace their samples", &request_.sweep.remeasure},
            {"--flush-cache", "", "Cold caches: empty the device's before each launch. Default: the project's", &cold_},
            {"--warm-cache", "", "Warm caches: leave them as the last launch did", &warm_},
            {"--samples", "N", "Timed launches of each configuration. Default: the project's, else 7",
             Option::whole(&request_.samples, 1, 10'000)},
            {"-j,--jobs", "N", "Compilations at once. Default: the cores",
             Option::whole(&request_.sweep.compileJobs, 1, 1024)},
            {"--set", "NAME=VALUE", "Replace a size or a constant, or pin a parameter; may be repeated",
             &request_.settings},
            {"--kernel", "NAME", "Which of the project's kernels. Default: the first", &request_.kernel},
            {"--graph", "",
             "Tune the graph's kernels, at its sizes and on its devices. --set then replaces the graph's sizes",
             &graph_},
            {"--db", "FILE", "Where results are stored. Default: results.sqlite in the project", &database_},
            {"--staged", "FOLDER", "Take the code from a folder that stage made, and compile nothing", &staged_},
            {"--mpi", "", "Under mpirun or srun: the ranks share the work, and their nodes' GPUs", &mpi_},
            {"--batch", "N", "Configurations that auto or pro keeps in flight, for many ranks. Default: its own",
             Option::whole(&request_.sweep.batch, 1, 100'000)},
            {"--trace", "OUT", "Record the sweep, in a file ending in .json, .pftrace, .paje or .trace", &trace_},
            {"--events", "", "Print each profiling event on standard error", &events_},
        };
    }

    bool changesInput() const override { return database_.empty() && (!mpi_ || launcherRank() <= 0); }

    int run(bool json) override {
        const InterruptHandler interrupts(control_);
        std::optional<MpiJob> job;
        if (mpi_ && !job.emplace(makeKernelAgent()).manages()) {
            return done;
        }
        request_.sweep.mpiJob = job ? &*job : nullptr;
        const SweepOutcome outcome = tuneWithTools();
        std::vector<Summary> summaries = listOf(outcome.devices, &DeviceOutcome::summary);
        for (const DeviceOutcome& device : outcome.devices) {
            if (const Summary& summary = device.summary; !summary.best && summary.counts[Status::Ok] > 0) {
                printNote(fmt::format("No configuration on {} meets the goal, the {}. Each breaks a limit, or has no "
                                      "value in a column that the goal names.",
                                      summary.experiment.device.id, summary.experiment.search.goal.describe()));
            } else if (!summary.best && !device.firstFailure.empty()) {
                printNote(fmt::format("No configuration worked on {}. The first was {}\n", summary.experiment.device.id,
                                      abridged(device.firstFailure, 4000)));
            }
        }
        const Json best = bestJson(summaries);
        if (json) {
            for (const Summary& summary : summaries) {
                std::ranges::for_each(summary.verification().notes, printNote);
                if (const std::optional<SpeedUp> change = summary.change(); change && !change->isTie()) {
                    printNote("The winner is " + summary.experiment.earlier->describe(*change) + ".");
                }
            }
            printJson(jsonOf(outcome, best));
        } else {
            for (const DeviceOutcome& device : outcome.devices) {
                printSummary(device.summary);
                printLine(fmt::format(
                    "  {} measured, {} reused{}{}", withThousands(device.measured), withThousands(device.reused),
                    device.remeasured == 0 ? "" : ", " + withThousands(device.remeasured) + " measured again",
                    device.priors == 0 ? "" : ", guided by " + counted(device.priors, "prior")));
            }
        }
        if (std::ranges::any_of(outcome.devices, &DeviceOutcome::outOfTime)) {
            printNote("The time limit ended the search. The same command goes on from here.");
        }
        if (outcome.stopped) {
            printNote("Stopped. What was measured is stored, and the same command goes on from here.");
        }
        const bool everyWinner =
            std::ranges::all_of(summaries, [](const Summary& one) { return one.best.has_value(); });
        return outcome.stopped || best.is_null() || (graph_ && !everyWinner) ? jobFailed : done;
    }

private:
    SweepOutcome tuneWithTools() {
        profiling::Profiler profiler;
        request_.sweep.profiler = &profiler;
        const profiling::Subscription printer = events_ ? printEvents(profiler, stderr) : profiling::Subscription();
        if (trace_.empty()) {
            return tune();
        }
        trace::checkTraceName(trace_);
        {
            const AtomicFile writable(trace_); // Better known now than after the sweep.
        }
        profiling::Recorder recorder(profiler);
        SweepOutcome outcome = tune();
        recorder.save(trace_);
        return outcome;
    }

    SweepOutcome tune() {
        if (cold_ && warm_) {
            throw Error::badInput("--flush-cache and --warm-cache exclude each other; finalists are timed both ways");
        }
        request_.flushCache = cold_ || warm_ ? std::optional(cold_) : std::nullopt;
        request_.sweep.database = database_;
        request_.staged = staged_;
        request_.sweep.plugins.assign(plugins_.begin(), plugins_.end());
        for (const std::string& path : priors_) {
            append(request_.sweep.priors, std::move(resultFilesFor(path).files));
        }
        const std::map<std::string, OwnPriors> choices{
            {"first", OwnPriors::First}, {"latest", OwnPriors::Latest}, {"none", OwnPriors::None}};
        if (!choices.contains(lowerCase(ownPriors_))) {
            throw Error::badInput("--own-priors must be first, latest or none, not '" + ownPriors_ + "'");
        }
        request_.sweep.ownPriors = choices.at(lowerCase(ownPriors_));

        ProgressBar bar;
        const SweepObserver observer = observerWith(bar);
        const Project project = Project::load(project_);
        if (graph_ && (mpi_ || !staged_.empty())) {
            throw Error::badInput("--graph goes with neither --mpi nor --staged; name a --kernel and --set its size");
        }
        return graph_ ? tuneGraph(GraphPlan::of(project, request_.settings, control_.stopToken()), request_, control_,
                                  observer)
                      : tuneProject(project, request_, control_, observer);
    }

    static Json jsonOf(const SweepOutcome& outcome, const Json& best) {
        StatusCounts counts;
        Json devices = Json::array();
        for (const DeviceOutcome& device : outcome.devices) {
            counts.add(device.summary.counts);
            devices.push_back(summaryJson(device.summary));
            devices.back().update({{"priors", device.priors}, {"remeasured", device.remeasured}});
        }
        return {{"measured", outcome.measured()}, {"reused", outcome.reused()},
                {"counts", countsJson(counts)},   {"best", best},
                {"stopped", outcome.stopped},     {"experiments", devices}};
    }

    std::string project_;
    TuneRequest request_;
    std::vector<std::string> plugins_;
    std::vector<std::string> priors_;
    std::string ownPriors_ = "first";
    std::string database_;
    std::string trace_;
    std::string staged_;
    bool cold_ = false;
    bool warm_ = false;
    bool events_ = false;
    bool graph_ = false;
    bool mpi_ = false;
    RunControl control_;
};

} // namespace

std::unique_ptr<Subcommand> makeTuneCommand() {
    return std::make_unique<Tune>();
}

} // namespace tutti::cli
