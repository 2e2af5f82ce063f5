// Binds a JSON graph to a program's inputs.
#include "core/lists.h"
#include "core/text.h"
#include "iris/session.h"
#include "project/graph/iris_graph.h"

namespace tutti::iris {
namespace {

class Binder {
public:
    Binder(Session& session, const IrisGraph& graph, void** inputs)
        : session_(session), graph_(graph), inputs_(inputs) {}

    void add(TaskId task, const IrisGraph::Command& command) const {
        using Kind = IrisGraph::Command::Kind;
        try {
            if (command.kind == Kind::Kernel) {
                std::vector<runtime::Argument> arguments =
                    listOf(command.parameters, [this](const auto& one) { return argumentOf(one); });
                session_.addKernel(task, command.kernel, rangeOf(command), std::move(arguments));
            } else if (command.kind == Kind::Flush) {
                session_.addFlush(task, memoryOf(command.deviceMemory));
            } else {
                session_.addCopy(task, command.kind == Kind::ToDevice, memoryOf(command.deviceMemory),
                                 sizeOf(command.offset), sizeOf(command.bytes), inputOf(command.hostMemory));
            }
        } catch (const Error& error) {
            throw Error::badInput(error.cause(), error.where().file.empty() ? command.where : error.where());
        }
    }

    /// The name of a custom policy follows the inputs that the graph declares.
    Target targetOf(const IrisGraph::Task& task) const {
        static const std::map<std::string, int> codes{{"default", iris_default}, {"cpu", iris_cpu},
                                                      {"gpu", iris_gpu},         {"nvidia", iris_nvidia},
                                                      {"amd", iris_amd},         {"gpu_intel", iris_gpu_intel},
                                                      {"phi", iris_phi},         {"fpga", iris_fpga},
                                                      {"dsp", iris_dsp},         {"roundrobin", iris_roundrobin},
                                                      {"depend", iris_depend},   {"data", iris_data},
                                                      {"profile", iris_profile}, {"random", iris_random},
                                                      {"pending", iris_pending}, {"sdq", iris_sdq},
                                                      {"any", iris_sdq},         {"ftf", iris_ftf},
                                                      {"all", iris_ftf},         {"custom", iris_custom}};
        if (!task.target) {
            return {};
        }
        const Word& word = *task.target;
        const std::string name = lowerCase(word.text).substr(lowerCase(word.text).starts_with("iris_") ? 5 : 0);
        const int code = word.input             ? *static_cast<int*>(inputOf(word))
                         : codes.contains(name) ? codes.at(name)
                                                : static_cast<int>(word.number());
        const bool named = (code & iris_custom) != 0 && inputs_ != nullptr && inputs_[graph_.inputs.size()] != nullptr;
        return {code, named ? static_cast<const char*>(inputs_[graph_.inputs.size()]) : ""};
    }

private:
    using Word = IrisGraph::Word;

    void* inputOf(const Word& word) const {
        if (inputs_ == nullptr || inputs_[*word.input] == nullptr) {
            throw Error::badInput(fmt::format("the program gives null for the input '{}'", word.text), word.where);
        }
        return inputs_[*word.input];
    }

    iris_mem memoryOf(const Word& word) const { return decltype(session_.memories)::either(inputOf(word)); }
    std::size_t sizeOf(const Word& word) const {
        return word.input ? *static_cast<std::size_t*>(inputOf(word)) : word.number();
    }

    runtime::Range rangeOf(const IrisGraph::Command& command) const {
        runtime::Range range;
        range.dimensions = command.global.size();
        for (const auto& [words, sizes] : {std::pair(&command.global, &range.global),
                                           {&command.local, &range.block},
                                           {&command.offsets, &range.offset}}) {
            std::ranges::transform(*words, sizes->begin(), [this](const Word& word) { return sizeOf(word); });
        }
        return range;
    }

    runtime::Argument argumentOf(const IrisGraph::Parameter& parameter) const {
        if (parameter.isMemory) {
            return session_.memoryArgument(memoryOf(parameter.value), parameter.writes ? iris_rw : iris_r,
                                           parameter.offset);
        }
        const std::optional<Word>& bytes = parameter.bytes; // Programs pass this size as an int.
        const std::size_t size = parameter.type ? traitsOf(*parameter.type).size
                                 : bytes->input ? *static_cast<unsigned*>(inputOf(*bytes))
                                                : bytes->number();
        if (size == 0 || size > 0xffff) {
            throw Error::badInput(fmt::format("a scalar cannot have {} bytes", size), parameter.value.where);
        }
        const std::string value = parameter.value.input
                                      ? std::string(static_cast<const char*>(inputOf(parameter.value)), size)
                                      : parameter.literal(size);
        return {value.empty() ? runtime::Argument::Kind::Local : runtime::Argument::Kind::Struct, size, value};
    }

    Session& session_;
    const IrisGraph& graph_;
    void** inputs_;
};

} // namespace

iris_graph Session::readGraph(const Path& file, void** inputs) {
    const JsonDocument document(readFile(file, 256 * mebibyte), file);
    const IrisGraph graph = readIrisGraph(document.root());
    for (const Warning& warning : graph.warnings) {
        std::fprintf(stderr, "iris: %s\n", located(warning.where, "warning: " + warning.text).c_str());
    }
    const Binder binder(*this, graph, inputs);
    const iris_graph made = graphs.add({});
    try {
        std::vector<TaskId> handles;
        for (const IrisGraph::Task& task : graph.tasks) {
            Target target = binder.targetOf(task);
            addToGraph(made, handles.emplace_back(tasks.create()), std::move(target));
        }
        for (std::size_t number = 0; number < handles.size(); ++number) {
            const IrisGraph::Task& task = graph.tasks[number];
            tasks.edit(handles[number], [&](Draft& draft) {
                draft.full().named(task.name);
                std::ranges::transform(task.depends, std::back_inserter(draft.after),
                                       [&](std::size_t before) { return handles[before]; });
            });
            std::ranges::for_each(task.commands, [&](const auto& command) { binder.add(handles[number], command); });
        }
    } catch (...) {
        releaseGraph(made);
        throw;
    }
    return made;
}

} // namespace tutti::iris
