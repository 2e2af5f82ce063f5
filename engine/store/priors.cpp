#include "store/priors.h"

#include "core/random.h"
#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

using PriorLevel = ConfigurationTable::Level;

/// The place of the value among `values` or, of a number, that of the nearest by ratio; and whether it is the same.
std::optional<std::pair<PriorLevel, bool>> nearestLevel(const std::vector<Value>& values, const Value& value) {
    const auto above = std::ranges::lower_bound(values, value, valueLess);
    const auto level = static_cast<PriorLevel>(above - values.begin());
    if (above != values.end() && !valueLess(value, *above)) {
        return std::pair(level, true);
    }
    const double number = toNumber(value).value_or(NAN);
    const double lower = level > 0 ? toNumber(values[level - 1]).value_or(NAN) : NAN;
    const double upper = level < values.size() ? toNumber(values[level]).value_or(NAN) : NAN;
    if (std::isnan(number) || (std::isnan(lower) && std::isnan(upper))) {
        return values.size() == 1 ? std::optional(std::pair(0U, false)) : std::nullopt;
    }
    const bool down = std::isnan(upper) || (lower > 0 ? number * number < lower * upper : 2 * number < lower + upper);
    return std::pair(down ? level - 1 : level, false);
}

std::optional<Prior> priorFrom(const ResultSet& set, const ConfigurationTable& table, const Goal& goal) {
    const std::size_t width = table.parameters().size();
    std::vector<std::optional<std::size_t>> sources(width);
    std::vector<std::vector<std::optional<std::pair<PriorLevel, bool>>>> nearest(width);
    bool shared = false;
    for (std::size_t i = 0; i < width; ++i) {
        const std::vector<std::string>& names = set.table.parameters();
        const auto alike = std::ranges::find(names, lowerCase(table.parameters()[i]), lowerCase);
        if (alike != names.end()) {
            sources[i] = set.parameter(table.parameters()[i]).value_or(alike - names.begin());
            std::ranges::transform(set.table.values(*sources[i]), std::back_inserter(nearest[i]),
                                   [&](const Value& value) { return nearestLevel(table.values(i), value); });
            shared = shared || (table.values(i).size() > 1 && nearest[i].size() > 1);
        }
    }
    Prior prior{std::vector<std::vector<PriorLevel>>(width)};
    Random random(0); // A parameter that the set lacks takes any level, so that it seems to have no effect.
    std::vector<PriorLevel> levels(width);
    for (Row row = 0; shared && row < set.size(); ++row) {
        bool exact = true;
        std::size_t placed = 0;
        for (; placed < width; ++placed) {
            const std::size_t count = table.values(placed).size();
            const auto level = sources[placed] ? nearest[placed][set.table.level(row, *sources[placed])]
                                               : std::pair<PriorLevel, bool>(random.below(count), count == 1);
            if (!level) {
                break;
            }
            levels[placed] = level->first;
            exact = exact && level->second;
        }
        if (placed == width) {
            for (std::size_t i = 0; i < width; ++i) {
                prior.levels[i].push_back(levels[i]);
            }
            prior.costs.push_back(set.costs(row, goal).front());
            prior.exact.push_back(exact);
        }
    }
    const bool telling = std::ranges::adjacent_find(prior.costs, std::not_equal_to()) != prior.costs.end();
    return telling ? std::optional(std::move(prior)) : std::nullopt;
}

} // namespace

std::vector<Prior> priorsFrom(std::span<const ResultSet> sets, const ConfigurationTable& table, const Goal& goal,
                              const std::function<void(const Warning&)>& warn) {
    std::vector<Prior> priors;
    if (table.size() < 2) {
        return priors;
    }
    for (const ResultSet& set : sets) {
        if (priors.size() == maxPriors) {
            warn({{set.file}, fmt::format("only the first {} priors are used", maxPriors)});
            break;
        }
        if (auto prior = priorFrom(set, table, set.applicable(goal))) {
            priors.push_back(std::move(*prior));
        } else {
            warn({Location{set.file},
                  set.title() + " is not used as a prior: its results differ in no parameter that varies here"});
        }
    }
    return priors;
}

Json snapshotOf(const ResultSet& set, const Goal& goal) {
    constexpr std::size_t half = 500;
    const Goal own = set.applicable(goal);
    std::vector<std::pair<double, Row>> order;
    for (Row row = 0; row < set.size(); ++row) {
        order.emplace_back(set.costs(row, own).front(), row);
    }
    std::ranges::sort(order);
    Json results = Json::array();
    for (std::size_t i = 0; i < std::min(order.size(), 2 * half); ++i) {
        const auto& entry =
            order[i < half || order.size() <= 2 * half ? i : half + (i - half) * (order.size() - half) / half];
        const auto rank =
            std::ranges::lower_bound(order, entry.first, {}, &std::pair<double, Row>::first) - order.begin();
        Json& result = results.emplace_back(Json::array({std::isinf(entry.first) ? 0 : rank + 1}));
        std::ranges::for_each(set.table.configuration(entry.second),
                              [&](const Value& value) { result.push_back(toJson(value)); });
    }
    return {{"title", set.title()}, {"parameters", set.table.parameters()}, {"results", results}};
}

ResultSet resultsFromSnapshot(const Json& snapshot) {
    ResultSet::Builder builder({}, {.kernel = snapshot.at("title")}, snapshot.at("parameters"));
    for (const Json& result : snapshot.at("results")) {
        for (std::size_t i = 0; i < snapshot["parameters"].size(); ++i) {
            builder.set(i, valueFromJson(result.at(i + 1)));
        }
        builder.measure(0, result.at(0));
        builder.endRow(Status::Ok, 0);
    }
    std::vector<Warning> ignored;
    return std::move(builder).finish(ignored);
}

} // namespace tutti
