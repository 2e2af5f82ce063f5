#include "device/kernel_spec.h"

#include "core/lists.h"
#include "core/text.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <numeric>
#include <span>

namespace tutti {
namespace {

constexpr std::array<std::string_view, 8> languageNames{"c",   "c++",     "opencl", "cuda",
                                                        "hip", "program", "triton", "python"};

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
        {".c", Language::C},     {".cpp", Language::Cpp},   {".cc", Language::Cpp},  {".cxx", Language::Cpp},
        {".c++", Language::Cpp}, {".cl", Language::OpenCl}, {".cu", Language::Cuda}, {".cuh", Language::Cuda},
        {".hip", Language::Hip}, {".py", Language::Triton}};
    const std::string name = lowerCase(file);
    const auto known = byEnding.find(name.ends_with(".hip.cpp") ? ".hip" : std::filesystem::path(name).extension());
    return known == byEnding.end() ? std::nullopt : std::optional(known->second);
}

std::optional<Language> languageOfCompiledCode(const std::string& file) {
    const std::string name = lowerCase(file);
    if (name.ends_with(".cubin")) {
        return Language::Cuda;
    }
    return name.ends_with(".clbin") ? std::optional(Language::OpenCl) : std::nullopt;
}

long double exactNumber(const Value& value) {
    const auto* integer = std::get_if<std::int64_t>(&value);
    return integer != nullptr ? static_cast<long double>(*integer) : toNumber(value).value();
}

std::string Launch::describe() const {
    std::vector<std::string> parts;
    if (dimensions > 0) {
        parts.push_back(
            fmt::format("{} {}", anyBlock ? "global" : "grid", fmt::join(std::span(grid).first(dimensions), "x")));
    }
    if (anyBlock) {
        parts.emplace_back("any block");
    } else if (dimensions > 0 && !compilerChoosesBlock) {
        parts.push_back(fmt::format("block {}", fmt::join(std::span(block).first(dimensions), "x")));
    }
    if (offset != Launch().offset) {
        parts.push_back(fmt::format("offset {}", fmt::join(std::span(offset).first(dimensions), "x")));
    }
    if (blocksPerCluster() > 1) {
        const std::size_t used = cluster[2] > 1 ? 3 : cluster[1] > 1 ? 2 : 1;
        parts.push_back(fmt::format("cluster {}", fmt::join(std::span(cluster).first(used), "x")));
    }
    if (cooperative) {
        parts.emplace_back("cooperative");
    }
    if (sharedBytes > 0) {
        parts.push_back(counted(sharedBytes, "byte") + " of dynamic shared memory");
    }
    return join(parts, ", ");
}

std::vector<std::size_t> KernelSpec::allPlaces() const {
    std::vector<std::size_t> all(arguments.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

KernelSpec& KernelSpec::addStep(std::string function, Launch launch) {
    steps.push_back({std::move(function), allPlaces(), launch});
    return *this;
}

std::map<std::size_t, std::string> KernelSpec::symbols() const {
    std::map<std::size_t, std::string> names;
    const std::vector<std::size_t>& places = steps.at(0).arguments;
    for (std::size_t position = 0; position < places.size(); ++position) {
        if (const ArgumentSpec& argument = arguments[places[position]]; argument.symbol) {
            names[position] = argument.name;
        }
    }
    return names;
}

std::string KernelSpec::describeLaunch() const {
    std::vector<std::string> launches;
    for (const KernelStep& step : steps) {
        const std::string launch = step.launch.describe();
        launches.push_back(steps.size() == 1 ? launch : step.function + (launch.empty() ? "" : " (" + launch + ")"));
    }
    std::vector<std::string> parts{join(launches, ", then ")};
    for (const ArgumentSpec& argument : arguments) {
        if (argument.varies) {
            parts.push_back(argument.value.text);
        }
    }
    parts.push_back(shellLine(program.command));
    std::erase(parts, "");
    return join(parts, ", ");
}

std::vector<std::string> KernelSpec::compilerArguments() const {
    std::vector<std::string> all;
    for (const NamedValue& define : defines) {
        all.push_back(language == Language::Triton ? define.name + "=" + toPython(define.value)
                                                   : "-D" + define.name + "=" + toMacroBody(define.value));
    }
    append(all, options);
    return all;
}

} // namespace tutti
