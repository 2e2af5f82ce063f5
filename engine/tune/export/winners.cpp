#include "tune/export/winners.h"

#include "core/lists.h"
#include "core/text.h"
#include "project/plan/plan.h"
#include "project/result_files.h"
#include "space/interpretation.h"
#include "store/result_reader.h"
#include "tune/export/common_winner.h"
#include "tune/export/size_rule.h"
#include "tune/trial.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

using Size = ExportedSize;

bool isWanted(const Experiment& experiment, const WinnerRequest& request) {
    const bool ours = !request.project || contains(request.project->kernels, experiment.kernel, &ProjectKernel::name);
    return ours && request.choice.allows(experiment);
}

class Collector {
public:
    Collector(const WinnerRequest& request, const RunControl& control, const std::function<void(const Warning&)>& warn)
        : request_(request), control_(control), warn_(warn),
          reader_(request.database, request.project ? termsOf(*request.project).spaces : PresentSpaces()) {}

    std::vector<DeviceWinners> collect() {
        std::map<std::array<std::string, 3>, std::vector<Size>> groups;
        for (const Experiment& experiment : reader_.experiments()) {
            if (auto size = isWanted(experiment, request_) ? read(experiment) : std::nullopt) {
                groups[{experiment.kernel, experiment.device.id, experiment.device.name}].push_back(std::move(*size));
            }
        }
        std::vector<DeviceWinners> all;
        for (auto& [group, sizes] : groups) {
            std::ranges::for_each(sizes.front().task ? sizes.front().task->warnings : std::vector<Warning>(), warn_);
            timeForRegress(sizes);
            DeviceWinners& winners = all.emplace_back();
            std::ranges::transform(sizes, std::back_inserter(winners.sizes), &Size::winner);
            if (sizes.size() == 1) {
                continue;
            }
            std::optional<TrialRunner> runner;
            if (mayRunOn(sizes)) {
                runOnOtherSizes(sizes, runner.emplace(group[1], request_.project->folder(), control_));
            }
            std::ranges::for_each(sizes, &Size::indexByConfiguration);
            chooseCommonWinner(reader_, sizes, winners);
            winners.rule = ruleFor(sizes, runner ? &*runner : nullptr);
            if (!winners.common) {
                warn_({{request_.database},
                       fmt::format("{} on {}: no one configuration has run correctly on every size, so none is offered "
                                   "for them all",
                                   group[0], group[1])});
            }
        }
        return all;
    }

private:
    void warn(const Experiment& experiment, const std::string& text) const {
        warn_({Location{request_.project ? request_.project->file : request_.database},
               experiment.title() + ": " + text});
    }

    Goal goalFor(const Experiment& experiment) const {
        const auto resolved = [&](const Goal& goal) { return resolvedFor(reader_, experiment, goal); };
        const bool given = !request_.objectives.empty() || !request_.limits.empty();
        Goal asked = given ? resolved(Goal::parse(request_.objectives, request_.limits)) : experiment.search.goal;
        try {
            Goal both =
                request_.project ? asked.under(resolved(request_.project->kernel(experiment.kernel).goal)) : asked;
            if (!request_.objectives.empty()) {
                both.objectives = asked.objectives;
            }
            return both;
        } catch (const Error& error) {
            warn(experiment, "the project's goal is not applied: " + error.cause());
            return asked;
        }
    }

    /// Sets its winner to the best that is not passed over. False if there is none.
    bool findWinner(Size& size, const MeritOrder& order) const {
        const Experiment& experiment = size.winner.experiment;
        std::size_t outside = 0;
        double bestOutside = INFINITY;
        for (const MeritOrder::Entry& entry : order.entries()) {
            throwIfStopped(control_.stopToken());
            FullResult result = reader_.details(experiment, entry.id);
            result.passedOver = size.eligibility.judge(entry.id, result.configuration, entry.cost, result.passedOver);
            if (result.passedOver == PassedOver::No) {
                if (bestOutside < entry.cost) {
                    warn(experiment, "better results are passed over, since the space no longer has them");
                }
                size.winner.result = std::move(result);
                return true;
            }
            if (result.passedOver == PassedOver::OutsideSpace) {
                ++outside;
                bestOutside = std::min(bestOutside, entry.cost);
            }
        }
        warn(experiment, fmt::format("no configuration {}, so it is left out", order.worked() == 0 ? "worked"
                                                                               : outside == order.worked()
                                                                                   ? "that worked is still in the space"
                                                                                   : "meets the goal"));
        return false;
    }

