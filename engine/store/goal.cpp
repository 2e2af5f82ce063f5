#include "store/goal.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr double pastLimits = 1e200;
constexpr std::string_view testSigns[] = {"<", "<=", ">", ">=", "=", "!="};

std::vector<std::string> splitAtAny(std::string_view text, std::initializer_list<std::string_view> marks) {
    const std::string lower = lowerCase(std::string(text));
    std::vector<std::string> parts;
    std::size_t start = 0;
    for (std::size_t at = 0; at < text.size();) {
        const auto* mark =
            std::ranges::find_if(marks, [&](auto one) { return lower.compare(at, one.size(), one) == 0; });
        if (mark == marks.end()) {
            ++at;
            continue;
        }
        parts.push_back(trimmed(text.substr(start, at - start)));
        start = at += mark->size();
    }
    parts.push_back(trimmed(text.substr(start)));
    return parts;
}

Limit parseLimit(const std::string& text) {
    const std::size_t first = text.find_first_of("<>=!");
    const std::size_t end = text.find_first_not_of("<>=!", first);
    const std::string sign = end == text.npos ? "" : text.substr(first, end - first);
    const auto* test = std::ranges::find(testSigns, sign == "==" ? "=" : sign);
    if (first == 0 || test == std::end(testSigns)) {
        throw Error::badInput(fmt::format("'{}' is not a limit, which is a column, one of < <= > >= = != and a value, "
                                          "such as registers < 64. Decimals take a point",
                                          abridged(text, 80)));
    }
    Limit limit{trimmed(text.substr(0, first)), static_cast<Limit::Test>(test - testSigns)};
    for (const std::string& word : splitAtAny(text.substr(end), {"|"})) {
        const bool quoted = word.size() >= 2 && (word[0] == '"' || word[0] == '\'') && word.back() == word[0];
        limit.values.push_back(quoted ? word.substr(1, word.size() - 2) : valueFromText(word));
    }
    if (limit.test < Limit::Test::Equals && (limit.values.size() > 1 || !toNumber(limit.values[0]))) {
        throw Error::badInput(fmt::format("in '{}', {} needs one number, without a unit", abridged(text, 80), sign));
    }
    return limit;
}

std::string spelledAsIn(const std::vector<std::string>& names, const std::string& name) {
    const auto alike = [](const std::string& wanted) {
        return [lower = lowerCase(wanted)](const std::string& other) { return lowerCase(other) == lower; };
    };
    for (const auto found : {std::ranges::find(names, name), std::ranges::find_if(names, alike(name)),
                             std::ranges::find_if(names, alike(name + "_ms"))}) {
        if (found != names.end()) {
            return *found;
        }
    }
    throw Error::badInput(fmt::format("there is no column '{}'{}", abridged(name, 80), suggestionOrList(name, names)));
}

} // namespace

Value valueFromText(std::string_view text) {
    const char* first = text.data() + (text.size() > 1 && text[0] == '+' ? 1 : 0);
    const char* last = text.data() + text.size();
    const auto reads = [&](auto& number) {
        const auto [end, error] = std::from_chars(first, last, number);
        return error == std::errc() && end == last;
    };
    if (std::int64_t whole = 0; reads(whole)) {
        return whole;
    }
    if (double real = 0; reads(real) && std::isfinite(real)) {
        return real;
    }
    const std::string lower = text.size() <= 5 ? lowerCase(std::string(text)) : "";
    return lower == "true" || lower == "false" ? Value(lower == "true") : Value(std::string(text));
}

Objective Objective::parse(const std::string& text) {
    const std::string start = lowerCase(trimmed(text).substr(0, 4));
    const bool directed = start == "max:" || start == "min:";
    return {trimmed(trimmed(text).substr(directed ? 4 : 0)), start == "max:"};
}

std::vector<Limit> Limit::parseAll(const std::string& text) {
    std::vector<Limit> limits;
    for (const std::string& part : splitAtAny(text, {",", " and ", "&&"})) {
        if (!part.empty()) {
            limits.push_back(parseLimit(part));
        }
    }
    return limits;
}

