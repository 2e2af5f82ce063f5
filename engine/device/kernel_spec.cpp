#include "device/kernel_spec.h"

#include <algorithm>
#include <fmt/format.h>
#include <span>

namespace tutti {
namespace {

constexpr std::array<std::string_view, 5> languageNames{"c", "c++", "opencl", "cuda", "hip"};
constexpr std::array<std::string_view, 4> accessNames{"scalar", "read", "write", "read_write"};

} // namespace

const char* nameOf(Language language) {
    return languageNames.at(static_cast<std::size_t>(language)).data();
}

std::optional<Language> findLanguage(std::string_view name) {
    const auto* found = std::ranges::find(languageNames, name);
    return found == languageNames.end() ? std::nullopt
                                        : std::optional(static_cast<Language>(found - languageNames.begin()));
}

long double exactNumber(const Value& value) {
    const auto* integer = std::get_if<std::int64_t>(&value);
    return integer != nullptr ? static_cast<long double>(*integer) : toNumber(value).value();
}

std::vector<std::byte> ArgumentSpec::scalarBytes() const {
    std::vector<std::byte> encoded(bytes());
    storeElement(type, exactNumber(value), encoded.data());
    return encoded;
}

std::string Launch::describe() const {
    return fmt::format("grid {}, block {}", fmt::join(std::span(grid).first(dimensions), "x"),
                       fmt::join(std::span(block).first(dimensions), "x"));
}

std::vector<std::string> KernelSpec::compilerArguments() const {
    std::vector<std::string> all;
    for (const NamedValue& define : defines) {
        all.push_back("-D" + define.name + "=" + toMacroBody(define.value));
    }
    all.insert(all.end(), options.begin(), options.end());
    return all;
}

Json toJson(const std::vector<ArgumentSpec>& arguments) {
    Json list = Json::array();
    for (const ArgumentSpec& argument : arguments) {
        list.push_back({{"name", argument.name},
                        {"type", traitsOf(argument.type).name},
                        {"access", accessNames.at(static_cast<std::size_t>(argument.access))},
                        {"value", toJson(argument.value)},
                        {"length", argument.length},
                        {"fill", {argument.fill.low, argument.fill.high, argument.fill.seed}},
                        {"tolerance", {argument.tolerance.absolute, argument.tolerance.relative}}});
    }
    return list;
}

std::vector<ArgumentSpec> argumentsFromJson(const Json& json) {
    std::vector<ArgumentSpec> arguments;
    for (const Json& item : json) {
        const auto* access = std::ranges::find(accessNames, item.at("access").get<std::string>());
        const Json& fill = item.at("fill");
        arguments.push_back({.name = item.at("name"),
                             .type = findElementType(item.at("type").get<std::string>()).value(),
                             .access = static_cast<Access>(access - accessNames.begin()),
                             .value = valueFromJson(item.at("value")),
                             .length = item.at("length"),
                             .fill = {fill.at(0), fill.at(1), fill.at(2)},
                             .tolerance = {item.at("tolerance").at(0), item.at("tolerance").at(1)}});
    }
    return arguments;
}

Json toJson(const Launch& launch) {
    return {{"grid", launch.grid}, {"block", launch.block}, {"dimensions", launch.dimensions}};
}

Launch launchFromJson(const Json& json) {
    return {json.at("grid"), json.at("block"), json.at("dimensions")};
}

Json toJson(const KernelSpec& spec) {
    return {{"language", nameOf(spec.language)},
            {"file", spec.file},
            {"source_hash", spec.sourceHash},
            {"name", spec.name},
            {"options", spec.options},
            {"defines", toJson(spec.defines)},
            {"arguments", toJson(spec.arguments)},
            {"launch", toJson(spec.launch)}};
}

KernelSpec kernelSpecFromJson(const Json& json) {
    return {.language = findLanguage(json.at("language").get<std::string>()).value(),
            .file = json.at("file"),
            .sourceHash = json.at("source_hash"),
            .name = json.at("name"),
            .options = json.at("options"),
            .defines = namedValuesFromJson(json.at("defines")),
            .arguments = argumentsFromJson(json.at("arguments")),
            .launch = launchFromJson(json.at("launch"))};
}

} // namespace tutti