    std::optional<Size> read(Experiment experiment) const {
        experiment.search.goal = goalFor(experiment);
        MeritOrder order(reader_, experiment, control_.stopToken());
        Size size{.winner = Winner{.experiment = experiment}, .eligibility = reader_.eligibility(experiment)};
        if (!findWinner(size, order)) {
            return std::nullopt;
        }
        size.stored = std::move(order).entries();
        size.winner.quickTime = QuickTime::of(size.winner.result);
        Verification& verification = size.winner.verification =
            experiment.verification(size.winner.result.graphChecked);
        if (!verification.verified && verification.notes.empty()) {
            warn(experiment, "the winner is unverified, since the project has no reference");
        }
        std::ranges::for_each(verification.notes, [&](const std::string& note) { warn(experiment, note); });
        if (size.winner.result.disturbed) {
            warn(experiment, "other work disturbed the winner's samples; tune again when the machine is quiet");
        }
        try {
            if (request_.project) {
                checkAgainstProject(size);
            }
        } catch (const Error& error) {
            warn(experiment, error.cause() + ", so the winner is unverified; tune again");
            size.task.reset();
            verification = {};
        }
        return size;
    }

    /// Throws if the winner would not be built as it was.
    void checkAgainstProject(Size& size) const {
        const Experiment& experiment = size.winner.experiment;
        const FullResult& winner = size.winner.result;
        ProjectKernel kernel = request_.project->kernel(experiment.kernel);
        if (experiment.search.goal.mentions(errorColumn)) {
            kernel.recorded.push_back(errorColumn);
        }
        const TuningTask& task =
            size.task.emplace(planTask(*request_.project, kernel, experiment.device, experiment.size, {}));
        const Json reference = experiment.conditions.value("reference", Json());
        if (task.kernel.files->hash() != experiment.conditions.value("source_hash", "") ||
            !areUnchanged(winner.headers, request_.project->folder())) {
            throw Error::badInput("the source has changed since it was tuned");
        }
        if (reference.is_object() && task.reference &&
            task.reference->files->hash() != reference.value("source_hash", "")) {
            throw Error::badInput("the reference has changed since it was tuned");
        }
        const auto configuration = completed(task.space, withNames(experiment.parameters, winner.configuration));
        if (!configuration || !isRecordOf(winner.variant, recordOf(task.variant(*configuration)))) {
            throw Error::badInput("the project now gives it other flags or another launch");
        }
    }

    /// A final's few rounds may all fall in one slow spell of a CPU, whereas `tutti regress` takes its best attempt.
    void timeForRegress(std::vector<Size>& sizes) const {
        constexpr int attempts = 3;
        static constexpr Nanoseconds longLaunch = std::chrono::milliseconds(100); // It outlasts such spells.
        const Experiment& first = sizes.front().winner.experiment;
        const auto isUnsteady = [](const Size& size) {
            return size.task && size.winner.result.timing.median <= longLaunch;
        };
        if (!request_.forRegress || first.device.type != DeviceType::Cpu || std::ranges::none_of(sizes, isUnsteady) ||
            !mayRun(first, "to time the winners for `tutti regress`")) {
            return;
        }
        for (int attempt = 0; attempt < attempts; ++attempt) {
            for (Size& size : sizes) {
                if (isUnsteady(size)) {
                    timeAgain(size.winner);
                }
            }
        }
    }

    void timeAgain(Winner& winner) const try {
        const Experiment& experiment = winner.experiment;
        TuningTask task = taskOfExperiment(request_.project.value(), experiment);
        task.counters.clear();
        const Configuration configuration =
            completed(task.space, withNames(experiment.parameters, winner.result.configuration)).value();
        const FullResult result =
            timeAfresh(task, configuration, experiment.device.id, winner.result.timing.median, control_).results.at(0);
        if (result.ok() && !result.samples.empty()) {
            winner.quickTime = std::ranges::min(winner.quickTime, QuickTime::of(result), {}, &QuickTime::time);
        }
    } catch (const Error& error) {
        warn(winner.experiment, "it could not be timed again: " + error.cause());
    }

