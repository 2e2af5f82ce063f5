#include "trace/details.h"

#include "core/error.h"
#include "core/json.h"
#include "core/text.h"
#include "trace/simdjson.h"

#include <charconv>
#include <cmath>
#include <cstring>

namespace tutti::trace {

DetailsId DetailsStore::add(std::string_view object) {
    if (object.size() < 16 && object.find('"') == object.npos) {
        return 0;
    }
    const auto length = static_cast<std::uint32_t>(object.size());
    const std::size_t id = words_.size() + 1;
    if (id > UINT32_MAX) {
        throw Error::badInput("its events' arguments exceed the limit of 32 GiB");
    }
    auto* bytes = reinterpret_cast<char*>(words_.extend((sizeof length + length + 7) / 8));
    std::memcpy(bytes, &length, sizeof length);
    std::memcpy(bytes + sizeof length, object.data(), length);
    return id;
}

DetailsId DetailsStore::merge(DetailsId first, DetailsId second) {
    if (first == 0 || second == 0) {
        return first + second;
    }
    const std::string_view opening = (*this)[first];
    return add(std::string(opening.substr(0, opening.rfind('}'))).append(",").append((*this)[second].substr(1)));
}

std::string_view DetailsStore::operator[](DetailsId id) const {
    if (id == 0) {
        return {};
    }
    const auto* bytes = reinterpret_cast<const char*>(&words_[id - 1]);
    std::uint32_t length = 0;
    std::memcpy(&length, bytes, sizeof length);
    return {bytes + sizeof length, length};
}

std::vector<Member> membersOf(std::string_view object) {
    if (object.empty()) {
        return {};
    }
    thread_local simdjson::ondemand::parser parser;
    const simdjson::padded_string text(object);
    std::vector<Member> members;
    simdjson::ondemand::document document;
    simdjson::ondemand::object fields;
    if (parser.iterate(text).get(document) != simdjson::SUCCESS || document.get(fields) != simdjson::SUCCESS) {
        return members;
    }
    for (auto field : fields) {
        std::string_view key;
        std::string_view value;
        simdjson::ondemand::value held;
        if (field.unescaped_key().get(key) != simdjson::SUCCESS || field.value().get(held) != simdjson::SUCCESS) {
            break;
        }
        const bool isString = held.raw_json_token().starts_with('"');
        if ((isString ? held.get(value) : simdjson::to_json_string(held).get(value)) != simdjson::SUCCESS) {
            break;
        }
        members.push_back({std::string(key), isString ? std::string(value) : trimmed(value)});
    }
    return members;
}

std::optional<double> parseNumber(std::string_view text) {
    std::string pointed(text.substr(text.starts_with('+') ? 1 : 0));
    std::ranges::replace(pointed, ',', '.');
    double number = 0;
    const auto read = std::from_chars(pointed.data(), pointed.data() + pointed.size(), number);
    const bool whole = read.ec == std::errc() && read.ptr == pointed.data() + pointed.size();
    return whole && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::string jsonString(std::string_view text) {
    const bool plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
    return plain ? std::string("\"").append(text).append("\"") : dumpJson(std::string(text));
}

} // namespace tutti::trace
