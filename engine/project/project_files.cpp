#include "project/project_files.h"

#include "core/lists.h"
#include "device/include_folders.h"
#include "project/graph/graph_spec.h"
#include "project/graph/scope.h"
#include "project/plan/kept_outputs.h"
#include "project/plan/plan.h"

#include <algorithm>

namespace tutti {
namespace {

using FileRole = ProjectFile::Role;

/// A mistake hides only the files that lie behind it.
template <typename Work>
void despiteMistakes(Work work) try {
    work();
} catch (const Error&) {
    return;
}

class FileCollector {
public:
    explicit FileCollector(const Project& project)
        : project_(project), folder_(weakly_canonical(absolute(project.folder()))) {
        addNamed(project.file.filename(), FileRole::Definition);
        std::ranges::for_each(project.recorded, [this](const Path& file) { addFromHere(file, FileRole::Results); });
    }

    /// What it names in so many words.
    void addWritten(const Implementation& implementation) {
        addNamed(implementation.space, FileRole::Definition);
        addWritten(implementation.function);
        if (implementation.reference) {
            addWritten(*implementation.reference);
        }
        if (implementation.baseline) {
            addWritten(*implementation.baseline);
        }
    }

    void addWritten(const ProjectKernel& kernel) {
        std::ranges::for_each(kernel.arguments, [this](const ProjectArgument& argument) { addWritten(argument); });
        if (kernel.inputs) {
            addWritten(*kernel.inputs);
        }
    }

    void addWritten(const ProjectArgument& argument) {
        for (const auto& file : {argument.contents.file, argument.expected ? argument.expected->file : std::nullopt}) {
            addNamed(file ? file->text : "", FileRole::Data);
        }
    }

    void addPlanned(const TuningTask& task) {
        for (const KernelSource* source : task.sources()) {
            const std::vector<std::string> words = listOf(source->options, &TextTemplate::text);
            addSources(*source->files, source->file, words);
        }
        for (const ArgumentPlan& argument : task.arguments) {
            addData(argument.contents);
            addData(argument.expected);
        }
    }

    void addAllSizes(const ProjectKernel& kernel, const Implementation& implementation) {
        for (const NamedValues& size : implementation.sizes) {
            despiteMistakes([&] {
                addPlanned(planImplementation(project_, kernel, implementation, standInFor(implementation), size));
            });
        }
    }

    void addGraph() {
        const GraphSpec& graph = *project_.graph;
        std::ranges::for_each(graph.buffers, [this](const BufferEntry& entry) { addWritten(entry.data); });
        Space space(SpaceOutline{graph.size}, project_.file);
        Scope scope(space, {});
        for (const BufferEntry& entry : graph.buffers) {
            addNamedByFormula(entry.data.contents, entry.repetition, scope);
            if (entry.data.expected) {
                addNamedByFormula(*entry.data.expected, entry.repetition, scope);
            }
        }
    }

    void addKeptOutputs() {
        std::error_code problem;
        for (std::filesystem::recursive_directory_iterator entry(folder_ / keptFolderName, problem);
             entry != std::filesystem::recursive_directory_iterator(); entry.increment(problem)) {
            add({entry->path(), FileRole::Data});
        }
    }

    void addRecordsOfProgram() {
        addNamed("capture.json", FileRole::Data);
        addNamed("confirmation.json", FileRole::Data);
    }

    std::vector<ProjectFile> files;

private:
    void add(const ProjectFile& file) {
        if (std::error_code absent; is_regular_file(file.path, absent) && known_.insert(file.path).second) {
            files.push_back(file);
        }
    }

    void addNamed(const Path& name, FileRole role) {
        add({(folder_ / name).lexically_normal(), role, name.is_relative()});
    }
    /// For a path that has the project's folder in front already.
    void addFromHere(const Path& path, FileRole role) { addNamed(path.lexically_proximate(project_.folder()), role); }

    void addNamedByFormula(const ProjectData& data, const Repetition& repetition, Scope& scope) {
        if (data.file && data.file->text.find("${") != std::string::npos) {
            scope.repeat(repetition, [&] { addNamed(scope.text(*data.file), FileRole::Data); });
        }
    }

    void addData(const std::optional<DataSource>& source) {
        if (source && !source->file.empty()) {
            addFromHere(source->file, FileRole::Data);
        }
    }

    void addWritten(const ProjectFunction& function) {
        addNamed(function.source, FileRole::Source);
        std::vector<std::string> words = function.inputs;
        const bool builds = function.language == Language::Program; // Its other words may name what it writes.
        for (const ProjectExpression& option : function.options) {
            if (!builds || option.text.starts_with("-I") || languageOfFile(option.text)) {
                words.push_back(option.text);
            }
        }
        append(words, listOf(function.libraries, &ProjectExpression::text));
        std::ranges::for_each(function.inputs, [this](const std::string& name) { addNamed(name, FileRole::Source); });
        despiteMistakes([&] { addSources(SourceFiles(folder_, function.source, words), function.source, words); });
    }

    void addSources(const SourceFiles& sources, const std::string& main, const std::vector<std::string>& options) {
        std::vector<Path> fixedFolders = includeFoldersOfEnvironment();
        for (const std::string& word : options) {
            fixedFolders.emplace_back(word.substr(startOfPathIn(word)));
        }
        std::erase_if(fixedFolders, [](const Path& folder) { return folder.is_relative(); });
        for (const Path& file : pathsOf(sources, folder_, main)) {
            const bool fixed = std::ranges::any_of(fixedFolders, [&](const Path& folder) {
                return liesIn(file, folder) || liesIn(file, weakly_canonical(folder));
            });
            add({file, FileRole::Source, liesIn(file, folder_) || !fixed});
        }
    }

    const Project& project_;
    Path folder_;
    std::set<Path> known_;
};

} // namespace

bool liesIn(const Path& file, const Path& folder) {
    const Path way = file.lexically_relative(folder);
    return !way.empty() && *way.begin() != "..";
}

std::vector<ProjectFile> filesOf(const Project& project, const std::vector<TuningTask>& tasks) {
    FileCollector collector(project);
    std::ranges::for_each(tasks, [&](const TuningTask& task) { collector.addPlanned(task); });
    for (const ProjectKernel& kernel : project.kernels) {
        for (const Implementation& implementation : kernel.implementations) {
            collector.addWritten(implementation);
            if (tasks.empty()) {
                collector.addAllSizes(kernel, implementation);
            }
        }
        if (tasks.empty()) {
            collector.addWritten(kernel);
        }
    }
    if (tasks.empty()) {
        collector.addKeptOutputs();
        collector.addRecordsOfProgram();
    }
    if (tasks.empty() && project.graph) {
        despiteMistakes([&] { collector.addGraph(); });
    }
    return std::move(collector.files);
}

} // namespace tutti
