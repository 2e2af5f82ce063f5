#include "core/json.h"

#include <cmath>

namespace tutti {

Json toJson(const Value& value) {
    return std::visit([](const auto& held) { return Json(held); }, value);
}

Json toJson(const NamedValues& values) {
    Json object = Json::object();
    for (const auto& [name, value] : values) {
        object[name] = toJson(value);
    }
    return object;
}

Value valueFromJson(const Json& json) {
    if (json.is_boolean()) {
        return json.get<bool>();
    }
    if (json.is_number_integer()) {
        return json.get<std::int64_t>();
    }
    if (json.is_number_float()) {
        return json.get<double>();
    }
    return json.get<std::string>();
}

NamedValues namedValuesFromJson(const Json& object) {
    NamedValues values;
    for (const auto& item : object.items()) {
        values.push_back({item.key(), valueFromJson(item.value())});
    }
    return values;
}

std::string toPython(const Value& value) {
    if (const auto* flag = std::get_if<bool>(&value)) {
        return *flag ? "True" : "False";
    }
    if (const auto* number = std::get_if<double>(&value); number != nullptr && !std::isfinite(*number)) {
        return "float(\"" + toText(value) + "\")";
    }
    return dumpJson(toJson(value));
}

std::string dumpJson(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace tutti
