#include "core/value.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {

std::optional<double> toNumber(const Value& value) {
    return std::visit(
        []<typename T>(const T& held) -> std::optional<double> {
            if constexpr (std::is_arithmetic_v<T>) {
                return static_cast<double>(held);
            } else {
                return std::nullopt;
            }
        },
        value);
}

std::string toText(const Value& value) {
    std::string text = std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
    // Without a point, C would take the number for an integer.
    if (std::holds_alternative<double>(value) && text.find_first_not_of("-0123456789") == std::string::npos) {
        text += ".0";
    }
    return text;
}

std::string toMacroBody(const Value& value) {
    if (const bool* flag = std::get_if<bool>(&value)) {
        return *flag ? "1" : "0";
    }
    return toText(value);
}

std::string toText(const NamedValues& values) {
    std::string text;
    for (const auto& [name, value] : values) {
        text += (text.empty() ? "" : " ") + name + "=" + toText(value);
    }
    return text;
}

bool valueLess(const Value& left, const Value& right) {
    if (left.index() == right.index()) {
        return left < right;
    }
    const auto leftNumber = toNumber(left);
    const auto rightNumber = toNumber(right);
    return leftNumber && (!rightNumber || *leftNumber < *rightNumber);
}

NamedValues withNames(const std::vector<std::string>& names, const Configuration& configuration) {
    NamedValues values;
    values.reserve(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
        values.push_back({names[i], configuration.at(i)});
    }
    return values;
}

const Value* findValue(const NamedValues& values, const std::string& name) {
    const auto found = std::ranges::find(values, name, &NamedValue::name);
    return found == values.end() ? nullptr : &found->value;
}

} // namespace tutti
