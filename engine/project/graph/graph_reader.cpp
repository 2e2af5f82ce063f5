#include "project/graph/graph_spec.h"

#include "project/project_reader.h"

#include <fmt/format.h>

namespace tutti {
namespace {

std::vector<std::pair<std::string, ProjectExpression>> membersOf(const JsonNode& owner, const std::string& key) {
    std::vector<std::pair<std::string, ProjectExpression>> members;
    if (owner.has(key)) {
        for (const auto& member : owner[key].json().items()) {
            const JsonNode value = owner[key][member.key()];
            members.emplace_back(member.key(), value.json().is_array()
                                                   ? ProjectExpression{dumpJson(value.json()), value.where()}
                                                   : expressionOf(value));
        }
    }
    return members;
}

Repetition repetitionOf(const JsonNode& node) {
    return {membersOf(node, "for"), expressionAt(node, "if")};
}

BufferEntry readBuffer(const JsonNode& node, const JsonNode& graph, std::size_t place) {
    ProjectArgument data{.name = node["name"].text(),
                         .where = node.where(),
                         .type = findElementType(node["type"].text()).value(),
                         .access = Access::ReadWrite,
                         .length = expressionOf(node["length"]),
                         .seed = node.get<std::uint64_t>("seed", place)};
    if (data.name.find_first_of("[]+") != std::string::npos) {
        node["name"].refuse("a buffer's name cannot hold [, ] or +; its \"for\" gives it indices");
    }
    readBufferData(node, graph, data);
    return {repetitionOf(node), data, node.has("random") || node.has("seed"), expressionAt(node, "starts_on")};
}

StepEntry readStep(const JsonNode& node) {
    if (node.has("kernel")) {
        forbid(node, {"copy", "fetch", "to", "length"}, R"(this runs a kernel; several things to do go in "steps")");
        return {node["kernel"].where(), node["kernel"].text(), membersOf(node, "size"), membersOf(node, "arguments")};
    }
    if (node.has("fetch")) {
        forbid(node, {"size", "arguments", "copy", "to"}, "this is a fetch");
        return {.where = node.where(),
                .from = expressionOf(node["fetch"]),
                .length = expressionAt(node, "length"),
                .isFetch = true};
    }
    if (!node.has("copy") || !node.has("to")) {
        node.refuse(R"(this needs a "kernel", or "copy" with "to", or "fetch")");
    }
    forbid(node, {"size", "arguments"}, "this is a copy");
    return {.where = node.where(),
            .from = expressionOf(node["copy"]),
            .to = expressionOf(node["to"]),
            .length = expressionAt(node, "length")};
}

std::vector<TaskEntry> readTasks(const JsonNode& list, const std::string& pointer) {
    std::vector<TaskEntry> entries;
    for (const JsonNode& node : list.items()) {
        TaskEntry entry{node.where(),
                        fmt::format("{}/{}", pointer, entries.size()),
                        repetitionOf(node),
                        expressionAt(node, "name"),
                        node.has("after") ? expressionsOf(node["after"]) : ProjectExpressions(),
                        expressionAt(node, "policy"),
                        expressionAt(node, "variants"),
                        expressionAt(node, "devices")};
        if (node.has("tasks")) {
            forbid(node, {"name", "after", "steps"}, "this is a group of tasks");
            entry.members = readTasks(node["tasks"], entry.pointer + "/tasks");
        } else if (node.has("steps")) {
            std::ranges::transform(node["steps"].items(), std::back_inserter(entry.steps), readStep);
        } else if (node.has("kernel") || node.has("copy") || node.has("fetch") || node.has("to") ||
                   node.has("arguments") || !node.has("after")) {
            entry.steps.push_back(readStep(node));
        }
        if (node.has("tasks") || node.has("steps")) {
            forbid(node, {"kernel", "size", "arguments", "copy", "fetch", "to", "length"},
                   "it belongs to a task or a step within");
        }
        entries.push_back(std::move(entry));
    }
    return entries;
}

} // namespace

GraphSpec readGraph(const JsonNode& node) {
    GraphSpec graph{.where = node.where(),
                    .policy = expressionAt(node, "policy"),
                    .variants = expressionAt(node, "variants"),
                    .serialReference = node.has("reference"),
                    .tasks = readTasks(node["tasks"], "/graph/tasks")};
    for (const auto& [name, value] : membersOf(node, "size")) {
        graph.size.push_back({name, value.text, value.where});
    }
    for (const JsonNode& buffer : node.listAt("buffers")) {
        graph.buffers.push_back(readBuffer(buffer, node, graph.buffers.size()));
    }
    const Json overrides = node.get("overrides", Json::object());
    for (const auto& member : overrides.items()) {
        const JsonNode own = node["overrides"][member.key()];
        graph.overrides.push_back(
            {member.key(), own.where(), own.get<std::string>("policy", ""), own.get<std::string>("variants", "")});
    }
    if (node.has("baseline")) {
        const JsonNode baseline = node["baseline"];
        graph.baseline = GraphBaseline{baseline.where()};
        graph.baseline->size = membersOf(baseline, "size");
        for (const ProjectExpression& name : expressionsOf(baseline["variants"])) {
            graph.baseline->variants.push_back(name.text);
        }
    }
    return graph;
}

} // namespace tutti
