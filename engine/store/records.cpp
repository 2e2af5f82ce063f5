#include "store/records.h"

#include "core/error.h"
#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {

const char* nameOf(Status status) {
    static constexpr const char* names[] = {"ok", "compile_error", "runtime_error", "timeout", "wrong_result"};
    return names[static_cast<int>(status)];
}

const char* labelOf(Status status) {
    static constexpr const char* labels[] = {"ok", "compile error", "runtime error", "time-out", "wrong result"};
    return labels[static_cast<int>(status)];
}

Status statusFromName(std::string_view name) {
    for (const Status status : allStatuses) {
        if (name == nameOf(status)) {
            return status;
        }
    }
    throw Error::badInput(fmt::format("unknown status '{}'", name));
}

const char* nameOf(PassedOver reason) {
    static constexpr const char* names[] = {"", "unchecked", "outside_space", "unconfirmed"};
    return names[static_cast<int>(reason)];
}

const char* labelOf(PassedOver reason) {
    static constexpr const char* labels[] = {"", "not checked again", "not in the space", "unconfirmed"};
    return labels[static_cast<int>(reason)];
}

Verification Experiment::verification(bool graphChecked) const {
    Verification found{.verified = conditions.contains("reference")};
    if (found.verified && hasPresentChecks()) {
        found.against = againstNamed(conditions["checks"].value("against", ""));
    } else if (found.verified) {
        const Json& reference = conditions["reference"];
        found.against = reference.contains("configuration") ? Against::Default
                        : reference.is_object()             ? Against::Reference
                                                            : Against::Expected;
        found.notes.emplace_back("Release 0.1.0 stored these results, and its checks let some wrong kernels pass. Tune "
                                 "again to check them.");
    }
    if (check && !check->flaw.empty()) {
        found.verified = false;
        found.notes.push_back(unverifiedBecause(check->flaw));
    }
    if (graphChecked && !found.verified) {
        return {true, Against::Graph};
    }
    if (found.verified && check && !check->unchecked.empty()) {
        found.notes.push_back(fmt::format("The project gives no right answer for {}, so that is not checked.",
                                          join(check->unchecked, " or ")));
    }
    if (check && check->defaultChanged) {
        found.notes.emplace_back(
            "An edit has changed the default variant's outputs, and the other variants are compared with the new ones. "
            "If that was not meant, undo the edit. `tutti keep`, or Keep Outputs, makes right outputs the reference.");
    }
    return found;
}

std::optional<bool> Experiment::coldCaches() const {
    if (conditions.contains("run") || !conditions.contains("timing")) {
        return std::nullopt;
    }
    return conditions["timing"].value("flush_cache", false);
}

std::string Experiment::title() const {
    return fmt::format("{}{}{} on {} ({})", kernel, size.empty() ? "" : ", ", toText(size), device.id, device.name);
}

std::vector<std::string> usualColumns() {
    return {timeColumn,    "gflop_per_s",  "gb_per_s",  "registers",
            "spill_bytes", "shared_bytes", "occupancy", errorColumn};
}

std::optional<Value> valueOf(const Experiment& experiment, const Result& result, const std::string& column) {
    if (column == timeColumn || column == "gflop_per_s" || column == "gb_per_s") {
        const double work = column == "gb_per_s" ? experiment.bytes : experiment.flops;
        const Nanoseconds time = result.timing.median;
        return !result.ok()           ? std::nullopt
               : column == timeColumn ? std::optional<Value>(toMilliseconds(time))
               : work > 0             ? std::optional<Value>(work / static_cast<double>(time.count()))
                                      : std::nullopt;
    }
    const KernelResources& used = result.resources;
    for (const auto& [name, count] : {std::pair("registers", used.registers),
                                      {"spill_bytes", used.spillBytes},
                                      {"shared_bytes", used.sharedBytes}}) {
        if (column == name && count) {
            return *count;
        }
    }
    if (column == "occupancy" && result.occupancy) {
        return *result.occupancy;
    }
    if (const auto metric = result.metrics.find(column); metric != result.metrics.end()) {
        return metric->second;
    }
    if (const auto place = std::ranges::find(experiment.parameters, column); place != experiment.parameters.end()) {
        return result.configuration[place - experiment.parameters.begin()];
    }
    return column == "status" ? std::optional<Value>(nameOf(result.status)) : std::nullopt;
}

std::vector<double> costsOf(const Experiment& experiment, const Result& result) {
    const Goal& goal = experiment.search.goal;
    return result.ok() ? goal.costs([&](const std::string& column) { return valueOf(experiment, result, column); })
                       : std::vector(goal.objectives.size(), HUGE_VAL);
}

