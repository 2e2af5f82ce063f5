#include "tune/explain/explain.h"

#include "core/lists.h"
#include "core/text.h"
#include "kernel/ceilings/ceilings_service.h"
#include "project/result_files.h"
#include "tune/explain/causes.h"
#include "tune/explain/machine_code.h"
#include "tune/explain/next_steps.h"
#include "tune/explain/work.h"
#include "tune/trial.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// A configuration to set beside the winner, for one parameter.
struct Rival {
    std::string parameter;
    NamedValues configuration;
};

class Explainer {
public:
    Explainer(const Project& project, const ExplainRequest& request, const StoredWinner& winner,
              const RunControl& control)
        : project_(project), request_(request), control_(control), experiment_(winner.experiment),
          task_(taskOfExperiment(project, experiment_)), reader_(request.database, termsOf(project).spaces),
          results_(reader_.results(experiment_)), best_(winner.result),
          isHere_(isDeviceHere(experiment_.device, control.stopToken())) {
        explanation_.winner = named(best_);
    }

    Explained run(const std::function<void(const std::string&)>& progress) {
        std::vector<Rival> rivals{{"", explanation_.winner}};
        for (const std::string& parameter : experiment_.parameters) {
            append(rivals, rivalsIn(parameter));
        }
        const std::vector<Configuration> configurations =
            listOf(rivals, [this](const Rival& rival) { return validIn(task_.space, rival.configuration).value(); });
        progress(isHere_ ? fmt::format("Measuring the winner and {}", counted(rivals.size() - 1, "neighbour"))
                         : "Reading the stored results");
        std::vector<FullResult> measured = measure(rivals, configurations);
        progress("Reading their machine code");
        const std::vector<MachineCode> codes = readCode(configurations);
        std::vector<VariantProfile> profiles;
        profiles.reserve(rivals.size());
        for (std::size_t i = 0; i < rivals.size(); ++i) {
            measured[i].configuration = listOf(experiment_.parameters, [&](const std::string& name) {
                return *findValue(rivals[i].configuration, name);
            });
            profiles.emplace_back(std::move(measured[i]), codes[i].listing, experiment_.device);
        }
        VariantProfile& winner = profiles.front();
        if (!winner.result.ok()) {
            throw Error::failure(fmt::format("the winner failed when it was run again ({}); tune again with "
                                             "--remeasure:\n{}",
                                             labelOf(winner.result.status), abridged(winner.result.log, 4000)));
        }
        updateRoofline(winner);
        for (std::size_t i = 1; i < rivals.size(); ++i) {
            addNeighbour(rivals[i], winner, profiles[i]);
        }
        std::ranges::stable_sort(explanation_.neighbours, std::greater(), &Neighbour::timeLost);
        winner.result.timing = best_.timing; // Every page gives the share of the limit for the stored time.
        describeWinner(winner);
        explanation_.nextSteps = nextStepsFor(project_, experiment_, winner, explanation_);
        store();
        return {Summary::of(experiment_, results_), explanation_};
    }

private:
    NamedValues named(const Result& result) const { return withNames(experiment_.parameters, result.configuration); }

    /// The values on either side of the winner's or, where the space refuses those, the stored result that is nearest.
    std::vector<Rival> rivalsIn(const std::string& parameter) const {
        const Value own = *findValue(explanation_.winner, parameter);
        const std::vector<Space::Declaration> declarations = task_.space.declarations();
        std::vector<Value> values = findBy(declarations, &Space::Declaration::name, parameter)->values;
        const std::size_t place = std::ranges::find(experiment_.parameters, parameter) - experiment_.parameters.begin();
        const Result* nearest = nullptr;
        for (const Result& result : results_) {
            if (result.canWin() && result.configuration[place] != own &&
                (nearest == nullptr || distanceTo(result) < distanceTo(*nearest)) &&
                validIn(task_.space, named(result))) {
                nearest = &result;
            }
            if (values.size() < 1000) {
                addOnce(values, result.configuration[place]);
            }
        }
        std::ranges::sort(values, valueLess);
        const auto here = std::ranges::find(values, own);
        std::vector<Rival> rivals;
        const auto addFirstValid = [&](auto value, auto end) {
            for (; value != end; ++value) {
                NamedValues moved = explanation_.winner;
                moved[place].value = *value;
                const std::optional<Configuration> valid = validIn(task_.space, moved);
                if (valid && task_.variantIfAny(*valid) && (isHere_ || reader_.find(experiment_, moved) != 0)) {
                    rivals.push_back({parameter, moved});
                    return;
                }
            }
        };
        addFirstValid(std::make_reverse_iterator(here), values.rend());
        addFirstValid(here == values.end() ? here : here + 1, values.end());
        if (rivals.empty() && nearest != nullptr) {
            rivals.push_back({parameter, named(*nearest)});
        }
        return rivals;
    }