    /// The other sizes' winners that this size has no result for.
    std::vector<Configuration> untriedAt(const Size& size, const std::vector<Size>& sizes) const {
        std::vector<Configuration> missing;
        for (const Size& other : sizes) {
            const auto candidate =
                size.inSpace(withNames(other.winner.experiment.parameters, other.winner.result.configuration));
            if (!candidate) {
                continue;
            }
            const std::int64_t id =
                reader_.find(size.winner.experiment, withNames(size.task->space.parameters(), *candidate));
            if (id == 0 || !size.storedResult(reader_, id)) {
                addOnce(missing, *candidate);
            }
        }
        return missing;
    }

    /// A Triton kernel is compiled for each size by Triton, and a whole program has no launch to choose.
    static bool canHaveRule(const std::vector<Size>& sizes) {
        return std::ranges::all_of(sizes, [](const Size& size) {
            return size.task && size.task->kernel.language != Language::Triton &&
                   size.task->kernel.language != Language::Program;
        });
    }

    bool mayRunOn(const std::vector<Size>& sizes) const {
        const Experiment& experiment = sizes.front().winner.experiment;
        const bool hasWork =
            (request_.withRule && canHaveRule(sizes)) ||
            std::ranges::any_of(sizes, [&](const Size& size) { return size.task && !untriedAt(size, sizes).empty(); });
        return hasWork && mayRun(experiment, "to try the winners on other sizes");
    }

    bool mayRun(const Experiment& experiment, std::string_view purpose) const {
        return request_.mayRun && isDeviceHere(experiment.device, control_.stopToken()) &&
               request_.mayRun(
                   fmt::format("Compiling and running {} on {}, {}", experiment.kernel, experiment.device.id, purpose));
    }

    std::optional<SizeRule> ruleFor(const std::vector<Size>& sizes, TrialRunner* runner) const {
        if (!request_.withRule || !canHaveRule(sizes)) {
            return std::nullopt;
        }
        const Experiment& experiment = sizes.front().winner.experiment;
        const std::string title = fmt::format("{} on {}: ", experiment.kernel, experiment.device.id);
        try {
            TasksAtSizes tasks(request_.project.value(), experiment);
            UncheckedRule chosen = chooseSizeRule(reader_, sizes, tasks);
            if (runner == nullptr ||
                !std::ranges::all_of(sizes, [](const Size& size) { return size.winner.verification.verified; })) {
                return std::move(chosen.rule);
            }
            return checkedSizeRule(std::move(chosen), tasks, *runner, [&](const std::string& text) {
                warn_({{request_.project->file}, title + text});
            });
        } catch (const Error& error) {
            warn_({error.where(), title + "there is no rule for sizes that were not tuned: " + error.cause()});
            return std::nullopt;
        }
    }

    void runOnOtherSizes(std::vector<Size>& sizes, TrialRunner& runner) const {
        for (Size& size : sizes) {
            const std::vector<Configuration> missing =
                size.task ? untriedAt(size, sizes) : std::vector<Configuration>();
            if (missing.empty()) {
                continue;
            }
            size.trials = runner.run(*size.task, missing).results;
            for (FullResult& trial : size.trials) {
                const NamedValues values = withNames(size.task->space.parameters(), trial.configuration);
                size.task->deriveMetrics(size.winner.experiment, trial);
                const std::vector<std::string>& order = size.winner.experiment.parameters;
                if (std::ranges::is_permutation(order, size.task->space.parameters())) {
                    std::ranges::transform(order, trial.configuration.begin(),
                                           [&](const std::string& name) { return *findValue(values, name); });
                } else { // It is of another space than the stored results.
                    trial.status = Status::RuntimeError;
                }
            }
        }
    }

    const WinnerRequest& request_;
    const RunControl& control_;
    const std::function<void(const Warning&)>& warn_;
    ResultReader reader_;
};

} // namespace

std::vector<DeviceWinners> collectWinners(const WinnerRequest& request, const RunControl& control,
                                          const std::function<void(const Warning&)>& warn) {
    std::vector<DeviceWinners> winners = Collector(request, control, warn).collect();
    if (winners.empty()) {
        throw Error::failure(!request.choice.isEmpty() ? "it has no winner for that kernel, device and size"
                                                       : "it has no winner to export",
                             {request.database});
    }
    return winners;
}

} // namespace tutti
