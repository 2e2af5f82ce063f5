#include "project/t1/t1_reader.h"

#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"
#include "kernel/source/source_files.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::t1 {
namespace {

constexpr std::array<const char*, 3> axes{"X", "Y", "Z"};

bool hasParameter(const SpaceOutline& space, const std::string& name) {
    return contains(space.parameters, name, &SpaceOutline::Entry::name);
}

std::string valuesOf(const JsonNode& node) {
    if (!node.json().is_array()) {
        return expressionOf(node).text;
    }
    std::vector<std::string> values;
    for (const JsonNode& value : node.items()) {
        values.push_back(value.json().is_string() ? dumpJson(value.json()) : expressionOf(value).text);
    }
    return "[" + join(values, ", ") + "]";
}

void readSpace(const JsonNode& node, Implementation& implementation) {
    SpaceOutline& space = implementation.outline.emplace();
    implementation.defaultsAt = node.where();
    for (const JsonNode& parameter : node["TuningParameters"].items()) {
        const std::string name = trimmed(parameter["Name"].text());
        space.parameters.push_back({name, trimmed(valuesOf(parameter["Values"])), parameter["Values"].where()});
        if (parameter.has("Default") && parameter["Default"].json().is_primitive()) {
            const Json& given = parameter["Default"].json();
            const bool quoted = given.is_string() && choiceAt(parameter, "Type", "string") != "string";
            implementation.defaults.push_back({name, quoted ? Setting{name, given}.single() : valueFromJson(given)});
        }
    }
    for (const JsonNode& condition : itemsAt(node, "Conditions")) {
        const JsonNode expression = condition.json().is_string() ? condition : condition["Expression"];
        const std::string text = trimmed(expression.text());
        space.requirements.push_back({text, text, expression.where()});
    }
    space.constants = {{"true", "True", node.where()}, {"false", "False", node.where()}};
}

/// Each plain number becomes a size that --set can replace.
void readProblemSize(const JsonNode& node, Implementation& implementation) {
    std::string tuple;
    const std::vector<JsonNode> extents = node.oneOrMore();
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        std::string text = expressionOf(extents[axis]).text;
        if (extents[axis].json().is_number() && axis < axes.size()) {
            text = "problem_size_" + lowerCase(axes.at(axis));
            implementation.sizes.front().push_back({text, valueFromJson(extents[axis].json())});
        }
        tuple += "(" + text + "), ";
    }
    implementation.outline->constants.push_back({"ProblemSize", "(" + tuple + ")", node.where()});
}

ProjectExpressions extentOf(const JsonNode& node) {
    ProjectExpressions extent{expressionOf(node["X"])};
    for (std::size_t axis = 1; axis < axes.size(); ++axis) {
        extent.push_back(expressionAt(node, axes.at(axis)).value_or(ProjectExpression{"1", node.where()}));
    }
    while (extent.size() > 1 && extent.back().text == "1") {
        extent.pop_back();
    }
    return extent;
}

/// Kernel Tuner divides ProblemSize by GridDiv and ignores GlobalSize, so in files that have both, only that is right.
void readLaunch(const JsonNode& node, ProjectFunction& function) {
    ProjectStep& step = function.steps.front();
    step.block = extentOf(node["LocalSize"]);
    const bool divided =
        std::ranges::any_of(axes, [&](const char* axis) { return node.has("GridDiv" + std::string(axis)); });
    if (!node.has("ProblemSize") || (node.has("GlobalSize") && !divided)) {
        const std::string type = choiceAt(node, "GlobalSizeType", nameOf(function.language));
        step.extent = extentOf(node["GlobalSize"]);
        step.extentInThreads = type == "opencl";
    } else {
        for (std::size_t axis = 0; axis < std::min(node["ProblemSize"].oneOrMore().size(), axes.size()); ++axis) {
            std::vector<std::string> divisors;
            for (const JsonNode& divisor : itemsAt(node, "GridDiv" + std::string(axes.at(axis)))) {
                divisors.push_back(expressionOf(divisor).text);
            }
            if (divisors.empty()) {
                divisors.push_back(axis < step.block.size() ? step.block[axis].text : "1");
            }
            step.extent.push_back({fmt::format("-(-ProblemSize[{}] // (({})))", axis, join(divisors, ") * (")),
                                   node["ProblemSize"].where()});
        }
    }
    if (function.language != Language::OpenCl) {
        step.sharedBytes = expressionAt(node, "SharedMemory");
    }
}

Language languageOf(const JsonNode& node) {
    const std::string name = choiceAt(node, "Language");
    const auto language =
        name.empty() ? languageOfFile(node["KernelFile"].text()) : findLanguage(name == "cpp" ? "c++" : name);
    if (!language || language == Language::Program || isWrittenInPython(*language)) {
        node["Language"].refuse("Tutti runs kernels in CUDA, HIP, OpenCL, C and C++");
    }
    return *language;
}

/// Kernel Tuner's collections keep kernels one folder above their T1 files.
std::string kernelFileOf(const JsonNode& node, const Path& folder) {
    for (const std::string& name : {node.text(), "../" + node.text()}) {
        if (std::error_code ignored; is_regular_file(folder / name, ignored)) {
            return name;
        }
    }
    node.refuse(fmt::format("there is no file '{}'", (folder / node.text()).string()));
}

