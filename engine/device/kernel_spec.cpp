#include "device/kernel_spec.h"

#include "core/text.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <span>

namespace tutti {
namespace {

constexpr std::array<std::string_view, 6> languageNames{"c", "c++", "opencl", "cuda", "hip", "program"};
constexpr std::array<std::string_view, 5> accessNames{"scalar", "read", "write", "read_write", "local"};

Json toJson(const Fill& fill) {
    return {fill.low, fill.high, fill.seed, fill.file, fill.hash, fill.factor, fill.thinning, fill.outermost};
}

Fill fillFromJson(const Json& json) {
    return {json.at(0), json.at(1), json.at(2), json.at(3), json.at(4), json.at(5), json.at(6), json.at(7)};
}

Json toJson(const PassedValue& value) {
    return {value.bytes, value.localBytes, value.text};
}

PassedValue passedValueFromJson(const Json& json) {
    return {json.at(0), json.at(1), json.at(2)};
}

} // namespace

const char* nameOf(Language language) {
    return languageNames.at(static_cast<std::size_t>(language)).data();
}

std::optional<Language> findLanguage(std::string_view name) {
    const auto* found = std::ranges::find(languageNames, name);
    return found == languageNames.end() ? std::nullopt
                                        : std::optional(static_cast<Language>(found - languageNames.begin()));
}

std::optional<Language> languageOfFile(const std::string& file) {
    static const std::map<std::string, Language> byEnding{
        {".c", Language::C},     {".cpp", Language::Cpp},  {".cc", Language::Cpp},
        {".cxx", Language::Cpp}, {".c++", Language::Cpp},  {".cl", Language::OpenCl},
        {".cu", Language::Cuda}, {".cuh", Language::Cuda}, {".hip", Language::Hip}};
    const std::string name = lowerCase(file);
    const auto known = byEnding.find(name.ends_with(".hip.cpp") ? ".hip" : std::filesystem::path(name).extension());
    return known == byEnding.end() ? std::nullopt : std::optional(known->second);
}

long double exactNumber(const Value& value) {
    const auto* integer = std::get_if<std::int64_t>(&value);
    return integer != nullptr ? static_cast<long double>(*integer) : toNumber(value).value();
}

std::string Launch::describe() const {
    std::vector<std::string> parts;
    if (dimensions > 0) {
        parts.push_back(fmt::format("grid {}, block {}", fmt::join(std::span(grid).first(dimensions), "x"),
                                    fmt::join(std::span(block).first(dimensions), "x")));
    }
    if (sharedBytes > 0) {
        parts.push_back(counted(sharedBytes, "byte") + " of dynamic shared memory");
    }
    for (const auto& entry : values) {
        parts.push_back(entry.second.text);
    }
    if (!program.command.empty()) {
        parts.push_back(shellLine(program.command));
    }
    return join(parts, ", ");
}

const PassedValue& KernelSpec::valueOf(std::size_t argument) const {
    return launch.values.contains(argument) ? launch.values.at(argument) : arguments[argument].value;
}

std::vector<std::string> KernelSpec::compilerArguments() const {
    std::vector<std::string> all;
    for (const NamedValue& define : defines) {
        all.push_back("-D" + define.name + "=" + toMacroBody(define.value));
    }
    all.insert(all.end(), options.begin(), options.end());
    return all;
}

Json toJson(const LongSum& sum) {
    return {sum.thinning, sum.loss, sum.chance};
}

LongSum longSumFromJson(const Json& json) {
    return {json.at(0), json.at(1), json.at(2)};
}

Json toJson(const std::vector<ArgumentSpec>& arguments) {
    Json list = Json::array();
    for (const ArgumentSpec& argument : arguments) {
        const Tolerance& tolerance = argument.tolerance;
        list.push_back({{"name", argument.name},
                        {"type", traitsOf(argument.type).name},
                        {"access", accessNames.at(static_cast<std::size_t>(argument.access))},
                        {"value", toJson(argument.value)},
                        {"aggregate", argument.aggregate},
                        {"c_type", argument.cType},
                        {"symbol", argument.symbol},
                        {"length", argument.length},
                        {"fill", toJson(argument.fill)},
                        {"expected", argument.expected ? toJson(*argument.expected) : Json()},
                        {"tolerance", {tolerance.absolute, tolerance.relative, tolerance.summed, tolerance.scaled}},
                        {"recorded", argument.recorded},
                        {"sparse", argument.sparse},
                        {"constant", argument.constant},
                        {"second_expected", argument.secondExpected ? toJson(*argument.secondExpected) : Json()},
                        {"long_sum", toJson(argument.longSum)}});
    }
    return list;
}

std::vector<ArgumentSpec> argumentsFromJson(const Json& json) {
    std::vector<ArgumentSpec> arguments;
    for (const Json& item : json) {
        const auto* access = std::ranges::find(accessNames, item.at("access").get<std::string>());
        const Json& expected = item.at("expected");
        const Json& second = item.at("second_expected");
        const Json& tolerance = item.at("tolerance");
        arguments.push_back({.name = item.at("name"),
                             .type = findElementType(item.at("type").get<std::string>()).value(),
                             .access = static_cast<Access>(access - accessNames.begin()),
                             .value = passedValueFromJson(item.at("value")),
                             .aggregate = item.at("aggregate"),
                             .cType = item.at("c_type"),
                             .symbol = item.at("symbol"),
                             .length = item.at("length"),
                             .fill = fillFromJson(item.at("fill")),
                             .expected = expected.is_null() ? std::nullopt : std::optional(fillFromJson(expected)),
                             .tolerance = {tolerance.at(0), tolerance.at(1), tolerance.at(2), tolerance.at(3)},
                             .recorded = item.at("recorded"),
                             .sparse = item.at("sparse"),
                             .constant = item.at("constant"),
                             .secondExpected = second.is_null() ? std::nullopt : std::optional(fillFromJson(second)),
                             .longSum = longSumFromJson(item.at("long_sum"))});
    }
    return arguments;
}

Json toJson(const Launch& launch) {
    Json json{{"grid", launch.grid},
              {"block", launch.block},
              {"dimensions", launch.dimensions},
              {"shared_bytes", launch.sharedBytes}};
    for (const auto& [place, value] : launch.values) {
        json["values"].push_back({place, toJson(value)});
    }
    if (const ProgramRun& run = launch.program; !run.command.empty()) {
        json["program"] = {run.command, run.metric, run.seconds, run.isRate, run.patterns};
    }
    return json;
}

Launch launchFromJson(const Json& json) {
    Launch launch{json.at("grid"), json.at("block"), json.at("dimensions"), json.at("shared_bytes")};
    for (const Json& entry : json.value("values", Json::array())) {
        launch.values[entry.at(0)] = passedValueFromJson(entry.at(1));
    }
    if (const Json run = json.value("program", Json()); !run.is_null()) {
        launch.program = {run.at(0), run.at(1), run.at(2), run.at(3), run.at(4)};
    }
    return launch;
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
