// An IRIS graph leaves its sizes, data and kernels to the program that loads it. A project must have them, so sizes
// become the graph's own with plausible values, and the program's memory becomes buffers of small random numbers.
#include "core/lists.h"
#include "core/text.h"
#include "device/kernel_spec.h"
#include "project/graph/iris_graph.h"

#include <fmt/format.h>
#include <set>

namespace tutti {
namespace {

using IrisKind = IrisGraph::Command::Kind;

/// "${" would begin an expression.
std::string literally(const std::string& text) {
    return replaced(text, "${", "$ {");
}

std::string unusedName(const std::string& wanted, std::map<std::string, int>& taken) {
    std::string name = wanted;
    for (int& repeats = taken[wanted]; repeats++ > 0;) {
        if (name = fmt::format("{}_{}", wanted, repeats); taken.try_emplace(name, 1).second) {
            break;
        }
    }
    return name;
}

class IrisImporter {
public:
    IrisImporter(const IrisGraph& graph, const IrisImportOptions& options, IrisImport& result)
        : graph_(graph), options_(options), result_(result), width_(traitsOf(options.type).size) {
        std::map<std::string, int> taken{{"i", 1}, {"max", 1}};
        for (std::string name : graph.inputs) {
            std::ranges::replace_if(
                name, [](unsigned char letter) { return std::isalnum(letter) == 0 || letter > 127; }, '_');
            // Python's own words are all in lower case, and none has an underscore.
            const bool bare = std::ranges::all_of(name, [](unsigned char letter) { return std::islower(letter) != 0; });
            names_.push_back(
                unusedName(name.empty() || std::isdigit(name[0]) != 0 || bare ? "user_" + name : name, taken));
        }
    }

    Json project() {
        forEachCommand([&](const IrisGraph::Command& command) { noteLaunch(command); });
        forEachCommand([&](const IrisGraph::Command& command) { noteBytes(command); });
        Json tasks = this->tasks();
        checkSettings(options_.inputs, graph_.inputs, {});
        for (const Setting& setting : options_.inputs) {
            size_[names_[std::ranges::find(graph_.inputs, setting.name) - graph_.inputs.begin()]] =
                toJson(setting.single());
        }
        if (kernels_.empty()) {
            throw Error::badInput("the graph launches no kernel, so there is no project to make of it");
        }
        return {{"kernels", kernels_}, {"graph", {{"size", size_}, {"buffers", buffers()}, {"tasks", tasks}}}};
    }

private:
    using Word = IrisGraph::Word;

    struct Memory {
        std::set<std::string> extents; ///< In elements.
        std::string guess;             ///< The work-items of the first kernel that uses it.
        bool isInput = false;
    };

    template <typename Visit>
    void forEachCommand(Visit visit) const {
        for (const IrisGraph::Task& task : graph_.tasks) {
            std::ranges::for_each(task.commands, visit);
        }
    }

    /// An input gets `guess` as its value when it is first met.
    std::string termOf(const Word& word, const Json& guess) {
        if (word.input && !size_.contains(names_[*word.input])) {
            if (size_.size() == JsonDocument::maxKeys) {
                throw Error::badInput(fmt::format("at most {} inputs may be numbers", JsonDocument::maxKeys),
                                      word.where);
            }
            size_[names_[*word.input]] = guess;
        }
        return word.input ? names_[*word.input] : word.text;
    }

    std::string elementsOf(const Word& bytes, const std::string& guess) {
        if (!bytes.input && bytes.number() % width_ != 0) {
            throw Error::badInput(
                fmt::format("{} bytes are not a whole number of {}; import the graph with another --type", bytes.text,
                            traitsOf(options_.type).name),
                bytes.where);
        }
        return bytes.input
                   ? fmt::format("{} // {}",
                                 termOf(bytes, fmt::format("{} * {}", width_, guess.empty() ? "1024" : guess)), width_)
                   : std::to_string(bytes.number() / width_);
    }

    void noteLaunch(const IrisGraph::Command& command) {
        std::vector<std::string> sizes;
        sizes.reserve(command.global.size());
        for (const Word& size : command.global) {
            sizes.push_back(termOf(size, std::array{1024, 64, 16}[command.global.size() - 1]));
        }
        for (const IrisGraph::Parameter& parameter : command.parameters) {
            if (parameter.isMemory && memories_[*parameter.value.input].guess.empty()) {
                memories_[*parameter.value.input].guess = join(sizes, " * ");
            }
        }
    }

