#include "workflow/loop/story.h"

#include "core/hash.h"
#include "core/text.h"

#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::array stepTitles{"Untuned", "Tuned", "Planned"};

Path folderOfRuns(const Project& project) {
    return cacheFolder() / "runs" / contentHash(weakly_canonical(project.file).string()) /
           contentHash(TUTTI_VERSION " steps " + project.text);
}

std::optional<GraphComparison> keptIn(const Path& file) try { return loadComparison(file); } catch (const Error&) {
    return std::nullopt;
}

std::string gainOf(Nanoseconds before, Nanoseconds after) {
    return before.count() > 0 && after.count() > 0 ? fmt::format("{:.2f}×", toSeconds(before) / toSeconds(after)) : "";
}

} // namespace

void keepComparison(const Project& project, const GraphComparison& comparison) try {
    constexpr std::size_t mostTasks = 100'000;
    const Path folder = folderOfRuns(project);
    std::error_code ignored;
    if (!exists(folder, ignored)) {
        remove_all(folder.parent_path(), ignored);
    }
    remove(folder / "latest", ignored);
    if (comparison.policies.front().shown.tasks.size() * comparison.policies.size() > mostTasks) {
        return;
    }
    create_directories(folder, ignored);
    saveComparison(comparison, folder / "latest");
    if (comparison.best() != nullptr) {
        const Path step = folder / stepTitles.at(comparison.plan ? 2 : comparison.tunedKernels() > 0 ? 1 : 0);
        remove(step, ignored);
        create_hard_link(folder / "latest", step, ignored);
    }
} catch (const Error&) {
    return;
}

std::optional<GraphComparison> latestComparison(const Project& project) {
    return keptIn(folderOfRuns(project) / "latest");
}

Story Story::of(const Project& project) {
    Story story;
    for (const char* title : stepTitles) {
        if (std::optional<GraphComparison> runs = keptIn(folderOfRuns(project) / title);
            runs && runs->best() != nullptr) {
            runs->policies = {*runs->best()};
            story.steps.push_back({title, std::move(*runs)});
        }
    }
    return story;
}

std::vector<std::vector<std::string>> Story::stepTable() const {
    std::vector<std::vector<std::string>> rows{
        {"Step", "Makespan", "Runs", "Gain", "In all", "Result", "Policy", "Devices"}};
    for (const Step& step : steps) {
        const GraphRun& run = step.shown().shown;
        const bool first = &step == steps.data();
        const std::vector<std::size_t> counts = run.tasksPerDevice(step.runs.devices.size());
        std::vector<std::string> used;
        for (std::size_t device = 0; device < counts.size(); ++device) {
            used.insert(used.end(), counts[device] > 0 ? 1 : 0, step.runs.devices[device].id);
        }
        rows.push_back({step.title, formatDuration(run.makespan), std::to_string(step.shown().makespans.size()),
                        first ? "" : gainOf((&step)[-1].shown().shown.makespan, run.makespan),
                        first ? "" : gainOf(steps.front().shown().shown.makespan, run.makespan), run.verdict(),
                        step.shown().policy, join(used, ", ")});
    }
    return rows;
}

std::vector<std::vector<std::string>> Story::kernelTable(const GraphPlan& plan) const {
    std::vector<std::vector<std::string>> rows{{"Kernel"}};
    std::map<std::string, std::vector<Nanoseconds>> sums;
    for (const Step& step : steps) {
        rows[0].push_back(step.title);
        for (std::size_t task = 0; task < plan.tasks.size(); ++task) {
            const runtime::Record& record = step.shown().shown.tasks.at(task);
            sums.try_emplace(plan.kindOf(task), steps.size()).first->second[&step - steps.data()] +=
                Nanoseconds(record.ended - record.started);
        }
    }
    for (const auto& [kernel, times] : sums) {
        std::ranges::transform(times, std::back_inserter(rows.emplace_back(1, kernel)), formatDuration);
    }
    return rows;
}

std::vector<std::vector<std::string>> winnerTable(const GraphComparison& comparison) {
    std::vector<std::vector<std::string>> rows{{"Default", "Winner", "Gain", "Kernel", "Device", "Configuration"}};
    for (const KernelChoice& choice : comparison.choices) {
        if (choice.tunedTime.count() > 0) {
            rows.push_back({choice.defaultTime.count() > 0 ? formatDuration(choice.defaultTime) : "",
                            formatDuration(choice.tunedTime), gainOf(choice.defaultTime, choice.tunedTime),
                            choice.subject, comparison.devices.at(choice.device).id, choice.configuration});
        }
    }
    return rows;
}

} // namespace tutti
