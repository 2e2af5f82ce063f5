#include "kernel/kinds/program.h"

#include "core/files.h"
#include "core/pattern.h"
#include "core/process.h"
#include "core/text.h"
#include "device/tools.h"
#include "kernel/kinds/kinds.h"

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <fmt/format.h>
#include <sstream>

namespace tutti {
namespace {

CompileResult build(const std::vector<std::string>& command) {
    const Finished finished = runToEnd({command});
    if (!finished.exit.succeeded()) {
        return {std::nullopt, trimmed(finished.output + "\nThe build " + finished.exit.describe() + ".")};
    }
    return {Binary(), finished.output};
}

/// The numbers that the pattern's group captures, one from each line that has it.
std::vector<double> capture(const std::string& pattern, const std::string& output) {
    const Pattern expression(pattern);
    std::vector<double> numbers;
    std::istringstream lines(output);
    for (std::string line; std::getline(lines, line);) {
        if (const auto match = expression.find(line)) {
            const std::string text(match->at(1));
            char* end = nullptr;
            numbers.push_back(std::strtod(text.c_str(), &end));
            if (end == text.c_str() || (*end == ',' && std::isdigit(static_cast<unsigned char>(end[1])) != 0)) {
                throw Error::failure(
                    fmt::format("\"{}\" captured '{}', which is not a plain number", pattern, abridged(text, 200)));
            }
        }
    }
    return numbers;
}

/// Each argument is a buffer of float64, for the numbers that its pattern captures.
class LoadedProgram : public LoadedVariant {
public:
    LoadedProgram(const Binary& binary, ProgramRun run) : run_(std::move(run)) {
        if (!binary.code.empty()) {
            saveFile(program(), binary.code, AtomicFile::Sync::No);
            std::filesystem::permissions(program(), std::filesystem::perms::owner_all);
        }
        if (binary.buildCommand.empty()) {
            return;
        }
        if (const CompileResult built = build(binary.buildCommand); !built.binary) {
            throw BuildFailure(built.log);
        }
    }

    QueueEvent enqueue(Queue& queue, Arguments arguments, const std::optional<Launch>& /*launch*/) override {
        const Stopwatch stopwatch;
        const bool isRead = !run_.metric.empty() || !arguments.empty();
        const Finished finished = runToEnd({withOutput(run_.command, program())}, {}, isRead ? mostRead : mostLogged);
        const Nanoseconds wallTime = stopwatch.elapsed();
        const std::string logged = abridged(finished.output, mostLogged);
        std::fwrite(logged.data(), 1, logged.size(), stdout);
        if (!finished.exit.succeeded()) {
            throw Error::failure("The program " + finished.exit.describe() + ".");
        }
        if (finished.output.size() > mostRead - mebibyte) {
            throw Error::failure(
                fmt::format("The program printed more than the limit of {} MiB.", mostRead / mebibyte - 1));
        }
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            const auto& range = std::get<BufferRange>(arguments[i]);
            const std::vector<double> numbers = lastOf(run_.patterns[i], finished.output, range.size / sizeof(double));
            queue.write(range, reinterpret_cast<const std::byte*>(numbers.data())).wait();
        }
        if (run_.metric.empty()) {
            return QueueEvent(wallTime);
        }
        const double metric = lastOf(run_.metric, finished.output, 1).front();
        const double seconds = run_.isRate ? run_.seconds / metric : run_.seconds * metric;
        if (!(seconds > 0 && seconds < 1e9)) {
            throw Error::failure(fmt::format("The program's metric is {}, which is no usable time or rate.", metric));
        }
        return QueueEvent(fromSeconds(seconds));
    }

private:
    /// Of its output. An output within a mebibyte of the first may have lost its middle, and is refused.
    static constexpr std::size_t mostRead = 257 * mebibyte;
    static constexpr std::size_t mostLogged = 1 << 16;

    Path program() const { return folder_.path() / "program"; }

    static std::vector<double> lastOf(const std::string& pattern, const std::string& output, std::size_t count) {
        const std::vector<double> numbers = capture(pattern, output);
        if (numbers.size() < count) {
            throw Error::failure(fmt::format("\"{}\" matches {} of the program's output, and must match {}.", pattern,
                                             counted(numbers.size(), "line"), count));
        }
        return {numbers.end() - static_cast<std::ptrdiff_t>(count), numbers.end()};
    }

    ProgramRun run_;
    TemporaryFolder folder_;
};

class ProgramCompiler : public Compiler {
public:
    CompileResult compile(const KernelSpec& spec) override {
        const TemporaryFolder folder;
        const Path output = folder.path() / "program";
        const std::vector<std::string> command = withOutput(spec.options, output);
        if (command == spec.options) {
            return {Binary{.isProgram = true, .buildCommand = command}};
        }
        CompileResult result = build(command);
        if (!result.binary) {
            return result;
        }
        if (!is_regular_file(output)) {
            return {std::nullopt, trimmed(result.log + "\nThe build wrote no file at ${output}.")};
        }
        result.binary = {.code = readRawFile(output, 1024 * mebibyte), .isProgram = true};
        return result;
    }

    std::string assembly(const KernelSpec& spec) override {
        const CompileResult built = compile(spec);
        return built.binary ? disassemble(built.binary->code) : throw Error::failure(built.log);
    }
};

class ProgramKind : public ImplementationKind {
public:
    bool handles(const KernelSpec& spec) const override { return spec.language == Language::Program; }
    bool sharesBuffers() const override { return false; }

    std::unique_ptr<Compiler> makeCompiler(const DeviceInfo& /*device*/) const override {
        return std::make_unique<ProgramCompiler>();
    }

    std::vector<std::string> compileCommand(const DeviceInfo& /*device*/, const KernelSpec& spec,
                                            const Path& /*folder*/) const override {
        return withOutput(spec.options, "./program");
    }

    std::unique_ptr<LoadedVariant> load(const Variant& variant, Device& /*device*/) const override {
        return std::make_unique<LoadedProgram>(variant.binary, variant.spec.program);
    }
};

} // namespace

const ImplementationKind& programKind() {
    static const ProgramKind kind;
    return kind;
}

std::vector<std::string> withOutput(std::vector<std::string> command, const std::string& path) {
    for (std::string& word : command) {
        word = replaced(replaced(word, outputFolderPlaceholder, Path(path).parent_path().string()), outputPlaceholder,
                        path);
    }
    return command;
}

bool buildsInPlace(const KernelSpec& spec) {
    return spec.language == Language::Program && !spec.options.empty() && withOutput(spec.options, "") == spec.options;
}

void checkPattern(const std::string& pattern, const Location& where) {
    std::string fault;
    try {
        fault = pattern.size() > 1000            ? "it is longer than 1,000 bytes"
                : Pattern(pattern).groups() == 0 ? "it needs a group, such as (\\S+), round the number"
                                                 : "";
    } catch (const Error& problem) {
        fault = problem.cause();
    }
    if (!fault.empty()) {
        throw Error::badInput("this is not a usable regular expression: " + fault, where);
    }
}

} // namespace tutti
