#include "tune/regression.h"

#include "core/lists.h"
#include "core/stored_formats.h"
#include "core/text.h"
#include "project/plan/plan.h"
#include "space/interpretation.h"
#include "store/sketch.h"
#include "store/summary.h"
#include "tune/quick_time.h"
#include "worker/discovery.h"

#include <cmath>
#include <fmt/format.h>
#include <thread>

namespace tutti {
namespace {

using namespace std::chrono_literals;

/// One entry of the baseline. Release 0.1.0 wrote only what is not optional here.
struct ExportedWinner {
    Experiment experiment; ///< It has the kernel, the device's id and name, the size and the settings.
    NamedValues configuration;
    Nanoseconds time{};
    double quickShare = 1; ///< Its QuickTime over `time`, so that an edit of "time_ms" in the file takes effect.
    double scatter = 0;
    std::optional<bool> coldCaches;
    bool verified = false;
    Json outputs; ///< Sketches of the right answers, if only the default variant vouched for those.
};

ExportedWinner exportedWinnerFrom(const Json& json) {
    ExportedWinner winner;
    winner.experiment.kernel = json.at("kernel");
    winner.experiment.device.id = json.at("device");
    winner.experiment.device.name = json.at("device_name");
    winner.experiment.size = namedValuesFromJson(json.at("size"));
    winner.experiment.search.settings = json.value("settings", std::vector<std::string>());
    winner.configuration = namedValuesFromJson(json.at("config"));
    const double milliseconds = json.at("time_ms");
    winner.quickShare = json.value("quick_share", 1.0);
    winner.scatter = json.value("scatter", 0.0);
    if (milliseconds < 1e-6 || milliseconds > 1e12 || winner.quickShare < 1e-6) {
        throw Error::badInput("a time is not above 0");
    }
    winner.time = std::max(fromSeconds(milliseconds / 1e3), 1ns);
    if (const Json caches = json.value("caches", Json()); caches.is_string()) {
        winner.coldCaches = caches == "cold";
    }
    winner.verified = json.value("verified", false);
    winner.outputs = json.value("outputs", Json());
    return winner;
}

std::vector<ExportedWinner> readBaseline(const Path& file) {
    const Json json = parseShallowJson(readFile(file, 256 * mebibyte), file);
    if (!json.is_object() || !json.value("winners", Json()).is_array()) {
        throw Error::badInput(R"(it has no "winners"; write it with `tutti export PROJECT -o FILE.json`)", {file});
    }
    std::vector<ExportedWinner> winners;
    for (const Json& entry : json["winners"]) {
        try {
            winners.push_back(exportedWinnerFrom(entry));
        } catch (const std::exception& problem) {
            throw Error::badInput(fmt::format("winner {} cannot be read: {}", winners.size() + 1, problem.what()),
                                  {file});
        }
    }
    return winners;
}

class WinnerChecker {
public:
    WinnerChecker(const Project& project, ExportedWinner winner, double threshold, const RunControl& control)
        : project_(project), winner_(std::move(winner)), threshold_(threshold), control_(control) {
        check_.title = winner_.experiment.title();
        check_.before = winner_.time;
    }

    WinnerCheck run(const std::vector<DeviceInfo>& devices) {
        Experiment& experiment = winner_.experiment;
        const DeviceId id = DeviceId::parse(experiment.device.id);
        std::vector<DeviceInfo> alike = thoseWhere(devices, [&](const DeviceInfo& one) {
            return one.backend == id.backend && one.name == experiment.device.name;
        });
        std::ranges::stable_partition(alike, [&](const DeviceInfo& one) { return one.id == experiment.device.id; });
        if (alike.empty()) {
            return conclude(WinnerCheck::Verdict::NotChecked, "this machine has no such device");
        }
        if (!contains(project_.kernels, experiment.kernel, &ProjectKernel::name)) {
            return conclude(WinnerCheck::Verdict::Wrong, "the project no longer has this kernel");
        }
        experiment.device = alike.front();
        experiment.conditions = Json::object();
        TuningTask task = taskOfExperiment(project_, experiment);
        task.flushCache = winner_.coldCaches.value_or(task.flushCache);
        task.counters.clear();

        // A parameter that is new takes its default. A list that is narrower now does not make a winner wrong.
        NamedValues values = winner_.configuration;
        append(values, withNames(task.space.parameters(), task.baseConfiguration(control_.stopToken())));
        const Configuration configuration = completed(task.space, values).value();
        for (const Exclusion& exclusion : exclusionsOf(task.space, configuration)) {
            if (!exclusion.unlisted) {
                return conclude(WinnerCheck::Verdict::Wrong,
                                fmt::format("the space no longer allows it: {} {}", exclusion.name, exclusion.text));
            }
        }
        return measure(task, configuration);
    }

private:
    WinnerCheck conclude(WinnerCheck::Verdict verdict, std::string reason) {
        check_.verdict = verdict;
        check_.reason = std::move(reason);
        return check_;
    }