    void noteBytes(const IrisGraph::Command& command) {
        for (const IrisGraph::Parameter& parameter : command.parameters) {
            if (parameter.isMemory && parameter.bytes) {
                Memory& memory = memories_[*parameter.value.input];
                memory.extents.insert(elementsOf(*parameter.bytes, memory.guess));
                memory.isInput = true;
            }
        }
        if (command.kind == IrisKind::ToDevice || command.kind == IrisKind::ToHost) {
            Memory& device = memories_[*command.deviceMemory.input];
            const std::string length = elementsOf(command.bytes, device.guess);
            const std::string offset = elementsOf(command.offset, "0");
            device.extents.insert(offset == "0" ? length : offset + " + " + length);
            Memory& host = memories_[*command.hostMemory.input];
            host.extents.insert(length);
            host.isInput = host.isInput || command.kind == IrisKind::ToDevice;
        }
    }

    std::string lengthOf(std::size_t input) const {
        const Memory& memory = memories_.at(input);
        const std::vector<std::string> extents(memory.extents.begin(), memory.extents.end());
        return extents.empty()       ? memory.guess
               : extents.size() == 1 ? extents.front()
                                     : "max(" + join(extents, ", ") + ")";
    }

    Json buffers() const {
        Json list = Json::array();
        for (const auto& [input, memory] : memories_) {
            Json& buffer = list.emplace_back(
                Json{{"name", names_[input]}, {"type", traitsOf(options_.type).name}, {"length", lengthOf(input)}});
            if (memory.isInput || memory.extents.empty()) {
                buffer["random"] = {0, 3};
            }
        }
        return list;
    }

    Json copyOf(const IrisGraph::Command& command) {
        const std::string offset = elementsOf(command.offset, "0");
        const std::string device = names_[*command.deviceMemory.input] + (offset == "0" ? "" : " + " + offset);
        const std::string& host = names_[*command.hostMemory.input];
        const bool up = command.kind == IrisKind::ToDevice;
        return {{"copy", up ? host : device}, {"to", up ? device : host}, {"length", elementsOf(command.bytes, {})}};
    }

    Json valueOf(const IrisGraph::Parameter& parameter) {
        if (parameter.isMemory) {
            const std::string skipped = elementsOf({std::to_string(parameter.offset), parameter.value.where}, {});
            return names_[*parameter.value.input] + (parameter.offset > 0 ? " + " + skipped : "");
        }
        if (parameter.value.input) {
            return termOf(parameter.value, 2);
        }
        const ElementType type = parameter.likelyType();
        std::string bytes = parameter.literal(traitsOf(type).size);
        bytes.resize(traitsOf(type).size);
        const long double number = loadElement(type, reinterpret_cast<const std::byte*>(bytes.data()));
        return isFloating(type) ? Json(static_cast<double>(number)) : Json(static_cast<std::int64_t>(number));
    }

    Json launchOf(const IrisGraph::Command& command) {
        Json step{{"kernel", ""}, {"size", Json::object()}, {"arguments", Json::object()}};
        Json kernel{{"name", command.kernel}, {"size", Json::object()}, {"arguments", Json::array()}};
        Json launch{{"function", literally(command.kernel)}, {"block", Json::array()}, {"global", Json::array()}};
        const auto size = [&](const std::string& name, const std::string& value) {
            kernel["size"][name] = 64;
            step["size"][name] = value;
            return name;
        };
        for (std::size_t axis = 0; axis < command.global.size(); ++axis) {
            const std::string global = size(fmt::format("global_{}", "xyz"[axis]), termOf(command.global[axis], {}));
            const bool given = axis < command.local.size() && command.local[axis].text != "0";
            launch["global"].push_back(global);
            launch["block"].push_back(given ? size(fmt::format("block_{}", "xyz"[axis]), termOf(command.local[axis], 1))
                                            : fmt::format("max([b for b in range(1, {}) if {} % b == 0])",
                                                          std::array{257, 17, 5}[command.global.size() - 1], global));
        }
        if (std::ranges::any_of(command.offsets, [](const Word& offset) { return offset.text != "0"; })) {
            result_.warnings.push_back(
                {command.where, "a project's launches start from 0, so this one's offset is dropped"});
        }
        for (const IrisGraph::Parameter& parameter : command.parameters) {
            const std::string name = fmt::format("argument_{}", kernel["arguments"].size() + 1);
            step["arguments"][name] = valueOf(parameter);
            // IRIS lets a kernel write only part of what it marks "w".
            kernel["arguments"].push_back(
                parameter.isMemory
                    ? Json{{"name", name},
                           {"type", traitsOf(options_.type).name},
                           {"length",
                            size(fmt::format("length_{}", kernel["arguments"].size() + 1),
                                 lengthOf(*parameter.value.input) +
                                     (parameter.offset > 0 ? fmt::format(" - {}", parameter.offset / width_) : ""))},
                           {"access", parameter.writes ? "read_write" : "read"}}
                    : Json{{"name", name}, {"type", traitsOf(parameter.likelyType()).name}, {"value", 0}});
        }
        const auto [known, isNew] = kernelNames_.try_emplace(dumpJson({kernel, launch}));
        if (isNew) {
            kernel["name"] = known->second =
                unusedName(command.kernel.empty() ? "kernel" : command.kernel, takenKernels_);
            addImplementations(kernel, launch);
            kernels_.push_back(kernel);
        }
        step["kernel"] = known->second;
        return step;
    }

