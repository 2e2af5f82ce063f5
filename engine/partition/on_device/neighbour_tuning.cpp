#include "partition/on_device/neighbour_tuning.h"

#include "core/lists.h"
#include "core/text.h"
#include "search/search.h"
#include "search/strategies.h"
#include "space/search_table.h"

#include <deque>
#include <fmt/format.h>

namespace tutti {
namespace {

class NeighbourTuner {
public:
    NeighbourTuner(const partition::Scenario& scenario, const DeviceInfo& device, const NeighbourRequest& request,
                   const RunControl& control, const DeviceSession::Options& options)
        : given_(scenario), device_(device), request_(request), control_(control), options_(options) {
        result_.goal = request.goal;
    }

    NeighbourTuning run() && {
        const partition::RealKernel& code = *given_.kernels[request_.kernel].code;
        const Inspection inspection(Project::load(code.project), code.kernel, device_, std::nullopt,
                                    Setting::parseAll(Setting::textOf(code.size)), code.configuration, control_);
        if (inspection.task().space.parameters().empty()) {
            throw Error::badInput(fmt::format("'{}' has no parameters to tune on {}; give its project a space",
                                              given_.kernels[request_.kernel].name, device_.id),
                                  code.where);
        }
        openSession();
        searchConfigurations(inspection);
        runPromising();
        runFinals();
        return std::move(result_);
    }

private:
    struct Candidate {
        Configuration configuration;
        NamedValues values;
        Time alone = 0;
        bool asGiven = false;
        bool failed = false;
        std::vector<partition::Plan> plans; ///< The best of each kind, best first. Empty if it was ruled out.
    };

    /// A configuration with a plan, and each check of them.
    struct Arrangement {
        Candidate* candidate = nullptr;
        partition::Plan plan;
        std::vector<DeviceCheck> checks;
    };

    static constexpr std::size_t promising = 6;
    static constexpr std::size_t finalists = 3;
    static constexpr std::size_t passes = 5;

    /// The steps of the first calibration are shown. Those of later ones would hide the search's own progress.
    void openSession() {
        const bool first = !session_;
        quiet_ = !first;
        session_.reset();
        session_.emplace(given_, device_, control_,
                         DeviceSession::Options{options_.limit, [this](const std::string& phase, double share) {
                                                    if (!quiet_) {
                                                        options_.progress(phase, share);
                                                    }
                                                }});
        partition::Scenario calibrated = session_->calibrate().scenario;
        if (first) {
            calibrated_ = std::move(calibrated);
            calibrated_.scheduling = partition::Scheduling::Latency;
        }
        quiet_ = true;
        loaded_ = nullptr;
    }

    void noteFailure(const NamedValues& values, const std::string& cause) {
        if (++result_.failed == 1) {
            result_.firstFailure = toText(values) + ": " + trimmed(cause);
        }
    }

    /// A configuration that fails on a part may have spoilt the device or ended the worker, so the session starts anew.
    template <typename Action>
    void withCandidate(Candidate& candidate, const Action& action) {
        try {
            if (std::exchange(loaded_, &candidate) != &candidate) {
                session_->reconfigure(request_.kernel, candidate.configuration);
            }
            action();
        } catch (const Error& error) {
            candidate.failed = true;
            noteFailure(candidate.values, error.cause());
            openSession();
        }
    }

    std::pair<double, double> scoreOf(const partition::Assessment& assessment) const {
        const partition::Score score = partition::scoreOf(calibrated_, request_.goal, assessment);
        return {score[0], score[1]};
    }

    bool mayWin(const partition::Plan& plan) const { return request_.kind.empty() || plan.kind == request_.kind; }

    const partition::Plan* bestPlanOf(const Candidate& candidate) const {
        const auto best = std::ranges::find_if(candidate.plans, [this](const auto& plan) { return mayWin(plan); });
        return candidate.failed || best == candidate.plans.end() ? nullptr : &*best;
    }

