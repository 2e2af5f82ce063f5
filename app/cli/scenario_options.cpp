#include "cli/scenario_options.h"

#include "cli/interrupt.h"
#include "core/lists.h"
#include "core/text.h"
#include "partition/file/scenario_file.h"
#include "partition/simulation/partition_plugins.h"

namespace tutti::cli {

std::vector<Option> ScenarioCommand::withPolicyOptions(const std::vector<Option>& own) {
    std::vector<Option> all{
        scenarioOption(),
        {"--policy", "P", "partitions, leftover, priority, fixed, adaptive or a plugin's name. Default: the scenario's",
         &policy_},
        {"--scheduling", "S", "Of workgroups: latency or occupancy. Default: the scenario's", &scheduling_},
        {"--plugin", "LIBRARY", "A partition policy's library or source, which is then loaded; may be repeated",
         &plugins_}};
    append(all, own);
    return all;
}

std::vector<Option> ScenarioCommand::deviceOptions() {
    return {{"--device", "ID", "Default: the one that it names or was calibrated on, else the best", &device_},
            {"--timeout", "SECONDS", "The limit on one step, beyond ten times its predicted length. Default: 60",
             Option::seconds(&timeout_)}};
}

int ScenarioCommand::run(bool json) {
    const InterruptHandler interrupts(control_);
    text_ = readScenarioText(file_);
    scenario_ = asRead_ = parseScenario(text_, file_);
    if (!policy_.empty()) {
        scenario_.policy = partition::isBuiltIn(lowerCase(policy_)) ? lowerCase(policy_) : policy_;
        scenario_.policyAt = {file_};
    }
    if (const std::string name = lowerCase(scheduling_); name == "latency" || name == "occupancy") {
        scenario_.scheduling = name == "latency" ? partition::Scheduling::Latency : partition::Scheduling::Occupancy;
    } else if (!name.empty()) {
        throw Error::badInput("--scheduling must be latency or occupancy, not '" + scheduling_ + "'");
    }
    return perform(json);
}

SimulationRequest ScenarioCommand::request() {
    std::vector<Warning> warnings;
    SimulationRequest made{.plugins =
                               pluginsOfKind(PolicyKind::Partition, {plugins_.begin(), plugins_.end()}, warnings),
                           .stop = control_.stopToken(),
                           .progress = [this, since = Stopwatch()](double share) {
                               if (since.elapsed() > std::chrono::milliseconds(200)) {
                                   bar_.show("Simulating", std::llround(100 * share), 100);
                               }
                           }};
    std::ranges::for_each(warnings, printWarning);
    return made;
}

DeviceSession ScenarioCommand::openSession(bool calibrated) {
    const DeviceInfo device = DeviceSession::deviceFor(scenario_, device_, control_.stopToken());
    if (calibrated) {
        checkCalibratedFor(scenario_, device);
    }
    return {scenario_, device, control_, sessionOptions()};
}

DeviceSession::Options ScenarioCommand::sessionOptions() {
    return {timeout_.value_or(std::chrono::seconds(60)),
            [this](const std::string& phase, double share) { bar_.show(phase, std::llround(100 * share), 100); }};
}

void ScenarioCommand::save(partition::Scenario changed, const Path& file) const {
    changed.file = file;
    const std::string text = rewriteScenario(text_, asRead_, changed);
    if (std::error_code absent; equivalent(file, asRead_.file, absent) && is_regular_file(file, absent)) {
        const Path backup = keepBackup(file, readRawFile(file, partition::Scenario::maxFileBytes));
        printNote("The scenario as it was is kept in " + backup.string());
    }
    saveFile(file, text);
}

void ScenarioCommand::print(const Table& table) {
    bar_.clear();
    printListing(table);
}

Json ScenarioCommand::jsonOf(const partition::Scenario& scenario, const partition::Assessment& assessment) {
    Json kernels = Json::array();
    for (const partition::KernelVerdict& verdict : assessment.kernels) {
        const partition::Kernel& kernel = scenario.kernels[kernels.size()];
        const partition::Footprint footprint = kernel.footprint(scenario.gpu);
        kernels.push_back({{"name", kernel.name},
                           {"start_us", microseconds(verdict.start)},
                           {"end_us", microseconds(verdict.end)},
                           {"slowdown", verdict.slowdown},
                           {"latency_us", microseconds(verdict.medianLatency)},
                           {"latency_95_us", microseconds(verdict.latency95)},
                           {"worst_latency_us", microseconds(verdict.worstLatency)},
                           {"missed_deadlines", verdict.missedDeadlines},
                           {"workgroups_per_cu", footprint.perUnit},
                           {"limited_by", footprint.limitedBy}});
    }
    return {{"makespan_us", microseconds(assessment.makespan)},
            {"utilization", assessment.utilization > 0 ? Json(assessment.utilization) : Json()},
            {"fairness", assessment.fairness},
            {"kernels", kernels}};
}

} // namespace tutti::cli
