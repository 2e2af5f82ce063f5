#include "cli/graph_options.h"

#include "cli/console.h"
#include "cli/interrupt.h"
#include "core/text.h"
#include "loop/reports.h"
#include "partition/file/scenario_file.h"
#include "trace/formats/formats.h"

#include <fmt/format.h>

namespace tutti::cli {

std::vector<Option> GraphCommand::optionsAround(const std::vector<Option>& own) {
    const auto storeMemoryLimit = [this](double megabytes) { request_.memoryLimit = std::llround(megabytes * 1e6); };
    std::vector<Option> all{
        {"project", "PROJECT", "A .tutti file, its folder, or an IRIS graph", &project_, true},
        {"--variants", "P", "The policy that chooses among a kernel's variants: first, fastest or a plugin's",
         &request_.variants},
        {"--plugin", "LIBRARY", "A policy's library or source, which is then loaded; may be repeated", &plugins_},
        {"--device", "ID",
         "A device, back end, type, or parts such as cuda:0/32+100; may be repeated. Default: all, each GPU once",
         &devices_},
        {"--set", "NAME=VALUE", "Replace one of the graph's sizes; may be repeated", &request_.settings},
        {"--untuned", "", "Run the kernels' default configurations, even where they have winners", &request_.untuned},
        {"--plan", "SCENARIO", "Divide a device and place the tasks as this does, and compare with its prediction",
         &scenario_},
        {"--cpu-workers", "N", "Tasks that the OpenMP device runs at once. Default: the cores",
         Option::whole(&request_.cpuWorkers, 1, 4096)},
        {"--memory-limit", "MB", "The most that is kept on each device. Default: 90% of it",
         Option::Range<double>{storeMemoryLimit, 1e-6, 1e9}},
        {"--timeout", "SECONDS", "The limit on a task. Default: its kernels', else 10",
         Option::seconds(&request_.timeout)},
        {"--history", "FILE", "Where kernels' times are kept. Default: in the cache", &history_},
        {"--trace", "OUT", "Record the run, in a file ending in .json, .pftrace, .paje or .trace", &trace_},
        {"--report", "OUT", "Write a report, ending in .html or .pdf", &report_},
        {"--events", "", "Print each profiling event on standard error", &events_}};
    all.insert(all.begin() + 1, own.begin(), own.end());
    return all;
}

void GraphCommand::completeRequest() {
    request_.devices = join(devices_, ",");
    request_.plugins.assign(plugins_.begin(), plugins_.end());
    request_.history = history_.empty() ? std::nullopt : std::optional<Path>(history_);
    if (!scenario_.empty()) {
        request_.plan = parseScenario(readScenarioText(scenario_), scenario_);
    }
    // Better known now than after the run.
    if (!trace_.empty()) {
        trace::checkTraceName(trace_);
        const AtomicFile writable(trace_);
    }
    if (!report_.empty()) {
        checkReport(report_);
    }
}

GraphComparison GraphCommand::perform() {
    completeRequest();
    keepFreedMemory();
    RunControl control;
    const InterruptHandler interrupts(control);
    plan_.emplace(GraphPlan::of(Project::load(project_), request_.settings, control.stopToken()));
    std::ranges::for_each(plan_->project.warnings, printWarning);
    ProgressBar bar;
    GraphComparison comparison =
        runGraph(*plan_, request_, control,
                 {[&](const RunProgress& progress) { bar.show(progress.phase, progress.done, progress.total); },
                  [&](const Warning& warning) {
                      bar.clear();
                      printWarning(warning);
                  },
                  [&](const std::string& printed) {
                      bar.clear();
                      printNote(printed);
                  }});
    bar.clear();
    for (const PolicyRuns& runs : comparison.policies) {
        if (events_) {
            profiling::Profiler profiler;
            const profiling::Subscription printer = printEvents(profiler, stderr);
            replayRun(runs.shown, comparison.devices, profiler);
        }
        if (!runs.shown.complaint.empty()) {
            printNote(
                located({plan_->project.file}, fmt::format("error: under {}, {}", runs.policy, runs.shown.complaint)));
        }
    }
    if (!trace_.empty()) {
        trace::saveTrace(traceOf(comparison), trace_);
    }
    if (!report_.empty()) {
        writeGraphReport(report_, plan_->project, request_.settings, comparison);
    }
    if (comparison.stopped) {
        printNote("Stopped.");
    }
    return comparison;
}

Json GraphCommand::jsonOf(const GraphComparison& comparison, const PolicyRuns& runs) {
    const GraphRun& run = runs.shown;
    Json devices = Json::object();
    const std::vector<std::size_t> counts = run.tasksPerDevice(comparison.devices.size());
    for (std::size_t device = 0; device < counts.size(); ++device) {
        devices[comparison.devices[device].id] = counts[device];
    }
    Json makespans = Json::array();
    std::ranges::transform(runs.makespans, std::back_inserter(makespans), toMilliseconds);
    Json answer{{"policy", runs.policy},
                {"tasks", run.tasks.size()},
                {"makespan_ms", toMilliseconds(run.makespan)},
                {"makespans_ms", makespans},
                {"verified", run.verified ? Json(*run.verified) : Json()},
                {"verified_against", run.verified == true ? Json(nameOf(run.against)) : Json()},
                {"tasks_per_device", devices},
                {"bytes_moved", run.bytesMoved},
                {"failed", run.countIn(profiling::Failed)},
                {"killed", run.countIn(profiling::Killed)},
                {"tuned", Json::array()}};
    for (const KernelChoice& choice : comparison.choices) {
        if (choice.tunedTime.count() > 0) {
            answer["tuned"].push_back({{"kernel", choice.subject},
                                       {"device", comparison.devices[choice.device].id},
                                       {"config", choice.configuration},
                                       {"time_ms", toMilliseconds(choice.tunedTime)}});
        }
    }
    if (const std::optional<BaselineRuns>& baseline = comparison.baseline) {
        const SpeedUp share = baseline->shareOf(runs);
        answer["baseline"] = {{"name", baseline->name},
                              {"device", baseline->device},
                              {"time_ms", toMilliseconds(baseline->makespan)},
                              {"share", share.factor},
                              {"share_interval", {share.low, share.high}}};
    }
    if (comparison.plan) {
        answer["plan"] = {
            {"predicted_ms", toMilliseconds(comparison.plan->predicted())},
            {"measured_ms", run.finished() ? Json(toMilliseconds(comparison.plan->measured(run))) : Json()}};
    }
    return answer;
}

} // namespace tutti::cli
