#include "project/project_reader.h"

#include "core/lists.h"
#include "core/stored_formats.h"
#include "core/text.h"
#include "project/graph/graph_spec.h"
#include "project/json/json_schema.h"
#include "store/records.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::size_t programSamples = 3;

std::vector<NamedValues> readSizes(const JsonNode& node, const JsonNode& kernel) {
    Json common = kernel.get("size", Json::object());
    common.update(node.get("size", Json::object()));
    if (!node.has("sizes") && !kernel.has("sizes")) {
        return {namedValuesFromJson(common)};
    }
    std::vector<NamedValues> sizes;
    for (const JsonNode& entry : (node.has("sizes") ? node : kernel)["sizes"].items()) {
        Json size = common;
        size.update(entry.json());
        NamedValues ordered = sizes.empty() ? namedValuesFromJson(size) : sizes.front();
        for (auto& [name, value] : ordered) {
            if (!size.contains(name) || size.size() != ordered.size()) {
                entry.refuse("every size must give the same names as the first: " + toText(sizes.front()));
            }
            value = valueFromJson(size[name]);
        }
        sizes.push_back(std::move(ordered));
    }
    return sizes;
}

Implementation readImplementation(const JsonNode& node, const JsonNode& kernel, const Path& folder) {
    Implementation implementation{.name = node.get<std::string>("name", ""),
                                  .deviceType = node.get<std::string>("device_type", ""),
                                  .function = ProjectFunction(),
                                  .space = node.has("space") ? existingFile(node["space"], folder)
                                                             : Path(node.where().file).filename().string(),
                                  .outline = node.has("space") ? std::nullopt : std::optional(SpaceOutline()),
                                  .sizes = readSizes(node, kernel),
                                  .defaults = namedValuesFromJson(node.get("default", Json::object())),
                                  .defaultsAt = (node.has("default") ? node["default"] : node).where(),
                                  .optional = node.get("optional", false)};
    for (const JsonNode& configuration : node.listAt("try_first")) {
        implementation.tryFirst.push_back(namedValuesFromJson(configuration.json()));
    }
    implementation.budget = node.get("budget", kernel.get("budget", implementation.budget));
    return implementation;
}

void readGoal(const JsonNode& node, ProjectKernel& kernel) {
    std::vector<std::string> columns = usualColumns();
    append(columns, {"status", "samples", "throttled", tuningColumn, passedOverColumn});
    const auto claim = [&](const JsonNode& name) {
        if (contains(columns, name.text())) {
            name.refuse(fmt::format("results already have a column '{}'", name.text()));
        }
        return columns.emplace_back(name.text());
    };
    for (const JsonNode& name : node.listAt("record")) {
        const auto output = std::ranges::find(kernel.arguments, name.text(), &ProjectArgument::name);
        if (name.text() != errorColumn &&
            (output == kernel.arguments.end() || !output->isOutput() || output->expected)) {
            name.refuse(
                R"(only "error" can be recorded, and arguments that the kernel writes and that have no expected value)");
        }
        kernel.recorded.push_back(name.text() == errorColumn ? name.text() : claim(name));
    }
    for (const JsonNode& metric : node.listAt("metrics")) {
        kernel.metrics.emplace_back(claim(metric["name"]), expressionOf(metric["value"]));
    }
    kernel.goal = Goal::parse(node.get("objectives", std::vector<std::string>()), {});
    for (const JsonNode& limit : node.listAt("limits")) {
        try {
            append(kernel.goal.limits, Limit::parseAll(limit.text()));
        } catch (const Error& error) {
            limit.refuse(error.cause());
        }
    }
    std::ranges::for_each(node.listAt("counters"), [&](const JsonNode& name) { kernel.count(name.text()); });
    kernel.countForGoal();
}