    void addImplementations(Json& kernel, const Json& launch) const {
        for (const Path& source : result_.sources) {
            Json implementation{{"source", source.filename().string()}};
            if (!usesGrid(languageOfFile(source).value_or(Language::C))) {
                throw Error::badInput("an IRIS graph's kernels come from OpenCL, CUDA or HIP source", {source});
            }
            implementation.update(launch);
            kernel["implementations"].push_back(implementation);
        }
    }

    std::optional<std::string> policyOf(const IrisGraph::Task& task) const {
        std::string target = task.target && !task.target->input ? lowerCase(task.target->text) : "";
        target = target.substr(target.starts_with("iris_") ? 5 : 0);
        const std::set<std::string> shared{"cpu",     "gpu",    "roundrobin", "depend", "data",
                                           "profile", "random", "sdq",        "ftf"};
        return target == "any"           ? "sdq"
               : target == "all"         ? "ftf"
               : shared.contains(target) ? std::optional(target)
                                         : std::nullopt;
    }

    Json tasks() {
        std::map<std::string, int> taken;
        std::vector<std::string> names;
        names.reserve(graph_.tasks.size());
        for (const IrisGraph::Task& task : graph_.tasks) {
            names.push_back(unusedName(task.name.empty() ? "task" : literally(task.name), taken));
        }
        Json list = Json::array();
        for (const IrisGraph::Task& task : graph_.tasks) {
            Json steps = Json::array();
            for (const IrisGraph::Command& command : task.commands) {
                if (command.kind != IrisKind::Flush) { // The runtime brings memory back when it is wanted.
                    steps.push_back(command.kind == IrisKind::Kernel ? launchOf(command) : copyOf(command));
                }
            }
            Json entry{{"name", names[list.size()]}};
            entry.update(steps.size() == 1 ? steps[0] : Json{{"steps", steps}});
            for (const std::size_t before : task.depends) {
                entry["after"].push_back(names[before]);
            }
            if (const auto policy = policyOf(task)) {
                entry["policy"] = *policy;
            }
            list.push_back(std::move(entry));
        }
        return list;
    }

    const IrisGraph& graph_;
    const IrisImportOptions& options_;
    IrisImport& result_;
    std::size_t width_;
    std::vector<std::string> names_; ///< Of the inputs, as expressions can have them.
    Json size_ = Json::object();
    std::map<std::size_t, Memory> memories_;
    Json kernels_ = Json::array();
    /// By what the kernels take, since IRIS lets that differ between launches.
    std::map<std::string, std::string> kernelNames_;
    std::map<std::string, int> takenKernels_;
};

} // namespace

IrisImport importIrisGraph(const IrisGraph& graph, const Path& file, const IrisImportOptions& options) {
    IrisImport result{.sources = options.sources, .warnings = graph.warnings};
    for (const char* name : {"kernel.cu", "kernel.hip.cpp", "kernel.cl"}) {
        if (std::error_code ignored; options.sources.empty() && is_regular_file(file.parent_path() / name, ignored)) {
            result.sources.push_back(file.parent_path() / name);
        }
    }
    std::string title = file.filename();
    for (const std::string_view ending : {".gz", ".json", ".graph"}) {
        if (title.ends_with(ending) && title != ending) {
            title.erase(title.size() - ending.size());
        }
    }
    Json project{{"tutti", 1}, {"name", title}, {"description", "A task graph from IRIS."}};
    try {
        project.update(IrisImporter(graph, options, result).project());
    } catch (const Error& error) {
        throw Error(error.kind(), error.where().file.empty() ? Location{file} : error.where(), error.cause());
    }
    result.text = formatJsonFile(project);
    return result;
}

Path saveIrisImport(const IrisImport& imported, const Path& folder) {
    std::vector<std::string> texts =
        listOf(imported.sources, [&](const Path& source) { return readFile(source, 64 * mebibyte); });
    makeEmptyFolder(folder);
    for (std::size_t i = 0; i < texts.size(); ++i) {
        saveFile(folder / imported.sources[i].filename(), texts[i]);
    }
    Path file = folder / (canonical(folder).filename().string() + ".tutti");
    saveFile(file, imported.text);
    return file;
}

} // namespace tutti
