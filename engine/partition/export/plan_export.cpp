#include "partition/export/plan_export.h"

#include "core/hash.h"
#include "core/lists.h"
#include "core/text.h"
#include "partition/model/layout.h"
#include "tune/export/c_spelling.h"

#include <fmt/format.h>
#include <numeric>
#include <set>

namespace tutti {
namespace {

constexpr std::string_view planHeader =
#include "plan_header.text"
    ;
constexpr std::string_view planModule =
#include "plan_module.text"
    ;

std::vector<std::int64_t> greenContextsOf(const partition::Scenario& scenario, const partition::Layout& layout) {
    if (const std::size_t queues = layout.queuesInPool(); queues > 1) {
        throw Error::badInput(fmt::format("green contexts cannot run an adaptive pool of {}. Use fixed sub-devices, or "
                                          "let the planner choose them for the device cuda",
                                          counted(queues, "queue")),
                              scenario.policyAt);
    }
    std::vector<std::int64_t> counts;
    for (const partition::Domain& domain : layout.domains) {
        const std::int64_t rest = scenario.gpu.units - std::reduce(counts.begin(), counts.end());
        const auto own = static_cast<std::int64_t>(domain.count);
        counts.push_back(domain.adaptive ? std::max<std::int64_t>(rest - rest % 2, 2) : own + own % 2);
    }
    if (std::reduce(counts.begin(), counts.end()) > scenario.gpu.units) {
        throw Error::badInput(fmt::format("green contexts have even numbers of SMs, and the GPU's {} are too few for "
                                          "parts of {}",
                                          scenario.gpu.units, fmt::join(counts, " + ")),
                              scenario.subDevices[0].where);
    }
    return counts;
}

/// It is ASCII, so no name can end its line. Python reads \u as JSON does, except in pairs of surrogates.
std::string pythonText(const std::string& text) {
    const std::string escaped = Json(text).dump(-1, ' ', true, Json::error_handler_t::replace);
    const bool paired = std::ranges::any_of(text, [](unsigned char byte) { return byte >= 0xf0; });
    return paired ? escaped + R"(.encode("utf-16", "surrogatepass").decode("utf-16"))" : escaped;
}

/// "on 32 SMs: "a", "b", "c" and 7 more", which is safe in a comment of either language.
std::string commentOn(const ExportedPlan& plan, const ExportedPlan::Stream& stream) {
    constexpr std::size_t mostNames = 3;
    std::vector<std::string> names;
    for (const std::string& name : std::span(stream.kernels).first(std::min(stream.kernels.size(), mostNames))) {
        names.push_back(replaced(stringLiteral(abridged(name, 60)), "*", "\\052"));
    }
    const std::size_t more = stream.kernels.size() - names.size();
    return fmt::format("{}{}{}", plan.parts.empty() ? "" : counted(plan.parts[stream.part], "SM") + ": ",
                       names.empty() ? "no kernel" : join(names, ", "),
                       more > 0 ? fmt::format(" and {} more", more) : "");
}

std::string headerOf(const ExportedPlan& plan) {
    std::set<std::string> taken;
    std::string first;
    std::string places;
    std::vector<std::string> rows;
    for (const ExportedPlan::Stream& stream : plan.streams) {
        std::string stem = identifier("TUTTI_STREAM_" + stream.name);
        std::ranges::transform(stem, stem.begin(), [](unsigned char letter) { return std::toupper(letter); });
        std::string name = stem;
        for (int number = 2; !taken.insert(name).second; ++number) {
            name = fmt::format("{}_{}", stem, number);
        }
        if (first.empty()) {
            first = name;
        }
        places += fmt::format("    {} = {}, /* {} */\n", name, rows.size(), commentOn(plan, stream));
        rows.push_back(fmt::format("{{{}, {}}}", stream.part, stream.priority));
    }
    std::string counts;
    for (const std::int64_t count : plan.parts) {
        counts += fmt::format("{}, ", count);
    }
    // Users' text goes in last, so that none of it is taken for a placeholder.
    std::string text(planHeader);
    for (const auto& [placeholder, value] : std::initializer_list<std::pair<const char*, std::string>>{
             {"%HASH%", contentHash(places + counts + join(rows, "")).substr(0, 8)},
             {"%FIRST%", first},
             {"%STREAMS%", std::to_string(rows.size())},
             {"%PARTS%", std::to_string(plan.parts.size())},
             {"%COUNTS%", counts},
             {"%ROWS%", join(rows, ", ")},
             {"%PLACES%", places}}) {
        text = replaced(std::move(text), placeholder, value);
    }
    return text;
}

std::string moduleOf(const ExportedPlan& plan) {
    std::string rows;
    for (const ExportedPlan::Stream& stream : plan.streams) {
        rows += fmt::format("    {}: ({}, {}),  # {}\n", pythonText(stream.name), stream.part, stream.priority,
                            commentOn(plan, stream));
    }
    return replaced(replaced(std::string(planModule), "%COUNTS%", fmt::format("{}", fmt::join(plan.parts, ", "))),
                    "%ROWS%", rows);
}

} // namespace

PlanFormat planFormatNamed(const std::string& name) {
    if (!isAnyOf(lowerCase(name), {"header", "python"})) {
        throw Error::badInput("a plan's format is header or python, not '" + name + "'");
    }
    return lowerCase(name) == "python" ? PlanFormat::Python : PlanFormat::Header;
}

PlanFormat planFormatOf(const Path& file) {
    return lowerCase(file.extension()) == ".py" ? PlanFormat::Python : PlanFormat::Header;
}

ExportedPlan ExportedPlan::of(const partition::Scenario& scenario) {
    const partition::Layout layout = partition::Layout::of(scenario);
    const partition::Scenario apart = partition::withQueuesApart(scenario);
    ExportedPlan plan;
    if (!layout.whole) {
        plan.parts = greenContextsOf(scenario, layout);
    }
    plan.streams.resize(layout.queues);
    for (std::size_t kernel = 0; kernel < layout.kernels.size(); ++kernel) {
        const partition::Layout::Place& place = layout.kernels[kernel];
        Stream& stream = plan.streams[place.queue];
        if (stream.kernels.empty()) {
            stream = {apart.subDevices[apart.kernels[kernel].subDevice].name, place.domain, place.rank};
        }
        stream.priority = std::max(stream.priority, place.rank);
        stream.kernels.push_back(scenario.kernels[kernel].name);
    }
    std::set<int> ranks;
    std::ranges::transform(plan.streams, std::inserter(ranks, ranks.end()), &Stream::priority);
    for (Stream& stream : plan.streams) {
        stream.priority = static_cast<int>(std::distance(ranks.begin(), ranks.find(stream.priority)));
    }
    for (std::size_t part = 0; part < plan.parts.size(); ++part) {
        const partition::Domain& domain = layout.domains[part];
        if (!contains(plan.streams, part, &Stream::part)) {
            plan.streams.push_back({domain.name, part});
        }
        if (!domain.adaptive && plan.parts[part] != static_cast<std::int64_t>(domain.count)) {
            plan.notes.push_back(fmt::format("Green contexts have even numbers of SMs, so '{}' gets {} and not {}.",
                                             domain.name, plan.parts[part], domain.count));
        }
    }
    if (scenario.gpu.unit.lanes != 32 || scenario.gpu.step != 2) {
        plan.notes.push_back(
            fmt::format("The code is for NVIDIA's GPUs, and the plan was made for the {}.", scenario.gpu.name));
    }
    return plan;
}

std::string ExportedPlan::source(PlanFormat format) const {
    return format == PlanFormat::Header ? headerOf(*this) : moduleOf(*this);
}

Json ExportedPlan::json() const {
    Json list = Json::array();
    for (const Stream& stream : streams) {
        list.push_back({{"name", stream.name},
                        {"part", parts.empty() ? Json() : Json(stream.part)},
                        {"priority", stream.priority},
                        {"kernels", stream.kernels}});
    }
    return {{"parts", parts}, {"streams", list}};
}

} // namespace tutti