    void planFor(Candidate& candidate) {
        withCandidate(candidate, [&] {
            partition::Scenario scenario = session_->recalibrate(calibrated_, request_.kernel);
            for (const std::size_t kernel : session_->sharersOf(request_.kernel)) {
                scenario.kernels[kernel].code->configuration = candidate.values;
            }
            candidate.plans = planPartitions(
                scenario, request_.goal,
                {partition::Abilities::of(device_.id, scenario.gpu.plainFunctions), control_.stopToken()});
        });
    }

    /// Returns a cost that orders candidates as the scores of their best plans do.
    double evaluate(Candidate& candidate) {
        // No plan lets the kernel end sooner than it does with the whole device to itself.
        const double soonest =
            static_cast<double>(candidate.alone) * static_cast<double>(given_.kernels[request_.kernel].repeats);
        const bool byMakespan = request_.goal.kind == partition::Goal::Kind::Makespan;
        if (byMakespan && !candidate.asGiven && soonest > 1.25 * leastCost_) {
            return soonest;
        }
        planFor(candidate);
        const partition::Plan* best = bestPlanOf(candidate);
        if (best == nullptr) {
            return failedCost;
        }
        const auto [first, second] = scoreOf(best->assessment);
        const double cost = byMakespan ? first : first + second / (second + 1e9);
        leastCost_ = std::min(leastCost_, cost);
        return cost;
    }

    void searchConfigurations(const Inspection& inspection) {
        const TuningTask& task = inspection.task();
        const Enumerator enumerator(task.space, control_.stopToken());
        ConfigurationTable table =
            makeSearchTable(enumerator, {.budget = request_.budget, .wanted = inspection.configuration()}).table;
        SearchProblem problem{.table = &table, .budget = request_.budget, .batch = 8};
        const std::optional<Row> own = table.find(inspection.configuration());
        if (own) {
            problem.start = {*own};
        }
        Search search(builtInStrategy("auto"), problem);
        TrialRunner runner(device_.id, inspection.folder(), control_);
        while (!search.pending().empty()) {
            const std::vector<Row> rows(search.pending().begin(), search.pending().end());
            const auto showProgress = [&] {
                options_.progress("Trying configurations",
                                  static_cast<double>(result_.tried) / static_cast<double>(search.total()));
            };
            showProgress();
            const Trials trials = runner.run(task, listOf(rows, [&](Row row) { return table.configuration(row); }));
            for (std::size_t place = 0; place < rows.size(); ++place, ++result_.tried) {
                showProgress();
                const FullResult& trial = trials.results[place];
                Candidate candidate;
                candidate.configuration = table.configuration(rows[place]);
                candidate.values = withNames(task.space.parameters(), candidate.configuration);
                candidate.alone = trial.timing.median.count();
                candidate.asGiven = rows[place] == own;
                if (!trial.ok()) {
                    noteFailure(candidate.values, trial.log);
                }
                search.tell({trial.ok() ? evaluate(candidates_.emplace_back(std::move(candidate))) : failedCost});
            }
        }
    }

    void check(Arrangement& arrangement) {
        Candidate& candidate = *arrangement.candidate;
        withCandidate(candidate, [&] {
            DeviceCheck made = session_->check(arrangement.plan.scenario, {}, passes);
            if (!made.complaint.empty()) {
                throw Error::failure(made.complaint);
            }
            arrangement.checks.push_back(std::move(made));
        });
    }

    /// Runs the pair unless it has run. Null if the configuration has failed.
    Arrangement* arranged(Candidate& candidate, const partition::Plan& plan) {
        auto known = std::ranges::find_if(arrangements_, [&](const Arrangement& one) {
            return one.candidate == &candidate && one.plan.describe() == plan.describe();
        });
        if (known == arrangements_.end() && !candidate.failed) {
            arrangements_.push_back({&candidate, plan});
            known = std::prev(arrangements_.end());
            check(*known);
        }
        return candidate.failed ? nullptr : &*known;
    }

    /// The check whose score is the median.
    const DeviceCheck& checkOf(const Arrangement& arrangement) const {
        auto checks = listOf(arrangement.checks, [](const DeviceCheck& one) { return &one; });
        std::ranges::sort(checks, {}, [this](const DeviceCheck* one) { return scoreOf(one->measured); });
        return *checks.at(checks.size() / 2);
    }

