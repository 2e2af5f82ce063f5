// Reads one argument of a project's kernel.
#include "project/project_reader.h"

#include "kernel/kinds/program.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

Tolerance toleranceOf(const JsonNode& owner, Tolerance outer) {
    if (!owner.has("tolerance")) {
        return outer;
    }
    const JsonNode given = owner["tolerance"];
    return {.absolute = given.get("absolute", outer.absolute),
            .relative = given.get("relative", outer.relative),
            .scaled = outer.scaled && !given.has("absolute")};
}

NpyOrder orderOf(const JsonNode& node) {
    return node.get<std::string>("order", "") == "stored" ? NpyOrder::Stored : NpyOrder::Rows;
}

ProjectField readField(const JsonNode& node) {
    ProjectField field{findElementType(node["type"].text()).value(), node.get("lanes", std::size_t{1}),
                       node.get("count", std::size_t{1}), expressionsOf(node["value"])};
    if (const std::size_t numbers = field.lanes * field.count;
        field.values.size() != 1 && field.values.size() != numbers) {
        node["value"].refuse(fmt::format("this needs one value for all its numbers, or a list of {}", numbers));
    }
    return field;
}

void readByValue(const JsonNode& node, ProjectArgument& argument) {
    forbid(node,
           {"length", "access", "fill", "random", "seed", "file", "expected", "expected_file", "tolerance", "pattern",
            "order", "sparse", "constant"},
           "the argument is passed by value");
    argument.cType = node.get<std::string>("c_type", "");
    if (argument.isStruct) {
        forbid(node, {"value", "lanes"}, "a struct's values are in its \"fields\"");
        std::ranges::transform(node["fields"].items(), std::back_inserter(argument.fields), readField);
    } else {
        argument.fields.push_back(readField(node));
    }
}

void readContents(const JsonNode& node, ProjectArgument& argument) {
    if (argument.access == Access::Write) {
        forbid(node, {"fill", "random", "seed", "file"},
               "a write-only buffer is poisoned; one that is also read is \"read_write\"");
    } else if (argument.access == Access::Local) {
        forbid(node, {"fill", "random", "seed", "file", "symbol"}, "local memory has no contents");
    } else if (argument.access == Access::Scratch) {
        forbid(node, {"random", "seed", "file", "symbol", "constant"},
               R"(scratch is poisoned, unless it has a "fill")");
        argument.filled = node.has("fill");
    } else if (node.has("file")) {
        forbid(node, {"fill", "random", "seed"}, "\"file\" gives the contents");
    } else if (node.has("fill")) {
        forbid(node, {"random", "seed"}, "\"fill\" gives the contents");
    }
    argument.contents = {expressionAt(node, "fill"), expressionAt(node, "file"), orderOf(node)};
    argument.constant = node.get("constant", false);
    const bool floating = isFloating(argument.type);
    argument.low =
        node.has("random") ? expressionsOf(node["random"])[0] : ProjectExpression{floating ? "-1" : "0", node.where()};
    argument.high =
        node.has("random") ? expressionsOf(node["random"])[1] : ProjectExpression{floating ? "1" : "100", node.where()};
}

void readExpectation(const JsonNode& node, const JsonNode& kernel, ProjectArgument& argument) {
    if (!argument.isOutput()) {
        forbid(node, {"expected", "expected_file", "sparse"}, R"(only the access "write" or "read_write" is verified)");
    } else {
        forbid(node, {"symbol"}, "a symbol is only read");
    }
    if (node.has("expected")) {
        forbid(node, {"expected_file"}, "\"expected\" gives the right answer");
    }
    if (node.has("expected") || node.has("expected_file")) {
        argument.expected = {expressionAt(node, "expected"), expressionAt(node, "expected_file"), orderOf(node)};
    }
    argument.sparse = node.get("sparse", false);
    const Tolerance usual = traitsOf(argument.type).defaultTolerance;
    argument.tolerance = toleranceOf(node, isFloating(argument.type) ? toleranceOf(kernel, usual) : usual);
}

} // namespace

ProjectArgument readArgument(const JsonNode& node, const JsonNode& kernel, std::size_t place) {
    const std::string type = node["type"].text();
    ProjectArgument argument{.name = node["name"].text(),
                             .where = node.where(),
                             .type = findElementType(type).value_or(ElementType::UInt8),
                             .lanes = node.get("lanes", std::size_t{1}),
                             .symbol = node.get("symbol", false),
                             .isStruct = type == "struct",
                             .seed = node.get<std::uint64_t>("seed", place)};
    if (!argument.isStruct) {
        forbid(node, {"fields"}, "the type is not \"struct\"");
    }
    const bool buffer = node.has("length") || node.has("file") || node.has("pattern");
    if (!argument.isStruct && node.has("value") == buffer) {
        node.refuse(fmt::format("argument '{}' needs either a \"value\", as a scalar, or a \"length\", as a buffer",
                                argument.name));
    }
    if (argument.isStruct || !buffer) {
        readByValue(node, argument);
        return argument;
    }
    forbid(node, {"c_type"}, "the argument is a buffer");
    const auto access = node.get<std::string>("access", node.has("pattern") ? "write" : "read");
    static const std::map<std::string, Access> accesses{{"read", Access::Read},
                                                        {"write", Access::Write},
                                                        {"read_write", Access::ReadWrite},
                                                        {"local", Access::Local},
                                                        {"scratch", Access::Scratch}};
    argument.access = accesses.at(access);
    argument.length = expressionAt(node, "length");
    if (node.has("pattern")) {
        argument.pattern = node["pattern"].text();
        checkPattern(argument.pattern, node["pattern"].where());
        if (argument.type != ElementType::Float64 || argument.access != Access::Write || argument.lanes != 1) {
            node.refuse(R"(a number from a program's output has the type "float64" and the access "write")");
        }
        argument.length = argument.length.value_or(ProjectExpression{"1", node.where()});
    }
    readBufferData(node, kernel, argument);
    return argument;
}

void readBufferData(const JsonNode& node, const JsonNode& owner, ProjectArgument& argument) {
    readContents(node, argument);
    readExpectation(node, owner, argument);
}

} // namespace tutti
