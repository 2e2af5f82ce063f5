#include "project/project.h"

#include "core/text.h"
#include "device/backends.h"
#include "project/json_schema.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view schemaText =
#include "project_schema.text"
    ;

constexpr std::size_t defaultBudget = 200;
constexpr std::size_t defaultSamples = 7;
constexpr double defaultTimeout = 10;
constexpr double defaultCompileTimeout = 60;

Path projectFileIn(const Path& folder) {
    std::vector<std::string> names;
    std::error_code problem;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, problem)) {
        const std::string name = entry.path().filename();
        if ((name.ends_with(".tutti") || name.ends_with(".tutti.gz")) && !name.starts_with('.')) {
            names.push_back(name);
        }
    }
    std::ranges::sort(names);
    if (names.size() != 1) {
        throw Error::badInput(problem         ? "cannot read it: " + problem.message()
                              : names.empty() ? "this folder has no .tutti file"
                                              : "this folder has several projects; name one of " + join(names, ", "),
                              {folder});
    }
    return folder / names.front();
}

ProjectExpression expressionOf(const JsonNode& node) {
    return {node.json().is_string() ? node.json().get<std::string>() : dumpJson(node.json()), node.where()};
}

std::vector<ProjectExpression> expressionsOf(const JsonNode& list) {
    std::vector<ProjectExpression> expressions;
    std::ranges::transform(list.items(), std::back_inserter(expressions), expressionOf);
    return expressions;
}

void forbid(const JsonNode& node, std::initializer_list<const char*> keys, const std::string& reason) {
    for (const char* key : keys) {
        if (node.has(key)) {
            node[key].refuse(fmt::format("\"{}\" has no meaning here: {}", key, reason));
        }
    }
}

Tolerance toleranceOf(const JsonNode& owner, Tolerance outer) {
    if (!owner.has("tolerance")) {
        return outer;
    }
    return {owner["tolerance"].get("absolute", outer.absolute), owner["tolerance"].get("relative", outer.relative)};
}

void readFill(const JsonNode& node, ProjectArgument& argument) {
    if (argument.access == Access::Write) {
        forbid(node, {"fill", "random", "seed"},
               "a write-only buffer is poisoned; one that is also read is \"read_write\"");
    }
    if (node.has("fill")) {
        forbid(node, {"random", "seed"}, "\"fill\" gives every element the same value");
        argument.low = argument.high = expressionOf(node["fill"]);
    } else if (node.has("random")) {
        argument.low = expressionsOf(node["random"])[0];
        argument.high = expressionsOf(node["random"])[1];
    } else {
        argument.low = {isFloating(argument.type) ? "-1" : "0", node.where()};
        argument.high = {isFloating(argument.type) ? "1" : "100", node.where()};
    }
}

ProjectArgument readArgument(const JsonNode& node, const JsonNode& kernel, std::size_t index) {
    ProjectArgument argument{.name = node["name"].json(),
                             .type = findElementType(node.get<std::string>("type", "")).value(),
                             .seed = node.get<std::uint64_t>("seed", index)};
    if (node.has("value") == node.has("length")) {
        node.refuse(fmt::format("argument '{}' needs either a \"value\", as a scalar, or a \"length\", as a buffer",
                                argument.name));
    }
    if (node.has("value")) {
        forbid(node, {"access", "fill", "random", "seed", "tolerance"}, "the argument is a scalar");
        argument.amount = expressionOf(node["value"]);
        return argument;
    }
    const auto access = node.get<std::string>("access", "read");
    argument.access = access == "read" ? Access::Read : access == "write" ? Access::Write : Access::ReadWrite;
    argument.amount = expressionOf(node["length"]);
    readFill(node, argument);
    const Tolerance usual = traitsOf(argument.type).defaultTolerance;
    argument.tolerance = toleranceOf(node, isFloating(argument.type) ? toleranceOf(kernel, usual) : usual);
    return argument;
}

std::string existingFile(const JsonNode& node, const Path& folder) {
    std::string name = node.json();
    std::error_code ignored;
    if (!fs::is_regular_file(folder / name, ignored)) {
        node.refuse(fmt::format("there is no file '{}'", (folder / name).string()));
    }
    return name;
}

Language languageOf(const JsonNode& node) {
    static const std::map<std::string, std::string> byExtension{{".c", "c"},     {".cpp", "c++"},   {".cc", "c++"},
                                                                {".cxx", "c++"}, {".cl", "opencl"}, {".cu", "cuda"},
                                                                {".hip", "hip"}};
    const auto known = byExtension.find(Path(node.get<std::string>("source", "")).extension());
    if (!node.has("language") && known == byExtension.end()) {
        node["source"].refuse("this file's ending does not tell its language; add \"language\"");
    }
    return findLanguage(node.has("language") ? node.get<std::string>("language", "") : known->second).value();
}

