#include "device/openmp/openmp_compiler.h"

#include "core/error.h"
#include "core/files.h"
#include "core/lists.h"
#include "core/process.h"
#include "core/text.h"
#include "device/host_call.h"
#include "device/source_text.h"
#include "device/tools.h"

#include <fmt/format.h>
#include <sstream>

namespace tutti {
namespace {

Command compilerProgram(Language language) {
    const bool c = language == Language::C;
    const std::string named = trimmed(environmentVariable(c ? "CC" : "CXX").value_or(""));
    std::istringstream words(!named.empty() ? named : c ? "cc" : "c++");
    // The untranslated log is searched for a full disk.
    return {{std::istream_iterator<std::string>(words), {}}, {{"LC_ALL", "C"}}};
}

std::string symbolEntry(std::size_t position) {
    return fmt::format("tutti_symbol_{}", position);
}

std::string stepEntry(std::size_t step) {
    return fmt::format("tutti_entry_{}", step);
}

/// The functions through which Tutti calls the steps and finds the symbols. Every name begins with tutti_, to stay
/// clear of the parameters' macros.
std::string entrySource(const KernelSpec& spec) {
    const bool c = spec.language == Language::C;
    const std::string exported = std::string(c ? "" : "extern \"C\" ") + "__attribute__((visibility(\"default\"))) ";
    std::string text = std::string("#line 1 \"(Tutti's call of the kernel)\"\n") + hostCallPrelude(spec.language);
    for (const auto& [position, name] : spec.symbols()) {
        text += fmt::format(
            "{0}void* {1}(unsigned long* tutti_room) {{ *tutti_room = sizeof({2}); return (void*)&{2}; }}\n", exported,
            symbolEntry(position), name);
    }
    for (std::size_t step = 0; step < spec.steps.size(); ++step) {
        const HostCall call = hostCallOf(spec, spec.steps[step]);
        text += fmt::format("{}void {}(void** tutti_arguments) {{\n{}    {};\n}}\n", exported, stepEntry(step),
                            call.preparation, call.expression);
    }
    return text;
}

/// The command that compiles the kernel with its entry, which is written into `folder`.
Command commandFor(const KernelSpec& spec, const std::string& target, const Path& folder,
                   const std::vector<std::string>& product) {
    const Path entry = folder / "entry";
    saveFile(entry, readSource(spec) + entrySource(spec), AtomicFile::Sync::No);

    Command command = OpenMpCompiler::command(spec.language, target);
    const auto add = [&](const std::vector<std::string>& more) { append(command.arguments, more); };
    add({"-fPIC", "-fvisibility=hidden", "-pipe", "-iquote", Path(spec.file).parent_path() / "."});
    if (spec.language == Language::C) {
        add({"-Werror=implicit-function-declaration", "-Werror=int-conversion"});
    }
    add(product);
    add({"-x", nameOf(spec.language), entry, "-x", "none"});
    add(spec.compilerArguments());
    add({"-lm"});
    return command;
}

} // namespace

Command OpenMpCompiler::command(Language language, const std::string& target) {
    Command command = compilerProgram(language);
    append(command.arguments, {"-O3", target, "-fopenmp"});
    return command;
}

CompileResult OpenMpCompiler::compile(const KernelSpec& spec) {
    const TemporaryFolder folder;
    const Path library = folder.path() / "kernel.so";
    const Path rule = folder.path() / "headers.d";
    const Finished finished = runToEnd(commandFor(
        spec, target_, folder.path(), {"-shared", "-Wl,--no-undefined", "-MMD", "-MF", rule, "-o", library}));
    const FileHashes headers = readDependencies(rule, {folder.path()});
    if (!finished.exit.succeeded()) {
        return {std::nullopt,
                finished.output + (finished.output.empty() ? "The compiler " + finished.exit.describe() : ""),
                {},
                headers};
    }
    Binary binary{readFile(library, 1024 * mebibyte)};
    for (std::size_t step = 0; step < spec.steps.size(); ++step) {
        binary.entries.push_back(stepEntry(step));
    }
    for (const auto& [position, name] : spec.symbols()) {
        binary.symbols[position] = symbolEntry(position);
    }
    return {binary, finished.output, {}, headers};
}

std::string OpenMpCompiler::assembly(const KernelSpec& spec) {
    const TemporaryFolder folder;
    return outputOf(commandFor(spec, target_, folder.path(), {"-S", "-fno-asynchronous-unwind-tables", "-o", "-"}));
}

std::string OpenMpCompiler::version() {
    std::vector<std::string> versions;
    std::string problem;
    for (const Language language : {Language::C, Language::Cpp}) {
        Command command = compilerProgram(language);
        const std::string flags = join({std::next(command.arguments.begin()), command.arguments.end()}, " ");
        command.arguments.emplace_back("--version");
        try {
            std::istringstream output(runToEnd(command).output);
            std::string line;
            std::getline(output, line);
            versions.push_back(trimmed(fmt::format("{} {}", line, flags)));
        } catch (const Error& error) {
            problem = error.what();
        }
    }
    if (versions.empty()) {
        throw Error::failure(problem + ". Install a compiler (Debian: g++), or name one in CC or CXX");
    }
    return join(versions, "; ");
}

} // namespace tutti
