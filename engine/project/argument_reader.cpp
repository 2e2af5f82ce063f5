// Reads one argument of a project's kernel.
#include "project/project_reader.h"

#include "core/lists.h"
#include "core/text.h"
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

std::optional<ProjectTarget> targetOf(const JsonNode& node) {
    if (!node.has("to")) {
        forbid(node, {"offset"}, R"(a pointer with no "to" is null)");
        return std::nullopt;
    }
    return ProjectTarget{expressionOf(node["to"]), expressionAt(node, "offset")};
}

ProjectTensorMap readTensorMap(const JsonNode& node) {
    forbid(node, {"value", "lanes"}, "it is a tensor map");
    if (!node.has("to") || !node.has("shape") || !node.has("box")) {
        node.refuse(R"(a tensor map needs "to", which names its buffer, and a "shape" and a "box")");
    }
    ProjectTensorMap map{targetOf(node).value(),
                         expressionsOf(node["shape"]),
                         node.has("strides") ? expressionsOf(node["strides"]) : ProjectExpressions(),
                         expressionsOf(node["box"]),
                         expressionAt(node, "swizzle"),
                         expressionAt(node, "l2_promotion")};
    if (map.shape.size() > 5) {
        node["shape"].refuse("a tensor map has at most five dimensions");
    }
    if (map.box.size() != map.shape.size()) {
        node["box"].refuse(fmt::format("this needs {} sizes, as the shape has", map.shape.size()));
    }
    if (node.has("strides") && map.strides.size() + 1 != map.shape.size()) {
        node["strides"].refuse("this needs a stride for each dimension but the last, whose stride is 1");
    }
    return map;
}

ProjectField readField(const JsonNode& node) {
    if (node["type"].text() == "pointer") {
        forbid(node, {"value", "lanes", "count"}, R"(a pointer is null, or has "to", which names an argument)");
        return {.type = ElementType::UInt64, .target = targetOf(node)};
    }
    forbid(node, {"to", "offset"}, R"(the type is not "pointer")");
    if (!node.has("value")) {
        node.refuse(R"(a field needs a "value")");
    }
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
            "order", "sparse", "constant", "normal", "indices", "arrangement", "density", "points_into"},
           "the argument is passed by value");
    argument.cType = node.get<std::string>("c_type", "");
    if (node["type"].text() == "tensor_map") {
        argument.tensorMap = readTensorMap(node);
    } else if (argument.isStruct) {
        forbid(node, {"value", "lanes", "to", "offset"}, "a struct's values are in its \"fields\"");
        std::ranges::transform(node["fields"].items(), std::back_inserter(argument.fields), readField);
    } else {
        argument.fields.push_back(readField(node));
    }
}

void readShape(const JsonNode& node, ProjectArgument& argument) {
    forbid(node, {"length"}, R"("shape" gives the length)");
    argument.shape = expressionsOf(node["shape"]);
    const auto factors = listOf(argument.shape, [](const ProjectExpression& size) { return "(" + size.text + ")"; });
    argument.length = {join(factors, " * "), node["shape"].where()};
}

void readRandomness(const JsonNode& node, ProjectArgument& argument) {
    const bool floating = isFloating(argument.type);
    argument.low = {floating ? "-1" : "0", node.where()};
    argument.high = {floating || argument.type == ElementType::Bool ? "1" : "100", node.where()};
    argument.density = expressionAt(node, "density");
    argument.indices = node.has("indices");
    if (argument.indices) {
        forbid(node, {"random", "normal", "density"}, R"("indices" gives the contents)");
        if (floating) {
            node["indices"].refuse("indices need an integer type");
        }
        static const std::map<std::string, Draw> draws{
            {"any", Draw::Uniform}, {"distinct", Draw::Distinct}, {"sorted", Draw::Sorted}, {"offsets", Draw::Offsets}};
        argument.draw = draws.at(node.get<std::string>("arrangement", "any"));
        argument.high = expressionOf(node["indices"]);
        return;
    }
    forbid(node, {"arrangement"}, R"(only "indices" have one)");
    if (node.has("normal")) {
        forbid(node, {"random"}, R"("normal" gives the contents)");
        if (!floating) {
            node["normal"].refuse("normal numbers need a floating type");
        }
        argument.draw = Draw::Normal;
    }
    if (const char* key = node.has("normal") ? "normal" : "random"; node.has(key)) {
        argument.low = expressionsOf(node[key])[0];
        argument.high = expressionsOf(node[key])[1];
    }
}

void readContents(const JsonNode& node, ProjectArgument& argument) {
    const auto forbidWithRandom = [&](std::initializer_list<const char*> keys, const char* reason) {
        forbid(node, keys, reason);
        forbid(node, {"random", "seed", "normal", "indices", "arrangement", "density"}, reason);
    };
    if (argument.access == Access::Write) {
        forbidWithRandom({"fill", "file"}, "a write-only buffer is poisoned; one that is also read is \"read_write\"");
    } else if (argument.access == Access::Local) {
        forbidWithRandom({"fill", "file", "symbol"}, "local memory has no contents");
    } else if (argument.access == Access::Scratch) {
        forbidWithRandom({"file", "symbol", "constant"}, R"(scratch is poisoned, unless it has a "fill")");
        argument.filled = node.has("fill");
    } else if (node.has("file")) {
        forbidWithRandom({"fill"}, "\"file\" gives the contents");
    } else if (node.has("fill")) {
        forbidWithRandom({}, "\"fill\" gives the contents");
    }
    argument.contents = {expressionAt(node, "fill"), expressionAt(node, "file"), orderOf(node)};
    argument.constant = node.get("constant", false);
    if (node.has("points_into")) {
        if (argument.access > Access::ReadWrite || !(node.has("file") || node.has("fill"))) {
            node["points_into"].refuse(R"(pointers must come from the "file" or the "fill" of a buffer that is read)");
        }
        argument.pointsInto = expressionsOf(node["points_into"]);
        argument.constant = true;
    }
    readRandomness(node, argument);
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
    if (type != "tensor_map") {
        forbid(node, {"strides", "box", "swizzle", "l2_promotion"}, R"(the type is not "tensor_map")");
    }
    const bool isNumber = findElementType(type).has_value();
    const bool buffer = node.has("length") || node.has("shape") || node.has("file") || node.has("pattern");
    if (isNumber && node.has("value") == buffer) {
        node.refuse(fmt::format("argument '{}' needs either a \"value\", as a scalar, or a \"length\", as a buffer",
                                argument.name));
    }
    if (!isNumber && type != "tensor_map") {
        forbid(node, {"shape"}, "only a buffer and a tensor map have one");
    }
    if (!isNumber || !buffer) {
        readByValue(node, argument);
        return argument;
    }
    forbid(node, {"c_type", "to", "offset"}, "the argument is a buffer");
    const auto access = node.get<std::string>("access", node.has("pattern") ? "write" : "read");
    static const std::map<std::string, Access> accesses{{"read", Access::Read},
                                                        {"write", Access::Write},
                                                        {"read_write", Access::ReadWrite},
                                                        {"local", Access::Local},
                                                        {"scratch", Access::Scratch}};
    argument.access = accesses.at(access);
    argument.length = expressionAt(node, "length");
    if (node.has("shape")) {
        readShape(node, argument);
    }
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
