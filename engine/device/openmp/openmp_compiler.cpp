#include "device/openmp/openmp_compiler.h"

#include "core/error.h"
#include "core/files.h"
#include "core/lists.h"
#include "core/process.h"
#include "core/text.h"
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

// These let C++ deduce the types that the function declares.
constexpr const char* cppPrelude = R"(struct tutti_pointer {
    void* tutti_address;
    template <class tutti_type> operator tutti_type*() const { return (tutti_type*)tutti_address; }
};
template <unsigned long tutti_size> struct tutti_aggregate {
    void* tutti_address;
    template <class tutti_type> operator tutti_type() const {
        static_assert(sizeof(tutti_type) == tutti_size, "an argument's size differs between kernel and project");
        alignas(tutti_type) unsigned char tutti_copy[tutti_size];
        __builtin_memcpy(tutti_copy, tutti_address, tutti_size);
        return *(tutti_type*)tutti_copy;
    }
};
)";

std::string symbolEntry(std::size_t position) {
    return fmt::format("tutti_symbol_{}", position);
}

std::string stepEntry(std::size_t step) {
    return fmt::format("tutti_entry_{}", step);
}

/// The body of a step's entry. It is an ordinary call, so the compiler checks the number of arguments and converts each
/// scalar to the declared type.
std::string callOf(const KernelSpec& spec, const KernelStep& step) {
    const bool c = spec.language == Language::C;
    std::string copies;
    std::vector<std::string> passed;
    for (std::size_t place = 0; place < step.arguments.size(); ++place) {
        const ArgumentSpec& argument = spec.arguments[step.arguments[place]];
        const std::string address = fmt::format("tutti_arguments[{}]", passed.size());
        if (argument.symbol) {
            continue;
        }
        if (argument.aggregate && !argument.cType.empty()) {
            copies +=
                fmt::format("    {0} tutti_{1};\n    {2}(sizeof tutti_{1} == {3}, \"the size of argument {4} differs "
                            "between kernel and project\");\n    __builtin_memcpy(&tutti_{1}, {5}, {3});\n",
                            argument.cType, place, c ? "_Static_assert" : "static_assert", argument.value.bytes.size(),
                            place + 1, address);
            passed.push_back(fmt::format("tutti_{}", place));
        } else if (argument.aggregate) {
            passed.push_back(fmt::format("tutti_aggregate<{}>{{{}}}", argument.value.bytes.size(), address));
        } else {
            const char* type = !argument.isBuffer() ? traitsOf(argument.type).cName : c ? "void*" : "tutti_pointer";
            passed.push_back(fmt::format("*({}*){}", type, address));
        }
    }
    return fmt::format("{}    {}({});\n", copies, step.function, join(passed, ", "));
}

/// The functions through which Tutti calls the steps and finds the symbols. Every name begins with tutti_, to stay
/// clear of the parameters' macros.
std::string entrySource(const KernelSpec& spec) {
    const bool c = spec.language == Language::C;
    const std::string exported = std::string(c ? "" : "extern \"C\" ") + "__attribute__((visibility(\"default\"))) ";
    std::string text = std::string("#line 1 \"(Tutti's call of the kernel)\"\n") + (c ? "" : cppPrelude);
    for (const auto& [position, name] : spec.symbols()) {
        text += fmt::format(
            "{0}void* {1}(unsigned long* tutti_room) {{ *tutti_room = sizeof({2}); return (void*)&{2}; }}\n", exported,
            symbolEntry(position), name);
    }
    for (std::size_t step = 0; step < spec.steps.size(); ++step) {
        text += fmt::format("{}void {}(void** tutti_arguments) {{\n    (void)tutti_arguments;\n{}}}\n", exported,
                            stepEntry(step), callOf(spec, spec.steps[step]));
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