ProjectKernel readKernel(const JsonNode& node, const Path& folder) {
    ProjectKernel kernel{.name = node["name"].text(),
                         .where = node.where(),
                         .flops = expressionAt(node, "flops"),
                         .bytes = expressionAt(node, "bytes"),
                         .flushCache = node.get("flush_cache", false)};
    kernel.runLimit = fromSeconds(node.get("timeout", toSeconds(kernel.runLimit)));
    kernel.compileLimit = fromSeconds(node.get("compile_timeout", toSeconds(kernel.compileLimit)));
    if (node.has("time_limit")) {
        kernel.timeLimit = fromSeconds(node["time_limit"].number());
    }
    for (const JsonNode& argument : node.listAt("arguments")) {
        kernel.arguments.push_back(readArgument(argument, node, kernel.arguments.size()));
    }
    if (node.has("inputs")) {
        kernel.inputs = readInputsFunction(node["inputs"], kernel, folder);
    }
    readGoal(node, kernel);
    if (!node.has("implementations")) { // A graph can be drawn before its kernels are written.
        kernel.implementations.push_back({.function = ProjectFunction(),
                                          .space = Path(node.where().file).filename(),
                                          .outline = SpaceOutline(),
                                          .sizes = readSizes(node, node)});
        kernel.obstacle = Error::badInput(
            fmt::format(R"(kernel '{}' has no code: give it "implementations")", kernel.name), node.where());
        return kernel;
    }
    for (const JsonNode& implementation : node["implementations"].items()) {
        if (implementation.has("reference") && std::ranges::none_of(kernel.arguments, &ProjectArgument::isOutput)) {
            implementation["reference"].refuse(
                R"(there is nothing to compare: no argument has the access "write" or "read_write")");
        }
        for (const ProjectArgument& argument : kernel.arguments) {
            if (argument.pattern.empty() == implementation.has("run")) {
                throw Error::badInput(
                    R"(the arguments of a program, and no others, have a "pattern" that finds them in )"
                    "its output",
                    argument.where);
            }
        }
        Implementation& read = kernel.implementations.emplace_back(readImplementation(implementation, node, folder));
        readCode(implementation, node, kernel, folder, read);
    }
    const bool program = kernel.implementations.front().function.language == Language::Program;
    kernel.samples = node.get("samples", program ? programSamples : kernel.samples);
    return kernel;
}

} // namespace

std::string_view projectSchema() {
    return
#include "project_schema.text"
        ;
}

ProjectExpression expressionOf(const JsonNode& node) {
    const Json& json = node.json();
    if (json.is_structured() || json.is_null()) {
        node.refuse("this must be a number, or an expression in quotes");
    }
    return {json.is_string()    ? node.text()
            : json.is_boolean() ? (json == true ? "True" : "False")
                                : dumpJson(json),
            node.where()};
}

ProjectExpressions expressionsOf(const JsonNode& node) {
    ProjectExpressions expressions;
    std::ranges::transform(node.oneOrMore(), std::back_inserter(expressions), expressionOf);
    return expressions;
}

std::optional<ProjectExpression> expressionAt(const JsonNode& owner, const std::string& key) {
    return owner.has(key) ? std::optional(expressionOf(owner[key])) : std::nullopt;
}

void forbid(const JsonNode& node, std::initializer_list<const char*> keys, const std::string& reason) {
    for (const char* key : keys) {
        if (node.has(key)) {
            node[key].refuse(fmt::format("\"{}\" has no meaning here: {}", key, reason));
        }
    }
}

Project readProject(const JsonDocument& document, const Path& file) {
    const JsonNode root = document.root();
    refuseNewerFormat("project", root["tutti"].json(), Project::formatVersion, root["tutti"].where());
    checkAgainstSchema(document, projectSchema());

    Project project{.file = file,
                    .name = root.get("name", file.stem().string()),
                    .description = root.get<std::string>("description", "")};
    for (const JsonNode& node : root["kernels"].items()) {
        ProjectKernel kernel = readKernel(node, project.folder());
        if (contains(project.kernels, kernel.name, &ProjectKernel::name)) {
            node["name"].refuse(fmt::format("two kernels are called '{}'", kernel.name));
        }
        project.kernels.push_back(std::move(kernel));
    }
    for (const JsonNode& name : root.listAt("recorded")) {
        project.recorded.push_back(project.folder() / existingFile(name, project.folder()));
    }
    if (root.has("graph")) {
        project.graph = std::make_shared<GraphSpec>(readGraph(root["graph"]));
    }
    return project;
}

} // namespace tutti
