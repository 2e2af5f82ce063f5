// Reads the arguments and reference arguments of a T1 file.
#include "project/t1/t1_reader.h"

#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::t1 {
namespace {

constexpr double defaultThreshold = 1e-4;

/// T1's vectors are OpenCL's, so "float16" is sixteen floats.
void readType(const JsonNode& node, ProjectArgument& argument) {
    using enum ElementType;
    static const std::map<std::string, ElementType> others{{"bool", UInt8},   {"int", Int32},     {"uint", UInt32},
                                                           {"half", Float16}, {"float", Float32}, {"double", Float64}};
    static const Pattern vector("^(half|float|double)(2|3|4|8|16)$");
    const std::string name = lowerCase(trimmed(node["Type"].text()));
    if (const auto parts = vector.find(name)) {
        argument.type = others.at(std::string(parts->at(1)));
        argument.lanes = std::stoul(std::string(parts->at(2)));
    } else if (name == "custom" && node["TypeSize"].number() >= 1 && node["TypeSize"].number() <= 4096) {
        argument.type = UInt8;
        argument.lanes = static_cast<std::size_t>(node["TypeSize"].number());
    } else if (const auto type = others.contains(name) ? others.at(name) : findElementType(name)) {
        argument.type = *type;
    } else {
        node["Type"].refuse(fmt::format("'{}' is not a type of T1, such as int32, float or double4", name));
    }
}

/// In a size, max(NAME) and min(NAME) range over the values of a parameter.
ProjectExpression sizeOf(const JsonNode& node, const SpaceOutline& space) {
    static const Pattern extreme(R"(\b(max|min)\( *(\w+) *\))");
    const auto overValues = [&](const Pattern::Match& match) {
        const auto parameter = std::ranges::find(space.parameters, match[2], &SpaceOutline::Entry::name);
        return parameter != space.parameters.end() ? fmt::format("{}({})", match[1], parameter->text)
                                                   : std::string(match[0]);
    };
    return {extreme.replace(expressionOf(node).text, overValues), node.where()};
}

/// Nothing for random contents.
std::optional<ProjectData> dataOf(const JsonNode& node) {
    const std::string type = choiceAt(node, "FillType", "constant");
    if (type == "constant") {
        return ProjectData{expressionAt(node, "FillValue").value_or(ProjectExpression{"0", node.where()})};
    }
    if (type == "generator") {
        return ProjectData{expressionOf(node["DataSource"])};
    }
    if (type == "binaryraw") {
        return ProjectData{.file = expressionOf(node["DataSource"])};
    }
    if (type != "random") {
        node["FillType"].refuse(
            "Tutti fills by Constant, Random, Generator or BinaryRaw. It runs no scripts and reads no "
            "HDF; save the data as a raw or .npy file, and use BinaryRaw");
    }
    return std::nullopt;
}

Access accessOf(const JsonNode& node, bool forKernelTuner) {
    const std::string access = choiceAt(node, "AccessType", "readwrite");
    if (access != "readonly" && access != "writeonly" && access != "readwrite") {
        node["AccessType"].refuse("this must be ReadOnly, WriteOnly or ReadWrite");
    }
    // Kernel Tuner ignores the access, and published files for it call their outputs ReadOnly. The other tuners fill
    // a WriteOnly buffer too, and kernels rely on that.
    return access == "readonly" && !forKernelTuner                                    ? Access::Read
           : access == "writeonly" && !node.has("FillType") && !node.has("FillValue") ? Access::Write
                                                                                      : Access::ReadWrite;
}

ProjectArgument readArgument(const JsonNode& node, std::size_t place, const SpaceOutline& space, bool forKernelTuner) {
    ProjectArgument argument{.name = node.has("Name") ? node["Name"].text() : fmt::format("argument_{}", place + 1),
                             .where = node.where()};
    readType(node, argument);
    const std::string memory = choiceAt(node, "MemoryType", node.has("Size") ? "vector" : "scalar");
    argument.symbol = memory == "symbol";
    if (memory == "scalar" || (argument.symbol && !node.has("Size"))) {
        argument.fields = {{argument.type, argument.lanes, 1, expressionsOf(node["FillValue"])}};
        if (const std::size_t count = argument.fields[0].values.size(); count != 1 && count != argument.lanes) {
            node["FillValue"].refuse("this needs one value, or one for each lane");
        }
        return argument;
    }
    if (memory != "vector" && memory != "local" && !argument.symbol) {
        node["MemoryType"].refuse("this must be Scalar, Vector, Local or Symbol");
    }
    argument.length = sizeOf(node["Size"], space);
    argument.access = memory == "local" ? Access::Local
                      : argument.symbol ? Access::Read
                                        : accessOf(node, forKernelTuner);
    argument.contents = dataOf(node).value_or(ProjectData());
    argument.low = {"0", node.where()};
    argument.high = expressionAt(node, "FillValue").value_or(ProjectExpression{"1", node.where()});
    argument.seed =
        node.has("RandomSeed") ? static_cast<std::uint64_t>(std::clamp(node["RandomSeed"].number(), 0.0, 1e18)) : place;
    return argument;
}

void readReference(const JsonNode& node, std::vector<ProjectArgument>& arguments) {
    const std::string name = node["TargetName"].text();
    const auto target = std::ranges::find(arguments, name, &ProjectArgument::name);
    if (target == arguments.end() || !target->length || target->access == Access::Local || target->symbol) {
        node["TargetName"].refuse(fmt::format("no Vector argument is called '{}'", name));
    }
    if (!target->isOutput()) {
        target->access = Access::ReadWrite;
    }
    target->expected = dataOf(node);
    if (!target->expected) {
        node["FillType"].refuse("a right answer cannot be random");
    }
    const std::string method = choiceAt(node, "ValidationMethod", "sidebysidecomparison");
    const double threshold = node.has("ValidationThreshold") ? node["ValidationThreshold"].number() : defaultThreshold;
    if (method == "sidebysiderelativecomparison") {
        target->tolerance = {.relative = threshold};
    } else if (method == "sidebysidecomparison" || method == "absolutedifference") {
        target->tolerance = {.absolute = threshold, .summed = method == "absolutedifference"};
    } else {
        node["ValidationMethod"].refuse(
            "this must be AbsoluteDifference, SideBySideComparison or SideBySideRelativeComparison");
    }
}

} // namespace

std::vector<ProjectArgument> readArguments(const JsonNode& kernel, const SpaceOutline& space, Language language) {
    const std::vector<JsonNode> nodes = itemsAt(kernel, "Arguments");
    std::vector<ProjectArgument> arguments;
    std::vector<ProjectArgument> constants;
    for (const JsonNode& node : nodes) {
        const ProjectArgument& argument =
            arguments.emplace_back(readArgument(node, arguments.size(), space, kernel.has("ProblemSize")));
        // Kernel Tuner passes such a buffer, and also copies it to the symbol of its name.
        if (choiceAt(node, "MemType") == "constant" && argument.length && usesGrid(language) &&
            language != Language::OpenCl) {
            constants.push_back(argument);
            constants.back().access = Access::Read;
            constants.back().symbol = true;
        }
    }
    for (const JsonNode& reference : itemsAt(kernel, "ReferenceArguments")) {
        readReference(reference, arguments);
    }
    append(arguments, constants);
    return arguments;
}

} // namespace tutti::t1