std::string Limit::text() const {
    const std::vector<std::string> words = listOf(values, [](const Value& value) { return toText(value); });
    return fmt::format("{} {} {}", column, testSigns[static_cast<int>(test)], join(words, "|"));
}

bool Limit::allowsNumber(double number) const {
    if (test >= Test::Equals) {
        const bool equal = std::ranges::any_of(values, [&](const Value& value) { return toNumber(value) == number; });
        return !std::isnan(number) && equal == (test == Test::Equals);
    }
    const double bound = *toNumber(values[0]);
    return test == Test::Below    ? number < bound
           : test == Test::AtMost ? number <= bound
           : test == Test::Above  ? number > bound
                                  : number >= bound;
}

bool Limit::allows(const Value& value) const {
    if (const auto number = toNumber(value)) {
        return allowsNumber(*number);
    }
    return test >= Test::Equals && contains(values, value) == (test == Test::Equals);
}

Goal Goal::parse(const std::vector<std::string>& objectives, const std::vector<std::string>& limits) {
    if (objectives.size() > maxObjectives) {
        throw Error::badInput(fmt::format("there can be at most {} objectives", maxObjectives));
    }
    Goal goal;
    if (!objectives.empty()) {
        goal.objectives.resize(objectives.size());
        std::ranges::transform(objectives, goal.objectives.begin(), Objective::parse);
    }
    for (const std::string& text : limits) {
        append(goal.limits, Limit::parseAll(text));
    }
    return goal;
}

Goal Goal::resolved(const std::vector<std::string>& metrics, const std::vector<std::string>& parameters) const {
    Goal goal = *this;
    for (Objective& objective : goal.objectives) {
        objective.column = spelledAsIn(metrics, objective.column);
    }
    std::vector<std::string> columns = metrics;
    append(columns, parameters);
    columns.emplace_back("status");
    for (Limit& limit : goal.limits) {
        limit.column = spelledAsIn(columns, limit.column);
    }
    return goal;
}

Goal Goal::under(const Goal& project) const {
    Goal both{objectives == Goal().objectives ? project.objectives : objectives, limits};
    std::ranges::copy_if(project.limits, std::back_inserter(both.limits),
                         [this](const Limit& limit) { return !contains(limits, limit); });
    return both;
}

bool Goal::mentions(const std::string& column) const {
    return contains(objectives, column, &Objective::column) || contains(limits, column, &Limit::column);
}

std::string Goal::describe() const {
    const std::vector<std::string> aims =
        listOf(objectives, [](const Objective& one) { return (one.highest ? "highest " : "lowest ") + one.column; });
    const std::vector<std::string> bounds = listOf(limits, &Limit::text);
    return join(aims, " and ") + (bounds.empty() ? "" : " with " + join(bounds, " and "));
}

std::vector<double> Goal::costs(const Lookup& lookup) const {
    double excess = 0;
    for (const Limit& limit : limits) {
        const std::optional<Value> value = lookup(limit.column);
        if (value && limit.allows(*value)) {
            continue;
        }
        const double bound = toNumber(limit.values[0]).value_or(0);
        const double number = toNumber(value.value_or(Value(""))).value_or(bound);
        excess += 1 + std::min(std::abs(number - bound) / (bound == 0 ? 1 : std::abs(bound)), 1e50);
    }
    std::vector<double> all;
    for (const Objective& objective : objectives) {
        const auto number = toNumber(lookup(objective.column).value_or(Value("")));
        all.push_back(!number ? HUGE_VAL : excess > 0 ? pastLimits * excess : objective.costOf(*number));
    }
    return all;
}

bool Goal::isWithinLimits(double cost) {
    return cost < pastLimits;
}

Json toJson(const Goal& goal) {
    Json json{{"objectives", Json::array()}, {"limits", Json::array()}};
    std::ranges::transform(goal.objectives, std::back_inserter(json["objectives"]), &Objective::text);
    std::ranges::transform(goal.limits, std::back_inserter(json["limits"]), &Limit::text);
    return json;
}

Goal goalFromJson(const Json& json) {
    return Goal::parse(json.at("objectives"), json.at("limits"));
}

} // namespace tutti