std::vector<std::size_t> bestByGoal(const Experiment& experiment, std::span<const Result> results, std::size_t most) {
    const bool plain = experiment.search.goal.isPlain();
    std::vector<std::tuple<std::vector<double>, Nanoseconds, std::size_t>> merits;
    for (std::size_t place = 0; place < results.size(); ++place) {
        std::vector<double> costs = plain ? std::vector<double>() : costsOf(experiment, results[place]);
        if (results[place].canWin() && (plain || Goal::isWithinLimits(costs.front()))) {
            merits.emplace_back(std::move(costs), results[place].timing.median, place);
        }
    }
    std::vector<std::size_t> places(std::min(most, merits.size()));
    std::ranges::partial_sort(merits, merits.begin() + std::ssize(places));
    for (std::size_t i = 0; i < places.size(); ++i) {
        places[i] = std::get<2>(merits[i]);
    }
    return places;
}

std::optional<SpeedUp> Baseline::shareFor(const RepeatedTime& variant, Nanoseconds timerStep) const {
    return failure.empty() ? std::optional(SpeedUp::of({time, rounds}, variant, timerStep)) : std::nullopt;
}

SpeedUp EarlierRun::changeTo(const RepeatedTime& now, Nanoseconds timerStep) const {
    constexpr double drift = 1.02; // The two were not measured in turns, so their rounds do not show all the noise.
    const SpeedUp change = SpeedUp::of({time, rounds}, now, timerStep);
    return {change.factor, change.low / drift, change.high * drift};
}

std::string EarlierRun::describe(const SpeedUp& change) const {
    return fmt::format("{}, which took {}{}{}", change.describe(title()), formatDuration(time),
                       changes.empty() ? "" : "; what changed: ", join(changes, ", "));
}

Json toJson(const EarlierRun& run) {
    return {{"started_at", run.startedAt},  {"chosen", run.isChosen}, {"changes", run.changes},
            {"config", toJson(run.winner)}, {"time_ns", run.time},    {"rounds_ns", run.rounds}};
}

EarlierRun earlierRunFromJson(const Json& json) {
    EarlierRun run{.startedAt = json.at("started_at"), .isChosen = json.at("chosen")};
    json.at("changes").get_to(run.changes);
    run.winner = namedValuesFromJson(json.at("config"));
    run.time = json.at("time_ns").get<Nanoseconds>();
    json.at("rounds_ns").get_to(run.rounds);
    return run;
}

Json toJson(const Baseline& baseline) {
    return {{"name", baseline.name},        {"identity", baseline.identity}, {"time_ns", baseline.time},
            {"rounds_ns", baseline.rounds}, {"failure", baseline.failure},   {"note", baseline.note}};
}

Baseline baselineFromJson(const Json& json) {
    return {json.at("name"),      json.at("identity"), json.at("time_ns"),
            json.at("rounds_ns"), json.at("failure"),  json.at("note")};
}

Json toJson(const VariantRecord& variant) {
    Json json{{"function", variant.function}, {"flags", variant.flags}, {"launch", variant.launch},
              {"grid", variant.grid},         {"block", variant.block}, {"shared_bytes", variant.sharedBytes}};
    for (const StepRecord& step : variant.steps) {
        json["steps"].push_back({{"function", step.function},
                                 {"arguments", step.arguments},
                                 {"grid", step.grid},
                                 {"block", step.block},
                                 {"shared_bytes", step.sharedBytes}});
        if (!step.cluster.empty()) {
            json["steps"].back()["cluster"] = step.cluster;
        }
        if (step.cooperative) {
            json["steps"].back()["cooperative"] = true;
        }
    }
    if (!variant.lengths.empty()) {
        json["lengths"] = toJson(variant.lengths);
    }
    return json;
}

VariantRecord variantRecordFromJson(const Json& json) {
    VariantRecord variant{json.at("function"), json.at("flags"), json.at("launch"),
                          json.at("grid"),     json.at("block"), json.at("shared_bytes")};
    for (const Json& step : json.value("steps", Json::array())) {
        variant.steps.push_back({step.at("function"), step.at("arguments"), step.at("grid"), step.at("block"),
                                 step.at("shared_bytes"), step.value("cluster", std::vector<std::size_t>()),
                                 step.value("cooperative", false)});
    }
    variant.lengths = namedValuesFromJson(json.value("lengths", Json::object()));
    return variant;
}

Timing Timing::of(std::vector<Nanoseconds> samples) {
    if (samples.empty()) {
        return {};
    }
    // These are quantile()'s values, from one sort in place of a copy and a selection for each.
    std::ranges::sort(samples);
    const auto quartile = [&](std::size_t which) {
        const std::size_t quarters = which * (samples.size() - 1);
        const Nanoseconds below = samples[quarters / 4];
        const Nanoseconds above = samples[(quarters + 3) / 4];
        return below + (above - below) * static_cast<int>(quarters % 4) / 4;
    };
    return {quartile(2), quartile(1), quartile(3), samples.size()};
}

double Timing::spread() const {
    return samples == 0 ? 0 : toSeconds(upperQuartile - lowerQuartile) / 2 / toSeconds(median);
}

} // namespace tutti