/// The parameters, and those of Kernel Tuner's own macros that the source mentions.
void addMacros(ProjectFunction& function, const SpaceOutline& space, const std::string& source) {
    ProjectStep& step = function.steps.front();
    auto& macros = function.macros.emplace();
    for (const SpaceOutline::Entry& parameter : space.parameters) {
        macros.push_back({parameter.name, {parameter.name, parameter.where}});
    }
    const auto offer = [&](const std::string& name, const std::string& body) {
        if (!hasParameter(space, name) && source.find(name) != std::string::npos) {
            macros.push_back({name, {body, function.name().where}});
        }
    };
    offer("kernel_tuner", "1");
    for (std::size_t axis = 0; axis < axes.size() && usesGrid(function.language); ++axis) {
        const std::string block = axis < step.block.size() ? step.block[axis].text : "1";
        const std::string extent = axis < step.extent.size() ? step.extent[axis].text : "1";
        offer("block_size_" + lowerCase(axes.at(axis)), block);
        offer("grid_size_" + lowerCase(axes.at(axis)),
              step.extentInThreads ? fmt::format("-(-({}) // ({}))", extent, block) : extent);
    }
}

/// "tile<SIZE>" becomes "tile<${SIZE}>".
std::string withSubstitutions(const std::string& name, const SpaceOutline& space) {
    static const Pattern word(R"(\w+)");
    const std::size_t open = std::min(name.find('<'), name.size());
    return name.substr(0, open) + word.replace(std::string_view(name).substr(open), [&](const Pattern::Match& match) {
        const std::string found(match[0]);
        return hasParameter(space, found) ? "${" + found + "}" : found;
    });
}

void readKernel(const JsonNode& node, const Path& folder, ProjectKernel& kernel) {
    Implementation& implementation = kernel.implementations.front();
    ProjectFunction& function = implementation.function;
    kernel.name = node["KernelName"].text();
    kernel.where = node.where();
    function.language = languageOf(node);
    function.steps.front().function = {withSubstitutions(kernel.name, *implementation.outline),
                                       node["KernelName"].where()};
    for (const JsonNode& option : itemsAt(node, "CompilerOptions")) {
        // Files that serve several languages name a C++ standard, which OpenCL's compilers refuse.
        const std::string text = trimmed(option.text());
        if (!text.empty() && !(function.language == Language::OpenCl && text.starts_with("-std=c++"))) {
            function.options.push_back({text, option.where()});
        }
    }
    if (usesGrid(function.language)) {
        readLaunch(node, function);
    }
    kernel.arguments = readArguments(node, *implementation.outline, function.language);
    function.source = kernelFileOf(node["KernelFile"], folder);
    const std::string source = readFile(folder / function.source, maxSourceBytes);
    addMacros(function, *implementation.outline, source);
    // Kernel Tuner calls C++ "C" too.
    if (function.language == Language::C &&
        (languageOfFile(function.source) == Language::Cpp || source.find("extern \"C\"") != source.npos)) {
        function.language = Language::Cpp;
    }
}

void readBudget(const JsonNode& root, ProjectKernel& kernel) {
    Implementation& implementation = kernel.implementations.front();
    const std::vector<JsonNode> budgets = itemsAt(root, "Budget");
    if (!budgets.empty()) {
        implementation.budget = 0;
    }
    for (const JsonNode& budget : budgets) {
        const std::string type = lowerCase(budget["Type"].text());
        const double amount = budget["BudgetValue"].number();
        if (type == "configurationcount" && amount >= 1 && amount <= 1e9) {
            implementation.budget = static_cast<std::size_t>(amount);
        } else if (type == "configurationfraction" && amount > 0 && amount <= 1) {
            implementation.budgetFraction = amount;
        } else if (type == "tuningduration" && amount > 0 && amount <= 1e8) {
            kernel.timeLimit = fromSeconds(amount);
        } else {
            budget.refuse("a budget is a ConfigurationCount of 1 or more, a ConfigurationFraction up to 1, or a "
                          "TuningDuration in seconds");
        }
    }
}

} // namespace

std::string choiceAt(const JsonNode& node, const std::string& key, const std::string& fallback) {
    return node.has(key) ? lowerCase(trimmed(node[key].text())) : fallback;
}

std::vector<JsonNode> itemsAt(const JsonNode& node, const std::string& key) {
    return node.has(key) ? node[key].oneOrMore() : std::vector<JsonNode>();
}

Project readProject(const JsonNode& root, const Path& file) {
    Project project{.file = file, .isT1 = true, .name = file.stem()};
    ProjectKernel& kernel = project.kernels.emplace_back(ProjectKernel{.name = project.name, .where = root.where()});
    Implementation& implementation = kernel.implementations.emplace_back(Implementation{.space = file.filename()});
    readSpace(root["ConfigurationSpace"], implementation);
    try {
        if (!root.has("KernelSpecification")) {
            root.refuse("this file has a space but no \"KernelSpecification\", so there is nothing to tune");
        }
        const JsonNode specification = root["KernelSpecification"];
        if (specification.has("ProblemSize")) {
            readProblemSize(specification["ProblemSize"], implementation);
        }
        readKernel(specification, project.folder(), kernel);
        readBudget(root, kernel);
    } catch (const Error& error) {
        kernel.obstacle = error;
    }
    return project;
}

} // namespace tutti::t1
