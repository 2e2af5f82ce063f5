#include "capture/survey.h"

#include "core/encoding.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/symbol_names.h"
#include "trace/analysis/analysis.h"

#include <fmt/format.h>
#include <unordered_map>
#include <unordered_set>

namespace tutti::capture {
namespace {

bool answersTo(const std::string& symbol, const std::string& name) {
    const FunctionName own = FunctionName::of(symbol);
    const FunctionName wanted = FunctionName::of(name);
    const auto agree = [](const std::vector<std::string>& given, const std::vector<std::string>& whole) {
        return given.empty() || replaced(join(given, ","), " ", "") == replaced(join(whole, ","), " ", "");
    };
    return name.empty() ||
           (("::" + own.qualified).ends_with("::" + wanted.qualified) &&
            agree(wanted.templateArguments, own.templateArguments) && agree(wanted.parameters, own.parameters));
}

[[noreturn]] void refuseAbsent(const RunLog& log, const std::string& name) {
    constexpr std::size_t mostListed = 30;
    const std::string ending = log.exit.succeeded() ? "" : fmt::format(" The program {}.", log.exit.describe());
    const std::vector<KernelCost> costs = kernelCostsIn(log);
    if (costs.empty()) {
        throw Error::failure(log.whyEmpty().empty() ? "no kernel ran." + ending : "no kernel ran: " + log.whyEmpty());
    }
    if (std::ranges::any_of(costs, [&](const KernelCost& cost) { return answersTo(cost.symbol, name); })) {
        throw Error::failure(fmt::format("{} cannot be captured, because its launches are part of a CUDA graph; run "
                                         "the program without graphs",
                                         name));
    }
    std::vector<std::string> names;
    std::string list;
    for (const KernelCost& cost : std::span(costs).first(std::min(costs.size(), mostListed))) {
        const FunctionName own = FunctionName::of(cost.symbol);
        names.push_back(own.bare());
        list += fmt::format("\n  {} ({} in {})", trace::shortName(own.instance(), 200), formatDuration(cost.time),
                            counted(cost.launches, "run"));
    }
    if (costs.size() > mostListed) {
        list += fmt::format("\n  and {} more", costs.size() - mostListed);
    }
    throw Error::badInput(fmt::format("the program never launched '{}'{}{}{} It launched:{}", name,
                                      suggestion(name, names), suggestion(name, names).empty() ? "." : "", ending,
                                      list));
}

/// Which of its pointers are the same.
std::vector<std::size_t> aliasesIn(const probe::ProgramLaunch& launch) {
    std::vector<probe::Address> addresses;
    std::vector<std::size_t> firsts;
    for (const probe::Parameter& parameter : launch.parameters) {
        for (const auto& [position, memory] : parameter.pointers) {
            addresses.push_back(parameter.wordAt(position));
            firsts.push_back(std::ranges::find(addresses, addresses.back()) - addresses.begin());
        }
    }
    return firsts;
}

} // namespace

std::vector<KernelCost> kernelCostsIn(const RunLog& log) {
    std::map<std::string_view, KernelCost> bySymbol;
    for (const ProcessLog& process : log.processes) {
        std::unordered_set<std::uint64_t> trials;
        for (const probe::LoggedLaunch& launch : process.all.launches) {
            if (launch.isTrial) {
                trials.insert(launch.made.correlation);
            }
        }
        for (const probe::Activity& activity : process.all.activities) {
            if (activity.kind == probe::Activity::Kind::Kernel && !trials.contains(activity.correlation)) {
                KernelCost& cost = bySymbol[process.all.names.at(activity.name)];
                ++cost.launches;
                cost.time += activity.end - activity.start;
            }
        }
    }
    std::vector<KernelCost> costs = listOf(bySymbol, [](const auto& entry) {
        return KernelCost{std::string(entry.first), entry.second.launches, entry.second.time};
    });
    std::ranges::stable_sort(costs, std::greater(), &KernelCost::time);
    return costs;
}

std::vector<TimedLaunch> launchesOf(const RunLog& log, const std::string& name) {
    std::vector<TimedLaunch> launches;
    std::map<std::string_view, bool> isNamed;
    for (std::size_t process = 0; process < log.processes.size(); ++process) {
        const probe::LogBatch& all = log.processes[process].all;
        std::unordered_map<std::uint64_t, const probe::Activity*> kernels;
        for (const probe::Activity& activity : all.activities) {
            kernels.emplace(activity.correlation, &activity);
        }
        for (const probe::LoggedLaunch& launch : all.launches) {
            const auto [named, isNew] = isNamed.try_emplace(launch.made.function);
            named->second = isNew ? answersTo(launch.made.function, name) : named->second;
            if (const auto ran = kernels.find(launch.made.correlation);
                named->second && !launch.isTrial && ran != kernels.end()) {
                launches.push_back({&launch, ran->second, process});
            }
        }
    }
    std::ranges::stable_sort(launches, {}, [](const TimedLaunch& launch) { return launch.ran->start; });
    for (std::size_t place = 0; place < launches.size(); ++place) {
        launches[place].number = place + 1;
    }
    return launches;
}

std::vector<TimedLaunch> capturableLaunchesOf(const RunLog& log, const std::string& name) {
    const std::vector<TimedLaunch> all = launchesOf(log, name);
    if (all.empty()) {
        refuseAbsent(log, name);
    }
    std::vector<TimedLaunch> free = thoseWhere(all, [](const TimedLaunch& one) { return one.made().obstacle.empty(); });
    if (free.empty()) {
        throw Error::failure(fmt::format("the launches of {} cannot be captured, because {}",
                                         FunctionName::of(all.front().made().function).bare(),
                                         all.front().made().obstacle));
    }
    return free;
}

TimedLaunch Shape::typical() const {
    std::vector<TimedLaunch> sorted = launches;
    const auto middle = sorted.begin() + (std::ssize(sorted) - 1) / 2;
    std::ranges::nth_element(sorted, middle, {}, &TimedLaunch::time);
    return *middle;
}

std::vector<Shape> shapesOf(const std::vector<TimedLaunch>& launches,
                            const std::function<probe::LaunchPattern(const probe::ProgramLaunch&)>& patternOf) {
    std::vector<Shape> shapes;
    std::unordered_map<std::string, std::size_t> places;
    for (const TimedLaunch& launch : launches) {
        probe::LaunchPattern pattern = patternOf(launch.made());
        const auto [entry, isNew] =
            places.try_emplace(encode(std::pair(pattern, aliasesIn(launch.made()))), shapes.size());
        if (isNew) {
            shapes.push_back({std::move(pattern)});
        }
        shapes[entry->second].launches.push_back(launch);
        shapes[entry->second].time += launch.time();
    }
    std::ranges::stable_sort(shapes, std::greater(), &Shape::time);
    return shapes;
}

} // namespace tutti::capture
