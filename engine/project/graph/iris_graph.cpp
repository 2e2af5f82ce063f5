#include "project/graph/iris_graph.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/kernel_spec.h"
#include "runtime/graph_links.h"

#include <charconv>
#include <fmt/format.h>

namespace tutti {
namespace {

bool isHexadecimal(const std::string& text) {
    return text.starts_with("0x") && text.find_first_not_of("0123456789abcdefABCDEF", 2) == std::string::npos;
}

Json numberIn(const std::string& text) {
    return text.size() < 100 ? Json::parse(text, nullptr, false) : Json();
}

class IrisReader {
public:
    explicit IrisReader(const JsonNode& root) {
        const JsonNode whole = root["iris-graph"];
        for (const JsonNode& input : whole.listAt("inputs")) {
            inputs_.emplace(input.text(), graph_.inputs.size());
            graph_.inputs.push_back(input.text());
        }
        const std::vector<JsonNode> nodes = whole["graph"]["tasks"].items();
        for (const JsonNode& node : nodes) {
            IrisGraph::Task& task =
                graph_.tasks.emplace_back(IrisGraph::Task{node.has("name") ? node["name"].text() : ""});
            named_[task.name].push_back(graph_.tasks.size() - 1);
            task.target = wordAt(node, "target");
            for (const JsonNode& command : node.listAt("commands")) {
                task.commands.push_back(commandOf(command));
            }
        }
        link(nodes);
    }

    IrisGraph take() && { return std::move(graph_); }

private:
    using Word = IrisGraph::Word;
    using Kind = IrisGraph::Command::Kind;

    Word wordOf(const JsonNode& node) const {
        if (!node.json().is_string() && !node.json().is_number()) {
            node.refuse("this must be a number, or the name of an input");
        }
        Word word{node.json().is_string() ? node.text() : dumpJson(node.json()), node.where()};
        word.input = inputs_.contains(word.text) ? std::optional(inputs_.at(word.text)) : std::nullopt;
        return word;
    }

    std::optional<Word> wordAt(const JsonNode& owner, const std::string& key) const {
        return owner.has(key) ? std::optional(wordOf(owner[key])) : std::nullopt;
    }

    Word sizeOf(const JsonNode& node) const {
        Word word = wordOf(node);
        word.number();
        return word;
    }

    Word inputOf(const JsonNode& node) const {
        Word word = wordOf(node);
        if (!word.input) {
            node.refuse(fmt::format("'{}' is not among the graph's \"inputs\"{}", word.text,
                                    suggestion(word.text, graph_.inputs)));
        }
        return word;
    }

    std::vector<Word> sizesAt(const JsonNode& owner, const std::string& key) const {
        std::vector<Word> sizes = listOf(owner.listAt(key), [&](const JsonNode& size) { return sizeOf(size); });
        if (sizes.size() > 3) {
            owner[key].refuse("a launch has at most three dimensions");
        }
        return sizes;
    }

    IrisGraph::Parameter parameterOf(const JsonNode& node) const {
        if (lowerCase(node["type"].text()) == "memory_object") {
            const JsonNode given = node[node.has("permission") ? "permission" : "permissions"];
            const std::string access = lowerCase(given.text());
            if (access != "r" && access != "w" && access != "rw") {
                given.refuse(R"(this must be "r", "w" or "rw")");
            }
            return {inputOf(node["value"]),
                    true,
                    access != "w",
                    access != "r",
                    node.has("size_bytes") ? std::optional(sizeOf(node["size_bytes"])) : std::nullopt,
                    node.has("offset") ? sizeOf(node["offset"]).number() : 0};
        }
        if (lowerCase(node["type"].text()) != "scalar") {
            node["type"].refuse(R"(this must be "memory_object" or "scalar")");
        }
        IrisGraph::Parameter scalar{wordOf(node["value"])};
        if (!scalar.value.input && !isHexadecimal(scalar.value.text) && !numberIn(scalar.value.text).is_number()) {
            inputOf(node["value"]);
        }
        using enum ElementType;
        const std::map<std::string, ElementType> types{{"char", Int8},     {"short", Int16},   {"int", Int32},
                                                       {"long", Int64},    {"size_t", UInt64}, {"float", Float32},
                                                       {"double", Float64}};
        if (node.has("data_type")) {
            const auto found = types.find(lowerCase(node["data_type"].text()));
            if (found == types.end()) {
                node["data_type"].refuse("this must be char, short, int, long, size_t, float or double");
            }
            scalar.type = found->second;
        } else if (node.has("data_size") || node.has("size_bytes")) {
            scalar.bytes = sizeOf(node[node.has("data_size") ? "data_size" : "size_bytes"]);
        } else {
            node.refuse(R"(a scalar needs a "data_type" or a "data_size")");
        }
        return scalar;
    }

