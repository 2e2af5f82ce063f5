#include "project/project_reader.h"

#include "core/lists.h"
#include "core/stored_formats.h"
#include "core/text.h"
#include "kernel/kinds/program.h"
#include "project/graph/graph_spec.h"
#include "project/json/json_schema.h"
#include "store/records.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::size_t programSamples = 3;

std::string existingFile(const JsonNode& node, const Path& folder) {
    requireFile(folder / node.text(), node.where());
    return node.text();
}

std::optional<Language> languageOf(const JsonNode& node) {
    return node.has("language") ? findLanguage(node["language"].text())
                                : languageOfFile(node.get<std::string>("source", ""));
}

/// What `node` leaves out stays as it is in `step`.
ProjectStep readStep(const JsonNode& node, ProjectStep step, Language language) {
    step.function = expressionAt(node, "function").value_or(step.function);
    if (node.has("arguments")) {
        step.arguments = node["arguments"].items().empty() ? ProjectExpressions() : expressionsOf(node["arguments"]);
    }
    step.condition = expressionAt(node, "if");
    if (!usesGrid(language)) {
        forbid(node, {"block", "grid", "global", "shared_memory"},
               "a C or C++ function is called once, and starts its own threads");
    } else if (language == Language::OpenCl) {
        forbid(node, {"shared_memory"}, R"(OpenCL takes local memory as an argument, with the access "local")");
    }
    if (node.has("shared_memory")) {
        step.sharedBytes = expressionOf(node["shared_memory"]);
    }
    if (node.has("block")) {
        step.block = expressionsOf(node["block"]);
    }
    if (node.has("global")) {
        forbid(node, {"grid"}, "\"global\" already gives the launch's size");
    }
    if (node.has("grid") || node.has("global")) {
        step.extentInThreads = node.has("global");
        step.extent = expressionsOf(node[step.extentInThreads ? "global" : "grid"]);
    }
    return step;
}

/// A reference starts from its kernel's steps. It keeps them all unless it says anything of a launch, and then it is
/// one launch, which takes what it leaves out from the first of them.
std::vector<ProjectStep> readSteps(const JsonNode& node, const ProjectFunction& function) {
    const auto has = [&](const char* key) { return node.has(key); };
    const bool inherited = function.steps.size() > 1 || function.steps.front().condition;
    if (inherited &&
        std::ranges::none_of(std::array{"steps", "function", "arguments", "block", "grid", "global", "shared_memory"},
                             has)) {
        return function.steps;
    }
    ProjectStep first = function.steps.front();
    if (inherited || node.has("function") || node.has("steps")) {
        first.arguments.reset();
    }
    const ProjectStep common = readStep(node, first, function.language);
    std::vector<ProjectStep> steps;
    for (const JsonNode& item : node.has("steps") ? node["steps"].items() : std::vector{node}) {
        const ProjectStep& step = steps.emplace_back(readStep(item, common, function.language));
        if (usesGrid(function.language) && (step.block.empty() || step.extent.empty())) {
            item.refuse(R"(a launch needs "block", and either "grid" (in blocks) or "global" (in threads))");
        }
    }
    return steps;
}

/// Refuses a step that names an argument which the kernel lacks.
void checkStepArguments(const ProjectFunction& function, const ProjectKernel& kernel) {
    const std::vector<std::string> known = listOf(kernel.arguments, &ProjectArgument::name);
    for (const ProjectStep& step : function.steps) {
        for (const ProjectExpression& name : step.arguments.value_or(ProjectExpressions())) {
            if (std::ranges::count(known, name.text) != 1) {
                const std::string hint = suggestion(name.text, known);
                throw Error::badInput(
                    std::ranges::count(known, name.text) > 1
                        ? fmt::format("kernel '{}' has several arguments called '{}'", kernel.name, name.text)
                        : fmt::format("kernel '{}' has no argument '{}'{}", kernel.name, name.text,
                                      hint.empty() ? "; it has " + join(known, ", ") : hint),
                    name.where);
            }
        }
    }
}

