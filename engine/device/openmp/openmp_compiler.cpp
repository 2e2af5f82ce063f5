#include "device/openmp/openmp_compiler.h"

#include "core/error.h"
#include "core/files.h"
#include "core/process.h"
#include "core/text.h"

#include <fmt/format.h>
#include <sstream>

namespace tutti {
namespace {

constexpr const char* entryName = "tutti_entry";

Command compilerCommand(Language language) {
    const bool c = language == Language::C;
    const std::string named = trimmed(environmentVariable(c ? "CC" : "CXX").value_or(""));
    std::istringstream words(!named.empty() ? named : c ? "cc" : "c++");
    // The untranslated log is searched for a full disk.
    return {{std::istream_iterator<std::string>(words), {}}, {{"LC_ALL", "C"}}};
}

/// An ordinary call, so the compiler checks the number of arguments and converts each scalar to the declared type.
/// Every name begins with tutti_, to stay clear of the parameters' macros.
std::string entrySource(const KernelSpec& spec) {
    const bool c = spec.language == Language::C;
    std::vector<std::string> arguments;
    for (const ArgumentSpec& argument : spec.arguments) {
        const char* type = !argument.isBuffer() ? traitsOf(argument.type).cName : c ? "void*" : "tutti_pointer";
        arguments.push_back(fmt::format("*({}*)tutti_arguments[{}]", type, arguments.size()));
    }
    const char* prelude = c ? "" : R"(struct tutti_pointer {
    void* tutti_address;
    template <class tutti_type> operator tutti_type*() const { return (tutti_type*)tutti_address; }
};
extern "C" )";
    return fmt::format("#line 1 \"(Tutti's call of the kernel)\"\n"
                       "{}__attribute__((visibility(\"default\"))) void {}(void** tutti_arguments) {{\n"
                       "    (void)tutti_arguments;\n    {}({});\n}}\n",
                       prelude, entryName, spec.name, join(arguments, ", "));
}

} // namespace

CompileResult OpenMpCompiler::compile(const KernelSpec& spec) {
    const bool c = spec.language == Language::C;
    const TemporaryFolder folder;
    const Path entry = folder.path() / "entry";
    const Path library = folder.path() / "kernel.so";
    AtomicFile file(entry);
    file.write(entrySource(spec));
    file.commit(AtomicFile::Sync::No);

    Command command = compilerCommand(spec.language);
    const auto add = [&](const std::vector<std::string>& more) {
        command.arguments.insert(command.arguments.end(), more.begin(), more.end());
    };
    add({"-O3", "-march=native", "-fopenmp", "-fPIC", "-shared", "-fvisibility=hidden", "-pipe", "-Wl,--no-undefined"});
    if (c) {
        add({"-Werror=implicit-function-declaration", "-Werror=int-conversion"});
    }
    add({"-o", library, "-x", c ? "c" : "c++", entry, "-x", "none"});
    add(spec.compilerArguments());
    add({"-include", spec.file, "-lm"});

    const Finished finished = runToEnd(command);
    if (finished.exit.succeeded()) {
        return {Binary{readFile(library, 1024 * mebibyte), entryName}, finished.output};
    }
    return {std::nullopt,
            finished.output + (finished.output.empty() ? "The compiler " + finished.exit.describe() : "")};
}

std::string OpenMpCompiler::version() {
    std::vector<std::string> versions;
    std::string problem;
    for (const Language language : {Language::C, Language::Cpp}) {
        Command command = compilerCommand(language);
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