    /// A slow spell of the machine passes, and so does bad luck with where the buffers lie. So a winner that seems
    /// slower is measured again, after a pause and in a new process, and its best attempt counts.
    WinnerCheck measure(const TuningTask& task, const Configuration& configuration) {
        constexpr int mostAttempts = 5;
        std::string remark;
        for (int attempt = 0; attempt < mostAttempts && (attempt == 0 || isSlower()); ++attempt) {
            if (attempt > 1 && check_.change() > 1) {
                break; // No noise doubles a time twice over.
            }
            std::this_thread::sleep_for(attempt * 250ms);
            const Trials trials = timeAfresh(task, configuration, winner_.experiment.device.id, winner_.time, control_);
            if (const std::string fault = faultIn(trials); !fault.empty()) {
                return conclude(WinnerCheck::Verdict::Wrong, fault);
            }
            weigh(trials.results.front());
            remark = trials.experiment.verified() ? "" : "its outputs are unverified";
        }
        if (isSlower()) {
            return conclude(WinnerCheck::Verdict::Slower, remark);
        }
        const bool faster = -check_.change().value() > std::max(threshold_, check_.noise);
        return conclude(faster ? WinnerCheck::Verdict::Faster : WinnerCheck::Verdict::Passed, remark);
    }

    std::string faultIn(const Trials& trials) const {
        const FullResult& result = trials.results.front();
        if (!result.ok()) {
            return fmt::format("{}: {}", labelOf(result.status), abridged(headlineOf(result.log), 400));
        }
        const Verification verification = trials.experiment.verification();
        if (winner_.verified && !verification.verified && trials.experiment.conditions.contains("reference")) {
            return "it was verified, and its check now proves nothing: " + trials.experiment.check.value().flaw;
        }
        const Json now = exportedOutputsOf(trials.experiment);
        if (!winner_.outputs.is_object() || !now.is_object() ||
            winner_.outputs.value("inputs", "") != now.value("inputs", "")) {
            return {};
        }
        const Json before = winner_.outputs.value("sketches", Json::object());
        for (const auto& [output, sketch] : now["sketches"].items()) {
            if (before.contains(output) && sketchesDiffer(before[output], sketch)) {
                return fmt::format("'{}' is not what it was for the same inputs", output);
            }
        }
        return {};
    }

    void weigh(const FullResult& result) {
        const QuickTime quick = QuickTime::of(result);
        const Nanoseconds now = fromSeconds(toSeconds(quick.time) / winner_.quickShare);
        if (check_.now && *check_.now <= now) {
            return;
        }
        check_.now = now;
        const Nanoseconds step = winner_.experiment.timerStep();
        check_.noise = std::hypot(quick.scatter, winner_.scatter) + toSeconds(step) / toSeconds(winner_.time);
    }

    bool isSlower() const { return check_.change() > std::max(threshold_, check_.noise); }

    const Project& project_;
    ExportedWinner winner_;
    double threshold_;
    const RunControl& control_;
    WinnerCheck check_;
};

} // namespace

std::optional<double> WinnerCheck::change() const {
    return now ? std::optional(toSeconds(*now) / toSeconds(before) - 1) : std::nullopt;
}

const char* nameOf(WinnerCheck::Verdict verdict) {
    constexpr std::array names{"passed", "faster", "slower", "wrong", "not_checked"};
    return names.at(static_cast<std::size_t>(verdict));
}

std::vector<WinnerCheck> checkWinners(const Project& project, const RegressionRequest& request,
                                      const RunControl& control,
                                      const std::function<void(const std::string&)>& progress) {
    std::vector<ExportedWinner> winners = readBaseline(request.baseline);
    std::erase_if(winners, [&](const ExportedWinner& one) { return !request.choice.allows(one.experiment); });
    if (std::ranges::none_of(winners, [&](const ExportedWinner& one) {
            return contains(project.kernels, one.experiment.kernel, &ProjectKernel::name);
        })) {
        throw Error::badInput(request.choice.isEmpty() ? "it has no winner for any of this project's kernels"
                                                       : "it has no winner for that kernel, device and size",
                              {request.baseline});
    }
    std::vector<std::string> backends;
    for (const ExportedWinner& winner : winners) {
        addOnce(backends, DeviceId::parse(winner.experiment.device.id).backend);
    }
    const std::vector<DeviceInfo> devices =
        discoverDevices(control.stopToken(), backends, CompilerIs::Optional).devices;
    std::vector<WinnerCheck> checks;
    for (const ExportedWinner& winner : winners) {
        progress("Checking " + winner.experiment.title());
        checks.push_back(WinnerChecker(project, winner, request.threshold, control).run(devices));
    }
    if (std::ranges::all_of(checks,
                            [](const WinnerCheck& one) { return one.verdict == WinnerCheck::Verdict::NotChecked; })) {
        throw Error::badInput(fmt::format("its winners are for devices that this machine does not have, such as {}; "
                                          "times can be compared only on the same model",
                                          winners.front().experiment.device.name),
                              {request.baseline});
    }
    return checks;
}

std::string describeChecks(std::span<const WinnerCheck> checks) {
    const auto failures = static_cast<std::size_t>(std::ranges::count_if(checks, &WinnerCheck::failed));
    return failures == 0 ? "No regression." : counted(failures, "regression") + ".";
}

Table checkTable(std::span<const WinnerCheck> checks) {
    using enum Table::Unit;
    Table table{
        {"Verdict", {"Baseline", Time}, {"Now", Time}, {"Change", Figure}, {"Noise", Figure}, "Winner of", "Remark"}};
    for (const WinnerCheck& check : checks) {
        const std::optional<double> change = check.change();
        table.add({replaced(nameOf(check.verdict), "_", " "), check.before, check.now ? Table::Cell(*check.now) : "",
                   change ? fmt::format("{:+.1f}%", 100 * *change) : "",
                   change ? fmt::format("{:.1f}%", 100 * check.noise) : "", check.title, check.reason});
    }
    return table;
}

} // namespace tutti