/// What `node` leaves out stays as it is in `function`.
ProjectFunction readFunction(const JsonNode& node, ProjectFunction function, const Path& folder) {
    if (node.has("source")) {
        function.source = existingFile(node["source"], folder);
    }
    if (node.has("options")) {
        function.options = expressionsOf(node["options"]);
    }
    for (const JsonNode& include : node.listAt("includes")) {
        if (std::error_code ignored; !is_directory(folder / include.text(), ignored)) {
            include.refuse(fmt::format("there is no folder '{}'", (folder / include.text()).string()));
        }
        function.options.push_back({"-I" + include.text(), include.where()});
    }
    if (node.has("macros")) {
        function.macros.emplace();
        for (const ProjectExpression& name : expressionsOf(node["macros"])) {
            function.macros->emplace_back(name.text, name);
        }
    }
    function.steps = readSteps(node, function);
    return function;
}

ProjectFunction readProgram(const JsonNode& node, const Path& folder) {
    forbid(node,
           {"language", "function", "options", "includes", "macros", "block", "grid", "global", "shared_memory",
            "steps", "arguments"},
           "a program gets its parameters through ${...} in its commands");
    ProjectFunction program{.language = Language::Program,
                            .source = node.has("source") ? existingFile(node["source"], folder) : "",
                            .options = node.has("build") ? expressionsOf(node["build"]) : ProjectExpressions(),
                            .run = expressionsOf(node["run"])};
    for (const JsonNode& input : node.listAt("inputs")) {
        program.inputs.push_back(existingFile(input, folder));
    }
    if (node.has("build") && program.source.empty()) {
        node["build"].refuse(R"(a program that is built needs a "source", so that an edit is not given old results)");
    }
    if (node.has("metric")) {
        program.metric = node["metric"]["pattern"].text();
        checkPattern(program.metric, node["metric"]["pattern"].where());
        program.metricUnit = expressionOf(node["metric"]["unit"]);
    }
    return program;
}

ProjectFunction readReference(const JsonNode& node, const ProjectFunction& kernel, const Path& folder) {
    if (node.json() == "default" || (node.json().is_object() && node.json().empty())) {
        return kernel;
    }
    if (!node.json().is_object() || kernel.language == Language::Program) {
        node.refuse(kernel.language == Language::Program ? R"(a program's reference can only be "default")"
                                                         : R"("reference" must be "default", or an object)");
    }
    const Language language = languageOf(node).value_or(kernel.language);
    if (language == kernel.language || (usesGrid(language) && usesGrid(kernel.language))) {
        return readFunction(node, kernel, folder);
    }
    if (usesGrid(language)) {
        node.refuse("the reference of a C or C++ function must be C or C++");
    }
    const std::string name = kernel.name().text.substr(0, kernel.name().text.find('<'));
    return readFunction(
        node, {.language = language, .source = kernel.source, .steps = {ProjectStep{{name, node.where()}}}}, folder);
}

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
                                  .space = node.has("space") ? existingFile(node["space"], folder)
                                                             : Path(node.where().file).filename().string(),
                                  .outline = node.has("space") ? std::nullopt : std::optional(SpaceOutline()),
                                  .sizes = readSizes(node, kernel),
                                  .defaults = namedValuesFromJson(node.get("default", Json::object())),
                                  .defaultsAt = (node.has("default") ? node["default"] : node).where()};
    implementation.budget = node.get("budget", kernel.get("budget", implementation.budget));
    if (node.has("run")) {
        implementation.function = readProgram(node, folder);
    } else {
        forbid(node, {"build", "metric", "inputs"}, "only a program has it, and a program needs \"run\"");
        if (!languageOf(node)) {
            node["source"].refuse("this file's ending does not tell its language; add \"language\"");
        }
        implementation.function = readFunction(
            node, {*languageOf(node), node["source"].text(), {ProjectStep{expressionOf(kernel["name"])}}}, folder);
    }
    if (node.has("reference")) {
        implementation.reference = readReference(node["reference"], implementation.function, folder);
    }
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
    readGoal(node, kernel);
    if (!node.has("implementations")) { // A graph can be drawn before its kernels are written.
        kernel.implementations.push_back(
            {.space = Path(node.where().file).filename(), .outline = SpaceOutline(), .sizes = readSizes(node, node)});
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
        const Implementation& read =
            kernel.implementations.emplace_back(readImplementation(implementation, node, folder));
        checkStepArguments(read.function, kernel);
        if (read.reference) {
            checkStepArguments(*read.reference, kernel);
        }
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