    std::pair<double, double> measuredScore(const Arrangement* arrangement) const {
        return scoreOf(checkOf(*arrangement).measured);
    }

    /// Moves CUs between the tuned kernel's part and the largest other, for as long as the device says that it helps.
    void refineSplit(const Arrangement* best) {
        const std::size_t own = best->plan.scenario.kernels[request_.kernel].subDevice;
        std::size_t other = own;
        for (const partition::Kernel& kernel : best->plan.scenario.kernels) {
            const std::vector<partition::SubDevice>& parts = best->plan.scenario.subDevices;
            if (kernel.subDevice != own && (other == own || parts[kernel.subDevice].units > parts[other].units)) {
                other = kernel.subDevice;
            }
        }
        const std::int64_t step = calibrated_.gpu.step;
        std::int64_t stride = std::max<std::int64_t>(calibrated_.gpu.units / step / 32, 1);
        while (best->plan.kind == "fixed" && other != own && stride > 0) {
            const Arrangement* before = best;
            for (const std::int64_t moved : {stride * step, -stride * step}) {
                partition::Plan plan = before->plan;
                plan.scenario.subDevices[own].units += moved;
                plan.scenario.subDevices[other].units -= moved;
                if (std::min(plan.scenario.subDevices[own].units, plan.scenario.subDevices[other].units) <= 0 ||
                    !predict(plan)) {
                    continue;
                }
                const Arrangement* tried = arranged(*best->candidate, plan);
                if (tried == nullptr) {
                    return;
                }
                if (measuredScore(tried) < measuredScore(best)) {
                    best = tried;
                }
            }
            if (best == before) {
                stride /= 2;
            }
        }
    }

    /// False if the plan cannot run, as when a pipe's ends no longer fit.
    bool predict(partition::Plan& plan) const try {
        const std::optional<partition::Assessment> predicted =
            Simulation::of(plan.scenario, {.stop = control_.stopToken()}).assessment;
        plan.assessment = predicted.value_or(partition::Assessment());
        return predicted.has_value();
    } catch (const Error&) {
        return false;
    }

    /// Those that may win, best first. With a `candidate`, only its own.
    std::vector<Arrangement*> leaders(std::size_t most, const Candidate* candidate = nullptr) {
        std::vector<Arrangement*> all;
        for (Arrangement& one : arrangements_) {
            if (!one.candidate->failed && mayWin(one.plan) && (candidate == nullptr || one.candidate == candidate)) {
                all.push_back(&one);
            }
        }
        std::ranges::stable_sort(all, {}, [this](const Arrangement* one) { return measuredScore(one); });
        all.resize(std::min(all.size(), most));
        return all;
    }

    Candidate* fastestAlone() {
        const auto fastest = std::ranges::min_element(
            candidates_, {}, [](const Candidate& one) { return std::pair(one.failed, one.alone); });
        return fastest == candidates_.end() || fastest->failed ? nullptr : &*fastest;
    }

    void runPromising() {
        std::vector<Candidate*> ranked;
        for (Candidate& candidate : candidates_) {
            if (bestPlanOf(candidate) != nullptr) {
                ranked.push_back(&candidate);
            }
        }
        std::ranges::stable_sort(ranked, {},
                                 [this](const Candidate* one) { return scoreOf(bestPlanOf(*one)->assessment); });
        std::size_t worked = 0;
        for (auto candidate = ranked.begin(); candidate != ranked.end() && worked < promising; ++candidate) {
            options_.progress("Running beside the neighbours", static_cast<double>(worked) / promising);
            if (const Arrangement* first = arranged(**candidate, *bestPlanOf(**candidate))) {
                refineSplit(first);
                ++worked;
            }
        }
    }

