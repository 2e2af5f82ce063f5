#include "graph/story.h"

#include "core/cache.h"
#include "core/hash.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"

#include <set>

namespace tutti {
namespace {

constexpr std::array stepTitles{"Untuned", "Tuned", "Planned"};

Path folderOfRuns(const Project& project) {
    return cacheFolder("runs") / contentHash(weakly_canonical(project.file).string()) /
           contentHash(TUTTI_VERSION " story 5 " + project.text);
}

std::optional<GraphComparison> keptIn(const Path& file) try { return loadComparison(file); } catch (const Error&) {
    return std::nullopt;
}

bool haveSameSources(const GraphComparison& first, const GraphComparison& second) {
    return std::ranges::none_of(first.choices, [&](const KernelChoice& one) {
        return std::ranges::any_of(second.choices, [&](const KernelChoice& other) {
            return one.use == other.use && one.variant == other.variant && one.source != other.source;
        });
    });
}

/// "blur + edges".
std::string kernelsOf(const GraphPlan& plan, std::size_t task) {
    std::vector<std::string> names;
    for (const PlannedStep& step : plan.tasks[task].steps) {
        addOnce(names, plan.kindOf(step));
    }
    return names.empty() ? plan.kindOf(task) : join(names, " + ");
}

} // namespace

void keepComparison(const Project& project, const GraphComparison& comparison, bool asStep) try {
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
    saveComparison(comparison, folder / "latest");
    if (asStep && comparison.best() != nullptr) {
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
    const GraphComparison latest = latestComparison(project).value_or(GraphComparison());
    for (const char* title : stepTitles) {
        if (std::optional<GraphComparison> runs = keptIn(folderOfRuns(project) / title);
            runs && runs->best() != nullptr && haveSameSources(*runs, latest)) {
            runs->policies = {*runs->best()};
            story.steps.push_back({title, std::move(*runs)});
        }
    }
    return story;
}

bool Story::isLikeForLike() const {
    std::set<std::pair<std::string, std::set<std::string>>> terms;
    for (const Step& step : steps) {
        std::set<std::string> devices;
        for (const DeviceInfo& device : step.runs.devices) {
            devices.insert(DeviceId::parse(device.id).whole());
        }
        terms.emplace(step.shown().policy + " " + step.runs.options, devices);
    }
    return terms.size() <= 1;
}

Table Story::stepTable() const {
    using enum Table::Unit;
    Table table{{"Step",
                 {"Makespan", Time},
                 {"Runs", Count},
                 {"Gain", Ratio},
                 {"In all", Ratio},
                 "Result",
                 "Policy",
                 "Devices"}};
    for (const Step& step : steps) {
        const GraphRun& run = step.shown().shown;
        const bool first = &step == steps.data();
        const std::vector<std::size_t> counts = run.tasksPerDevice(step.runs.devices.size());
        std::vector<std::string> used;
        for (std::size_t device = 0; device < counts.size(); ++device) {
            if (counts[device] > 0) {
                used.push_back(step.runs.devices[device].id);
            }
        }
        table.add({step.title, run.makespan, step.shown().makespans.size(),
                   first ? "" : step.gainOver((&step)[-1]).brief(), first ? "" : step.gainOver(steps.front()).brief(),
                   run.verdict(), step.shown().policy, join(used, ", ")});
    }
    return table;
}

Table Story::kernelTable(const GraphPlan& plan) const {
    Table table{{"Kernel"}};
    std::map<std::string, std::vector<Nanoseconds>> sums;
    for (const Step& step : steps) {
        table.columns.emplace_back(step.title, Table::Unit::Time);
        for (std::size_t task = 0; task < plan.tasks.size(); ++task) {
            const runtime::Record& record = step.shown().shown.tasks.at(task);
            sums.try_emplace(kernelsOf(plan, task), steps.size()).first->second[&step - steps.data()] +=
                Nanoseconds(record.ended - record.started);
        }
    }
    for (const auto& [kernel, times] : sums) {
        append(table.rows.emplace_back(1, kernel), times);
    }
    return table;
}

Table winnerTable(const GraphComparison& comparison) {
    using enum Table::Unit;
    Table table{{{"Default", Time}, {"Winner", Time}, {"Gain", Ratio}, "Kernel", "Device", "Configuration"}};
    for (const KernelChoice& choice : comparison.choices) {
        if (choice.tunedTime.count() > 0) {
            table.add({choice.defaultTime.count() > 0 ? Table::Cell(choice.defaultTime) : "", choice.tunedTime,
                       choice.gain, choice.subject, comparison.devices.at(choice.device).id, choice.configuration});
        }
    }
    return table;
}

} // namespace tutti