    IrisGraph::Command commandOf(const JsonNode& owner) const {
        IrisGraph::Command command{.where = owner.where()};
        if (owner.has("kernel")) {
            const JsonNode node = owner["kernel"];
            command.kernel = node["name"].text();
            command.global = sizesAt(node, "global_size");
            command.local = sizesAt(node, "local_size");
            command.offsets = sizesAt(node, "offset");
            for (const JsonNode& parameter : node.listAt("parameters")) {
                command.parameters.push_back(parameterOf(parameter));
            }
            if (command.global.empty()) {
                node.refuse("a kernel needs a \"global_size\"");
            }
            return command;
        }
        if (!owner.has("h2d") && !owner.has("d2h")) {
            owner.refuse(R"(a command must be "kernel", "h2d" or "d2h")");
        }
        const JsonNode node = owner[owner.has("h2d") ? "h2d" : "d2h"];
        command.kind = owner.has("h2d") ? Kind::ToDevice : node.has("data-memory-flush") ? Kind::Flush : Kind::ToHost;
        command.deviceMemory = inputOf(node["device_memory"]);
        if (command.kind != Kind::Flush) {
            command.hostMemory = inputOf(node["host_memory"]);
            command.offset = node.has("offset") ? sizeOf(node["offset"]) : Word{"0"};
            command.bytes = sizeOf(node["size"]);
        }
        return command;
    }

    /// Of several tasks with one name, the latest before this one is meant.
    void link(const std::vector<JsonNode>& nodes) {
        std::vector<tasks::GraphNode> links(nodes.size());
        for (std::size_t task = 0; task < nodes.size(); ++task) {
            for (const JsonNode& name : nodes[task].listAt("depends")) {
                const auto found = named_.find(name.text());
                if (found == named_.end()) {
                    graph_.warnings.push_back(
                        {name.where(),
                         fmt::format("task '{}' depends on '{}', which does not exist; that dependency is dropped",
                                     graph_.tasks[task].name, name.text())});
                    continue;
                }
                const auto next = std::ranges::lower_bound(found->second, task);
                links[task].after.push_back(*(next == found->second.begin() ? next : std::prev(next)));
            }
            graph_.tasks[task].depends = links[task].after;
        }
        try {
            tasks::linkGraph(links);
        } catch (const tasks::Cycle& cycle) {
            nodes[cycle.tasks.front()].refuse(
                cycle.describe([&](std::size_t task) { return "'" + graph_.tasks[task].name + "'"; }));
        }
    }

    IrisGraph graph_;
    std::map<std::string, std::size_t> inputs_;
    std::map<std::string, std::vector<std::size_t>> named_;
};

} // namespace

std::size_t IrisGraph::Word::number() const {
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (!input && (error != std::errc() || end != text.data() + text.size())) {
        throw Error::badInput(
            fmt::format("'{}' is neither a whole number nor among the graph's \"inputs\"", abridged(text, 80)), where);
    }
    return value;
}

ElementType IrisGraph::Parameter::likelyType() const {
    const std::size_t size = bytes && !bytes->input ? bytes->number() : 4;
    const bool real = !value.input && numberIn(value.text).is_number_float();
    return type.value_or(
        findElementType(fmt::format("{}{}", real ? "float" : "int", 8 * size)).value_or(ElementType::Int32));
}

std::string IrisGraph::Parameter::literal(std::size_t size) const {
    std::string result;
    if (isHexadecimal(value.text)) {
        for (std::size_t end = value.text.size(); end > 2; end -= std::min<std::size_t>(2, end - 2)) {
            const std::size_t start = std::max<std::size_t>(end - 2, 2);
            result += static_cast<char>(std::stoi(value.text.substr(start, end - start), nullptr, 16));
        }
        result.resize(result.empty() ? 0 : size);
        return result;
    }
    const long double number = exactNumber(valueFromJson(numberIn(value.text)));
    if (traitsOf(likelyType()).size != size || !fitsIn(likelyType(), number)) {
        throw Error::badInput(fmt::format("{} does not fit in {}", value.text, counted(size, "byte")), value.where);
    }
    result.resize(size);
    storeElement(likelyType(), number, reinterpret_cast<std::byte*>(result.data()));
    return result;
}

IrisGraph readIrisGraph(const JsonNode& root) {
    return IrisReader(root).take();
}

} // namespace tutti