    /// By how many parameters differ from the winner's, and then by time.
    std::pair<std::size_t, Nanoseconds> distanceTo(const Result& result) const {
        std::size_t differing = 0;
        for (std::size_t i = 0; i < best_.configuration.size(); ++i) {
            differing += result.configuration[i] != best_.configuration[i] ? 1 : 0;
        }
        return {differing, result.timing.median};
    }

    std::vector<FullResult> measure(const std::vector<Rival>& rivals,
                                    const std::vector<Configuration>& configurations) {
        if (!isHere_) {
            explanation_.notes.push_back(fmt::format("{} ({}) is not on this machine, so the stored results serve, "
                                                     "without counters.",
                                                     experiment_.device.id, experiment_.device.name));
            return listOf(rivals, [this](const Rival& rival) {
                return reader_.details(experiment_, reader_.find(experiment_, rival.configuration));
            });
        }
        const bool counts = request_.withCounters && task_.kernel.language != Language::Program;
        const TrialOptions options{SpeedUp::fewestRounds,
                                   counts ? explainingCounters(experiment_.device) : std::vector<std::string>()};
        task_.counters.clear();
        Trials trials =
            TrialRunner(experiment_.device.id, project_.folder(), control_).run(task_, configurations, options);
        if (!trials.missingCounters.empty()) {
            explanation_.notes.push_back(
                fmt::format("{} counters could not be read: {}.",
                            trials.missingCounters.size() < options.counters.size() ? "Some" : "The",
                            headlineOf(trials.missingCounters.begin()->second)));
        }
        if (experiment_.device.type == DeviceType::Gpu && !Counts::in(trials.results.front().metrics).loadSectors) {
            explanation_.notes.emplace_back("Uncoalesced access, bank conflicts and divergence show only in counters, "
                                            "which Tutti reads for CUDA, HIP and Triton on NVIDIA's GPUs.");
        }
        return std::move(trials.results);
    }

    std::vector<MachineCode> readCode(const std::vector<Configuration>& configurations) {
        std::vector<MachineCode> codes(configurations.size());
        try {
            // Only a GPU's compiler can make the code for a device that is not here.
            if (task_.kernel.language != Language::Program && (isHere_ || experiment_.device.type == DeviceType::Gpu)) {
                codes = machineCodeOf(task_, experiment_.device, configurations, control_);
            }
        } catch (const Error& error) {
            codes.front().note = headlineOf(error.cause()) + ".";
        }
        if (!codes.front().note.empty()) {
            explanation_.notes.push_back("About the machine code: " + codes.front().note);
        }
        return codes;
    }

    void updateRoofline(const VariantProfile& winner) {
        std::optional<Roofline>& roofline = experiment_.roofline;
        std::optional<Ceilings> ceilings = roofline ? std::optional(roofline->ceilings) : std::nullopt;
        try {
            if (Arbiter arbiter; isHere_ && task_.kernel.language != Language::Program) {
                ceilings = measuredCeilings(experiment_.device, Remeasure::IfMissing, arbiter, control_.stopToken());
            }
        } catch (const Error& error) {
            explanation_.notes.push_back("The device's ceilings could not be measured: " + headlineOf(error.what()));
        }
        if (!ceilings) {
            return;
        }
        roofline = rooflineOf(task_, sourcesToStore(task_), *ceilings, roofline);
        if (winner.mix && !task_.kernel.launcher) { // A launcher's library is not in its code.
            roofline->usesTensorCores = (*winner.mix)[InstructionKind::Tensor] > 0;
        }
        roofline->mostlyComputes = winner.mostlyComputes(experiment_.device.type);
        addCountedWork(*roofline, explanation_.winner, winner.counts);
    }

