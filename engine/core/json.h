// JSON with its keys in the order written, and Tutti's values in it.
#pragma once

#include "core/value.h"

#include <nlohmann/json.hpp>

namespace tutti {

using Json = nlohmann::ordered_json;

Json toJson(const Value& value);
Json toJson(const NamedValues& values);
Value valueFromJson(const Json& json);
NamedValues namedValuesFromJson(const Json& object);

/// The value as Python's source has it: True, 16, 2.0 or "relu".
std::string toPython(const Value& value);

inline Json binaryJson(std::string_view bytes) {
    return Json::binary({bytes.begin(), bytes.end()});
}

inline std::string bytesIn(const Json& binary) {
    return {binary.get_binary().begin(), binary.get_binary().end()};
}

/// Never throws: bytes that are not UTF-8, as in some compiler logs, become U+FFFD.
std::string dumpJson(const Json& json, int indent = -1);

} // namespace tutti

// Tutti's own types in JSON messages and columns.
template <>
struct nlohmann::adl_serializer<std::chrono::nanoseconds> {
    // NOLINTBEGIN(readability-identifier-naming): the library fixes these names.
    static void to_json(tutti::Json& json, std::chrono::nanoseconds time) { json = time.count(); }
    static void from_json(const tutti::Json& json, std::chrono::nanoseconds& time) {
        time = std::chrono::nanoseconds(json.get<std::int64_t>());
    }
    // NOLINTEND(readability-identifier-naming)
};