/// What `node` leaves out stays as it is in `function`.
ProjectFunction readFunction(const JsonNode& node, ProjectFunction function, Language language, const Path& folder) {
    if (node.has("source")) {
        function.source = existingFile(node["source"], folder);
    }
    function.name = node.get("function", function.name);
    function.options = node.get("options", function.options);
    if (!usesGrid(language)) {
        forbid(node, {"block", "grid", "global"}, "a C or C++ function is called once, and starts its own threads");
        return function;
    }
    if (node.has("block")) {
        function.block = expressionsOf(node["block"]);
    }
    if (node.has("global")) {
        forbid(node, {"grid"}, "\"global\" already gives the launch's size");
    }
    if (node.has("grid") || node.has("global")) {
        function.extentInThreads = node.has("global");
        function.extent = expressionsOf(node[function.extentInThreads ? "global" : "grid"]);
    }
    if (function.block.empty() || function.extent.empty()) {
        node.refuse(R"(a launch needs "block", and either "grid" (in blocks) or "global" (in threads))");
    }
    return function;
}

Implementation readImplementation(const JsonNode& node, const JsonNode& kernel, const Path& folder) {
    Json size = kernel.get("size", Json::object());
    size.update(node.get("size", Json::object()));
    Implementation implementation{.language = languageOf(node),
                                  .deviceType = node.get<std::string>("device_type", ""),
                                  .space = existingFile(node["space"], folder),
                                  .size = namedValuesFromJson(size),
                                  .defaults = namedValuesFromJson(node.get("default", Json::object())),
                                  .defaultsAt = (node.has("default") ? node["default"] : node).where(),
                                  .budget = node.get("budget", kernel.get("budget", defaultBudget))};
    implementation.function = readFunction(node, {.name = kernel["name"].json()}, implementation.language, folder);
    if (node.has("reference")) {
        implementation.reference =
            readFunction(node["reference"], implementation.function, implementation.language, folder);
    }
    return implementation;
}

ProjectKernel readKernel(const JsonNode& node, const Path& folder) {
    ProjectKernel kernel{.name = node["name"].json(),
                         .where = node.where(),
                         .samples = node.get("samples", defaultSamples),
                         .runLimit = fromSeconds(node.get("timeout", defaultTimeout)),
                         .compileLimit = fromSeconds(node.get("compile_timeout", defaultCompileTimeout))};
    for (const JsonNode& argument : node["arguments"].items()) {
        kernel.arguments.push_back(readArgument(argument, node, kernel.arguments.size()));
    }
    if (node.has("flops")) {
        kernel.flops = expressionOf(node["flops"]);
    }
    if (node.has("bytes")) {
        kernel.bytes = expressionOf(node["bytes"]);
    }
    const bool writes = std::ranges::any_of(kernel.arguments, [](const ProjectArgument& argument) {
        return argument.access == Access::Write || argument.access == Access::ReadWrite;
    });
    for (const JsonNode& implementation : node["implementations"].items()) {
        if (implementation.has("reference") && !writes) {
            implementation["reference"].refuse(
                R"(there is nothing to compare: no argument has the access "write" or "read_write")");
        }
        kernel.implementations.push_back(readImplementation(implementation, node, folder));
    }
    return kernel;
}

} // namespace

const Implementation* ProjectKernel::implementationFor(const DeviceInfo& device) const {
    for (const Language language : findBackend(device.backend).languages) {
        for (const Implementation& candidate : implementations) {
            if (candidate.language == language &&
                (candidate.deviceType.empty() || candidate.deviceType == nameOf(device.type))) {
                return &candidate;
            }
        }
    }
    return nullptr;
}

Project Project::load(const Path& path) {
    std::error_code ignored;
    Project project{.file = fs::is_directory(path, ignored) ? projectFileIn(path) : path};
    const JsonDocument document(readFile(project.file, mebibyte), project.file);
    const JsonNode root = document.root();
    if (!root.has("tutti")) {
        root.refuse("this is not a Tutti project: it has no key \"tutti\" with the format's version");
    }
    if (const Json& version = root["tutti"].json(); version.is_number() && version > formatVersion) {
        root["tutti"].refuse(
            fmt::format("the project has version {} of the format, and this Tutti reads up to version {}; "
                        "use a newer Tutti",
                        dumpJson(version), formatVersion));
    }
    checkAgainstSchema(document, schemaText);

    project.name = root.get("name", project.file.stem().string());
    project.description = root.get<std::string>("description", "");
    for (const JsonNode& node : root["kernels"].items()) {
        ProjectKernel kernel = readKernel(node, project.folder());
        if (std::ranges::count(project.kernels, kernel.name, &ProjectKernel::name) > 0) {
            node["name"].refuse(fmt::format("two kernels are called '{}'", kernel.name));
        }
        project.kernels.push_back(std::move(kernel));
    }
    return project;
}

const ProjectKernel& Project::kernel(const std::string& wanted) const {
    std::vector<std::string> names;
    for (const ProjectKernel& candidate : kernels) {
        if (wanted.empty() || candidate.name == wanted) {
            return candidate;
        }
        names.push_back(candidate.name);
    }
    throw Error::badInput(fmt::format("it has no kernel '{}', only {}", wanted, join(names, ", ")), {file});
}

bool looksLikeProject(const Path& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored) || path.extension() == ".tutti") {
        return true;
    }
    const std::string start = readStart(path, 256);
    const std::size_t first = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
    return first != std::string::npos && (start[first] == '{' || start[first] == '/');
}

Path databaseFor(const Path& path) {
    if (!looksLikeProject(path)) {
        return path;
    }
    const Project project = Project::load(path);
    if (!fs::exists(project.database())) {
        throw Error::badInput("the project has no results yet; tune it first", {project.file});
    }
    return project.database();
}

} // namespace tutti