    /// Of a parameter's two neighbours, the better one stays.
    void addNeighbour(const Rival& rival, const VariantProfile& winner, const VariantProfile& other) {
        Neighbour neighbour{rival.parameter, rival.configuration, other.result.status};
        if (other.result.ok()) {
            const SpeedUp lead =
                SpeedUp::of(other.result.repeatedTime(), winner.result.repeatedTime(), experiment_.timerStep());
            neighbour.timeLost = lead.factor - 1;
            // Three rounds make a wide interval, so rounds that do not overlap at all count as a difference too.
            neighbour.isTie = lead.isTie() && !areApart(winner.result, other.result);
            neighbour.changes = describeChanges(winner, other);
            if (const auto cause = neighbour.timeLost > 0 && !neighbour.isTie ? causeOfLoss(winner, other, experiment_)
                                                                              : std::nullopt) {
                neighbour.causeKey = cause->key;
                neighbour.cause = cause->name;
            }
        } else {
            neighbour.changes = abridged(headlineOf(other.result.log), 300);
        }
        const NamedValues alsoMoved = thoseWhere(rival.configuration, [&](const NamedValue& one) {
            return one.name != rival.parameter && !contains(explanation_.winner, one);
        });
        if (!alsoMoved.empty()) {
            neighbour.changes =
                fmt::format("also {}{}{}", toText(alsoMoved), neighbour.changes.empty() ? "" : "; ", neighbour.changes);
        }
        const auto merit = [](const Neighbour& one) { return std::pair(one.status != Status::Ok, one.timeLost); };
        Neighbour* earlier = findBy(explanation_.neighbours, &Neighbour::parameter, rival.parameter);
        if (earlier == nullptr) {
            explanation_.neighbours.push_back(std::move(neighbour));
        } else if (merit(neighbour) < merit(*earlier)) {
            *earlier = std::move(neighbour);
        }
    }

    bool areApart(const Result& one, const Result& other) const {
        if (std::min(one.rounds.size(), other.rounds.size()) < SpeedUp::fewestRounds) {
            return false;
        }
        const auto isBelow = [this](const Result& faster, const Result& slower) {
            return 1.05 * (std::ranges::max(faster.rounds) + experiment_.timerStep()) < std::ranges::min(slower.rounds);
        };
        return isBelow(one, other) || isBelow(other, one);
    }

    void describeWinner(const VariantProfile& winner) {
        for (const ProfileFigure& figure : figuresOf(winner)) {
            if (figure.name.find(" in the ") == std::string::npos) {
                explanation_.figures.push_back({figure.name, figure.text});
            }
        }
        if (winner.mix) {
            explanation_.figures.push_back({"code", winner.mix->describe()});
        }
    }

    void store() {
        try {
            ResultWriter writer(request_.database, control_.stopToken());
            writer.noteRoofline(experiment_, experiment_.roofline);
            writer.noteExplanation(experiment_, toJson(explanation_));
        } catch (const Error& error) {
            explanation_.notes.push_back(fmt::format("This explanation is not stored: {}", error.what()));
        }
    }

    const Project& project_;
    const ExplainRequest& request_;
    const RunControl& control_;
    Experiment experiment_;
    TuningTask task_;
    ResultReader reader_;
    std::vector<Result> results_;
    Result best_;
    bool isHere_;
    Explanation explanation_;
};

} // namespace

std::optional<StoredWinner> storedWinner(const Project& project, const ExplainRequest& request) {
    if (std::error_code absent; !exists(request.database, absent)) {
        return std::nullopt;
    }
    const ResultReader reader(request.database, termsOf(project).spaces);
    std::vector<Experiment> all = reader.experiments();
    std::ranges::reverse(all);
    for (const Experiment& experiment : all) {
        if (!request.choice.allows(experiment) || !contains(project.kernels, experiment.kernel, &ProjectKernel::name)) {
            continue;
        }
        const TuningTask task = taskOfExperiment(project, experiment);
        const std::optional<Result> best = Summary::of(experiment, reader.results(experiment)).best;
        if (isUpToDate(experiment, task) && best &&
            validIn(task.space, withNames(experiment.parameters, best->configuration))) {
            return StoredWinner{experiment, *best};
        }
    }
    return std::nullopt;
}

Explained explainWinner(const Project& project, const ExplainRequest& request, const RunControl& control,
                        const std::function<void(const std::string&)>& progress) {
    const std::optional<StoredWinner> winner = storedWinner(project, request);
    if (!winner) {
        throw Error::failure("there is no winner for the kernel as it is now; tune it first", {project.file});
    }
    return Explainer(project, request, *winner, control).run(progress);
}

} // namespace tutti
