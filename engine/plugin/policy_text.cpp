// "name:key=value,key=value", which is how a policy is written everywhere.
#include "core/lists.h"
#include "core/text.h"
#include "plugin/plugin.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// At commas that are outside double quotes.
std::vector<std::string> assignmentsIn(std::string_view text) {
    std::vector<std::string> parts(1);
    bool quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == ',' && !quoted) {
            parts.emplace_back();
            continue;
        }
        quoted = quoted != (text[i] == '"');
        const std::size_t length = quoted && text[i] == '\\' ? 2 : 1;
        parts.back() += text.substr(i, length);
        i += length - 1;
    }
    std::erase_if(parts, [](const std::string& part) { return trimmed(part).empty(); });
    return parts;
}

} // namespace

Value parameterValue(const PluginParameter& parameter, const std::string& text, const std::string& policy) {
    const Json json =
        text.size() <= 4096 ? Json::parse(text.starts_with('"') ? text : lowerCase(text), nullptr, false) : Json();
    const auto refuse = [&](const std::string& wanted) {
        return Error::badInput(fmt::format("parameter '{}' of '{}' must be {}, not '{}'", parameter.name, policy,
                                           wanted, abridged(text, 80)));
    };
    if (std::holds_alternative<std::string>(parameter.initial)) {
        const std::string value = json.is_string() ? json.get<std::string>() : text;
        if (!parameter.choices.empty() && !contains(parameter.choices, value)) {
            throw refuse("one of " + join(parameter.choices, ", "));
        }
        return value;
    }
    if (std::holds_alternative<bool>(parameter.initial)) {
        return json.is_boolean() ? json.get<bool>() : throw refuse("true or false");
    }
    const bool whole = std::holds_alternative<std::int64_t>(parameter.initial);
    const double number = json.is_number() ? json.get<double>() : NAN;
    if (!(number >= parameter.least.value_or(-HUGE_VAL) && number <= parameter.most.value_or(HUGE_VAL)) ||
        (whole && (number != std::floor(number) || std::abs(number) >= 0x1p63))) {
        throw refuse(fmt::format("a {}number{}{}", whole ? "whole " : "",
                                 parameter.least ? fmt::format(" from {}", *parameter.least) : "",
                                 parameter.most ? fmt::format(" up to {}", *parameter.most) : ""));
    }
    return whole ? Value(json.get<std::int64_t>()) : Value(number);
}

std::string policyNameIn(const std::string& text) {
    return trimmed(text.substr(0, text.find(':')));
}

NamedValues parametersIn(const std::string& text, const Plugin& plugin) {
    NamedValues values;
    std::vector<std::string> names;
    for (const PluginParameter& parameter : plugin.parameters) {
        values.push_back({names.emplace_back(parameter.name), parameter.initial});
    }
    const std::size_t colon = text.find(':');
    for (const std::string& assignment : assignmentsIn(colon == text.npos ? "" : text.substr(colon + 1))) {
        const std::size_t sign = assignment.find('=');
        const std::string name = trimmed(assignment.substr(0, sign));
        const auto place = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
        if (place == names.size() || sign == text.npos) {
            throw Error::badInput(
                fmt::format("'{}' sets no parameter of '{}', which {}", trimmed(assignment), plugin.name,
                            names.empty() ? "has none" : "takes " + join(names, "=VALUE,") + "=VALUE"));
        }
        values[place].value =
            parameterValue(plugin.parameters[place], trimmed(assignment.substr(sign + 1)), plugin.name);
    }
    return values;
}

std::string policyText(const Plugin& plugin, const NamedValues& values) {
    std::vector<std::string> parts;
    for (const PluginParameter& parameter : plugin.parameters) {
        if (const Value* value = findValue(values, parameter.name); value != nullptr && *value != parameter.initial) {
            const auto* word = std::get_if<std::string>(value);
            const bool bare = word != nullptr && word->find_first_of(",\" \t\n") == std::string::npos;
            parts.push_back(parameter.name + "=" + (bare ? *word : dumpJson(toJson(*value))));
        }
    }
    return plugin.name + (parts.empty() ? "" : ":" + join(parts, ","));
}

} // namespace tutti
