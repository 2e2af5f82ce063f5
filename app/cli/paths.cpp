#include "cli/paths.h"

#include "cli/console.h"
#include "core/sqlite.h"
#include "project/examples.h"

namespace tutti::cli {
namespace {

std::vector<std::string*> textsOf(const Option& option) {
    std::vector<std::string*> texts;
    if (std::string* const* one = std::get_if<std::string*>(&option.target)) {
        texts.push_back(*one);
    } else if (const auto* several = std::get_if<std::vector<std::string>*>(&option.target)) {
        std::ranges::for_each(**several, [&](std::string& text) { texts.push_back(&text); });
    }
    std::erase_if(texts, [](const std::string* text) { return text->empty(); });
    return texts;
}

bool isOutput(const Option& option) {
    return option.valueName == std::string_view("OUT");
}

bool isPositional(const Option& option) {
    return option.names[0] != '-';
}

/// Also if it is not there yet. Two names for a terminal or a pipe do no harm.
bool isSameFile(const Path& first, const Path& second) {
    std::error_code problem;
    if (exists(first, problem)) {
        return is_regular_file(first, problem) && equivalent(first, second, problem);
    }
    return absolute(first, problem).lexically_normal() == absolute(second, problem).lexically_normal();
}

bool namesFiles(const Option& option) {
    constexpr std::array<std::string_view, 6> kinds{"FILE", "LIBRARY", "OUT", "PROJECT", "RESULTS", "SCENARIO"};
    return isPositional(option) || std::ranges::count(kinds, option.valueName) > 0;
}

/// If it is a project, the files that the user wrote for that.
std::vector<Path> filesBehind(const Path& path) try {
    std::vector<Path> files;
    std::error_code absent; // Looking into a pipe would use it up.
    if ((is_directory(path, absent) || is_regular_file(path, absent)) && looksLikeProject(path)) {
        const Project project = Project::load(path);
        files.insert(files.end(), project.recorded.begin(), project.recorded.end());
        files.push_back(project.file);
        for (const ProjectKernel& kernel : project.kernels) {
            for (const Implementation& one : kernel.implementations) {
                for (const std::string& name :
                     {one.space, one.function.source, one.reference ? one.reference->source : ""}) {
                    files.push_back(project.folder() / name);
                }
            }
        }
    }
    return files;
} catch (const Error&) {
    return {}; // The command will say what is wrong with it.
}

void refuseOverwriting(const Subcommand& command, const std::string* output, const std::vector<Option>& options) {
    std::error_code absent;
    const bool replaces = is_regular_file(Path(*output), absent);
    if (replaces && sql::isDatabase(*output) && readStart(*output, 6) == "SQLite") {
        throw Error::badInput("it is a database, which would be lost; choose another name", {*output});
    }
    for (const Option& other : options) {
        if (!namesFiles(other) || (isPositional(other) && command.mayReplaceInput())) {
            continue;
        }
        for (const std::string* text : textsOf(other)) {
            const auto isIt = [&](const Path& file) { return isSameFile(*output, file); };
            if (text != output &&
                (isIt(*text) || (replaces && !isOutput(other) && std::ranges::any_of(filesBehind(*text), isIt)))) {
                throw Error::badInput(std::string("it belongs to ") +
                                          (isPositional(other) ? "the input" : other.names) +
                                          ", so it cannot be written; choose another name",
                                      {*output});
            }
        }
    }
}

} // namespace

void useOwnCopies(Subcommand& command) {
    const Copying copying = command.changesInput() ? Copying::IfNeeded : Copying::Never;
    for (const Option& option : command.options()) {
        for (std::string* input : isPositional(option) ? textsOf(option) : std::vector<std::string*>()) {
            if (const std::string own = ownCopyOf(*input, copying); own != *input) {
                *input = own;
                printNote("Using your copy of the example, " + own);
            }
        }
    }
}

void refuseOverwriting(Subcommand& command) {
    const std::vector<Option> options = command.options();
    for (const Option& option : options) {
        for (const std::string* output : isOutput(option) ? textsOf(option) : std::vector<std::string*>()) {
            refuseOverwriting(command, output, options);
        }
    }
}

} // namespace tutti::cli
