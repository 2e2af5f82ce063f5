#include "project/export/winners.h"

#include "device/backends.h"
#include "project/plan.h"
#include "project/result_files.h"
#include "space/interpretation.h"
#include "store/result_reader.h"
#include "tune/discovery.h"
#include "tune/trial.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace tutti {
namespace {

/// Independent of the order in which the parameters were declared.
using Key = std::map<std::string, Value>;

Key keyOf(const std::vector<std::string>& parameters, const Configuration& configuration) {
    Key key;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        key[parameters[i]] = configuration[i];
    }
    return key;
}

/// All that is known of one size.
struct Size {
    Winner winner;
    std::optional<TuningTask> task;
    std::map<Key, Result> results;
    std::map<Key, FullResult> trials;
};

/// The configuration, if the size's space has it now.
std::optional<Configuration> inSpace(const Size& size, const NamedValues& values) {
    const auto configuration = completed(size.task->space, values);
    return configuration && isValid(size.task->space, *configuration) ? configuration : std::nullopt;
}

/// How many times worse than the winner a result is in the first objective, from 1 up.
double shortfall(const Winner& winner, const Result& result) {
    const double cost = costsOf(winner.experiment, result).front();
    const double best = costsOf(winner.experiment, winner.result).front();
    return !Goal::isWithinLimits(cost) ? INFINITY
           : cost * best > 0           ? (best > 0 ? cost / best : best / cost)
                                       : 1 + (cost - best) / std::max(std::abs(best), 1e-30);
}

bool isWanted(const Experiment& experiment, const WinnerRequest& request) {
    const auto matches = [&](const NamedValue& wanted) {
        const Value* own = findValue(experiment.size, wanted.name);
        return own != nullptr && !valueLess(*own, wanted.value) && !valueLess(wanted.value, *own);
    };
    const bool ours =
        !request.project || std::ranges::count(request.project->kernels, experiment.kernel, &ProjectKernel::name) > 0;
    return ours && (request.kernel.empty() || request.kernel == experiment.kernel) &&
           (request.device.empty() || DeviceId::parse(request.device).text() == experiment.device.id) &&
           std::ranges::all_of(request.size, matches);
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
            DeviceWinners& winners = all.emplace_back();
            std::ranges::transform(sizes, std::back_inserter(winners.sizes), &Size::winner);
            if (sizes.size() > 1) {
                runOnOtherSizes(sizes);
                chooseCommon(sizes, winners);
            }
        }
        return all;
    }