    /// What the winner is compared with: the fastest configuration alone, and the scenario's own, each on plain streams
    /// and with its best plan.
    std::vector<Arrangement*> runBaselines() {
        std::vector<Arrangement*> baselines;
        for (Candidate* candidate : {fastestAlone(), findBy(candidates_, &Candidate::asGiven, true)}) {
            if (candidate == nullptr) {
                continue;
            }
            if (const partition::Plan* plain = findBy(candidate->plans, &partition::Plan::kind, "leftover")) {
                baselines.push_back(arranged(*candidate, *plain));
            }
            if (const partition::Plan* best = bestPlanOf(*candidate)) {
                if (const Arrangement* first = arranged(*candidate, *best)) {
                    refineSplit(first);
                }
                append(baselines, leaders(1, candidate));
            }
        }
        std::erase(baselines, nullptr);
        return baselines;
    }

    /// The finalists are measured again in turns, and from nothing, since a lucky time is what made some of them lead.
    void runFinals() {
        constexpr int rounds = 3;
        const std::vector<Arrangement*> baselines = runBaselines();
        std::vector<Arrangement*> field = leaders(finalists);
        std::ranges::for_each(baselines, [&](Arrangement* one) { addOnce(field, one); });
        std::ranges::for_each(field, [](Arrangement* one) { one->checks.clear(); });
        for (int round = 0; round < rounds; ++round) {
            options_.progress("Measuring the finalists", static_cast<double>(round) / rounds);
            for (Arrangement* one : field) {
                if (!one->candidate->failed) {
                    check(*one);
                }
            }
        }
        std::erase_if(field, [](const Arrangement* one) { return one->candidate->failed; });
        std::ranges::stable_sort(
            field, {}, [this](const Arrangement* one) { return std::pair(!mayWin(one->plan), measuredScore(one)); });
        if (field.empty() || !mayWin(field.front()->plan)) {
            throw Error::failure(result_.failed == 0
                                     ? fmt::format("no plan of the kind '{}' can run", request_.kind)
                                     : "no configuration worked beside the other kernels. The first was " +
                                           abridged(result_.firstFailure, 4000),
                                 {given_.file});
        }
        for (const Arrangement* one : field) {
            const bool fastest = one->candidate == fastestAlone();
            NeighbourTuning::Entry& entry = result_.entries.emplace_back();
            entry.configuration = one->candidate->values;
            entry.plan = one->plan;
            entry.check = checkOf(*one);
            entry.alone = one->candidate->alone;
            entry.fastestAlone = fastest;
            entry.asGiven = one->candidate->asGiven;
            entry.isBaseline = fastest && one->plan.kind == "leftover";
        }
        result_.arrangements = arrangements_.size();
        result_.runTogether = static_cast<std::size_t>(std::ranges::count_if(candidates_, [this](const Candidate& one) {
            return contains(arrangements_, &one, &Arrangement::candidate);
        }));
    }

    const partition::Scenario& given_;
    const DeviceInfo& device_;
    const NeighbourRequest& request_;
    const RunControl& control_;
    const DeviceSession::Options& options_;
    bool quiet_ = false;
    std::optional<DeviceSession> session_;
    partition::Scenario calibrated_;
    std::deque<Candidate> candidates_; ///< Those that are right when they run alone.
    const Candidate* loaded_ = nullptr;
    double leastCost_ = HUGE_VAL;
    std::deque<Arrangement> arrangements_;
    NeighbourTuning result_;
};

} // namespace

NeighbourTuning tuneForNeighbours(const partition::Scenario& scenario, const DeviceInfo& device,
                                  const NeighbourRequest& request, const RunControl& control,
                                  const DeviceSession::Options& options) {
    const partition::Kernel& kernel = scenario.kernels.at(request.kernel);
    if (!kernel.code) {
        throw Error::badInput(
            fmt::format(R"(kernel '{}' has no code to tune: give it "run": {{"project": ..., "kernel": ...}})",
                        kernel.name),
            kernel.where);
    }
    if (!pipesOf(scenario, request.kernel).empty()) {
        throw Error::badInput(
            fmt::format("kernel '{}' uses a pipe, so its configurations cannot be verified alone", kernel.name),
            kernel.where);
    }
    return NeighbourTuner(scenario, device, request, control, options).run();
}

} // namespace tutti
