// The values that tuning parameters take.
#pragma once

#include "core/fields.h"
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tutti {

using Value = std::variant<bool, std::int64_t, double, std::string>;

/// One value for each parameter of a space, in declaration order.
using Configuration = std::vector<Value>;

struct NamedValue {
    std::string name;
    Value value;

    bool operator==(const NamedValue&) const = default;

    TUTTI_FIELDS(name, value)
};
using NamedValues = std::vector<NamedValue>;

/// Numbers and booleans as a double; nothing for a string.
std::optional<double> toNumber(const Value& value);

/// The value as people read it: true, 16, 2.0 or float4.
std::string toText(const Value& value);

/// The value as the body of a C macro, where booleans are 1 and 0.
std::string toMacroBody(const Value& value);

/// "a=1 b=true".
std::string toText(const NamedValues& values);

/// Orders numbers by size, and strings after them. Unlike ==, it finds 1, 1.0 and true equivalent.
bool valueLess(const Value& left, const Value& right);

NamedValues withNames(const std::vector<std::string>& names, const Configuration& configuration);

/// The value called `name`, or null.
const Value* findValue(const NamedValues& values, const std::string& name);

} // namespace tutti