private:
    void warn(const Experiment& experiment, const std::string& text) const {
        warn_({{request_.project ? request_.project->file : request_.database}, experiment.title() + ": " + text});
    }

    Goal goalFor(const Experiment& experiment, std::span<const Result> results) const {
        const std::vector<std::string> usual = usualColumns();
        std::set<std::string> columns(usual.begin(), usual.end());
        for (const Result& result : results) {
            std::ranges::for_each(result.metrics, [&](const auto& metric) { columns.insert(metric.first); });
        }
        const auto resolved = [&](const Goal& goal) {
            return goal.resolved({columns.begin(), columns.end()}, experiment.parameters);
        };
        const bool given = !request_.objectives.empty() || !request_.limits.empty();
        Goal asked = given ? resolved(Goal::parse(request_.objectives, request_.limits)) : experiment.search.goal;
        try {
            Goal both =
                request_.project ? asked.under(resolved(request_.project->kernel(experiment.kernel).goal)) : asked;
            both.objectives = request_.objectives.empty() ? both.objectives : asked.objectives;
            return both;
        } catch (const Error& error) {
            warn(experiment, "the project's goal is not applied: " + error.cause());
            return asked;
        }
    }

    std::optional<Size> read(Experiment experiment) const {
        std::vector<Result> results = reader_.results(experiment);
        experiment.search.goal = goalFor(experiment, results);
        Size size{{.experiment = experiment}};
        for (const Result& result : results) {
            if (result.passedOver == PassedOver::No) {
                size.results[keyOf(experiment.parameters, result.configuration)] = result;
            }
        }
        const Summary summary = Summary::of(experiment, results);
        if (!summary.best) {
            const bool outside = summary.outsideSpace > 0 && summary.outsideSpace >= summary.counts[Status::Ok];
            warn(experiment, fmt::format("no configuration {}, so it is left out",
                                         outside                          ? "that worked is still in the space"
                                         : summary.counts[Status::Ok] > 0 ? "meets the goal"
                                                                          : "worked"));
            return std::nullopt;
        }
        Verification& verification = size.winner.verification = summary.verification();
        if (!verification.verified && verification.notes.empty()) {
            warn(experiment, "the winner is unverified, since the project has no reference");
        }
        std::ranges::for_each(verification.notes, [&](const std::string& note) { warn(experiment, note); });
        if (summary.best->disturbed) {
            warn(experiment, "other work disturbed the winner's samples; tune again when the machine is quiet");
        }
        if (std::ranges::any_of(results, [&](const Result& result) {
                return result.passedOver == PassedOver::OutsideSpace &&
                       costsOf(experiment, result) < costsOf(experiment, *summary.best);
            })) {
            warn(experiment, "better results are passed over, since the space no longer has them");
        }
        size.winner.result = reader_.details(experiment, summary.best->id);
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
        kernel.recorded.insert(kernel.recorded.end(), experiment.search.goal.mentions(errorColumn) ? 1 : 0,
                               errorColumn);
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
        if (!configuration || recordOf(task.variant(*configuration)) != winner.variant) {
            throw Error::badInput("the project now gives it other flags or another launch");
        }
    }

    bool isHere(const DeviceInfo& device) const {
        try {
            return findDevice(device.id, control_.stopToken()).name == device.name;
        } catch (const Error&) {
            return false;
        }
    }

    void runOnOtherSizes(std::vector<Size>& sizes) const {
        std::optional<bool> here;
        for (Size& size : sizes) {
            std::vector<Configuration> missing;
            for (const Size& other : size.task ? std::span(sizes) : std::span<Size>()) {
                const NamedValues values =
                    withNames(other.winner.experiment.parameters, other.winner.result.configuration);
                const auto candidate = inSpace(size, values);
                if (candidate && !size.results.contains(keyOf(size.task->space.parameters(), *candidate)) &&
                    std::ranges::count(missing, *candidate) == 0) {
                    missing.push_back(*candidate);
                }
            }
            const DeviceInfo& device = size.winner.experiment.device;
            if (!missing.empty() && !here) {
                here = isHere(device);
            }
            if (missing.empty() || !*here) {
                continue;
            }
            for (FullResult& trial :
                 runTrials(*size.task, device.id, request_.project->folder(), missing, control_).results) {
                const Key key = keyOf(size.task->space.parameters(), trial.configuration);
                size.task->deriveMetrics(size.winner.experiment, trial);
                size.results[key] = trial;
                size.trials[key] = std::move(trial);
            }
        }
    }

    void chooseCommon(const std::vector<Size>& sizes, DeviceWinners& winners) const {
        const Size& first = sizes.front();
        const Key* chosen = nullptr;
        double lowest = INFINITY;
        for (const auto& entry : first.results) {
            double logSum = 0;
            double worst = 0;
            for (const Size& size : sizes) {
                const auto found = size.results.find(entry.first);
                const double slowdown = found == size.results.end() ? INFINITY : shortfall(size.winner, found->second);
                logSum += std::log(slowdown);
                worst = std::max(worst, slowdown);
            }
            const auto allowed = [&](const Size& size) {
                NamedValues values;
                for (const auto& [name, value] : entry.first) {
                    values.push_back({name, value});
                }
                return !size.task || inSpace(size, values);
            };
            if (logSum < lowest && std::ranges::all_of(sizes, allowed)) {
                lowest = logSum;
                chosen = &entry.first;
                winners.commonSlowdown = worst;
            }
        }
        const Experiment& experiment = first.winner.experiment;
        if (chosen == nullptr) {
            warn_({{request_.database},
                   fmt::format("{} on {}: no one configuration has run correctly on every size, so "
                               "none is offered for them all",
                               experiment.kernel, experiment.device.id)});
            return;
        }
        const auto fullResult = [&](const Size& size) {
            return size.trials.contains(*chosen) ? size.trials.at(*chosen)
                                                 : reader_.details(size.winner.experiment, size.results.at(*chosen).id);
        };
        Winner common{experiment, fullResult(first), first.winner.verification};
        VariantRecord& variant = common.result.variant;
        for (const Size& size : sizes) { // Only what is the same at every size can be offered for all.
            const VariantRecord other = fullResult(size).variant;
            std::erase_if(variant.flags,
                          [&](const std::string& flag) { return std::ranges::count(other.flags, flag) == 0; });
            variant.function = other.function == variant.function ? variant.function : "";
            variant.block = other.block == variant.block ? variant.block : std::vector<std::size_t>();
            variant.sharedBytes = other.sharedBytes == variant.sharedBytes ? variant.sharedBytes : 0;
            // A graph has run only each size's own winner.
            common.verification.verified =
                common.verification.verified && size.winner.verification.verified && size.winner.experiment.verified();
            common.verification.against = std::min(common.verification.against, size.winner.verification.against);
        }
        variant.grid.clear();
        variant.launch.clear();
        common.experiment.size.clear();
        common.result.timing = {};
        std::ranges::transform(experiment.parameters, common.result.configuration.begin(),
                               [&](const std::string& name) { return chosen->at(name); });
        winners.common = std::move(common);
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
        const bool narrowed = !request.kernel.empty() || !request.device.empty() || !request.size.empty();
        throw Error::failure(narrowed ? "it has no winner for that kernel, device and size"
                                      : "it has no winner to export",
                             {request.database});
    }
    return winners;
}

} // namespace tutti
