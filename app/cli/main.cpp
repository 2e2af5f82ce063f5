// The `tutti` program: parses the command line, runs one subcommand, and turns errors into exit statuses.
#include "cli/command.h"
#include "cli/console.h"
#include "cli/paths.h"
#include "cli/reference.h"
#include "cli/worker_services.h"
#include "core/run_control.h"
#include "kernel/remote/kernel_agent.h"
#include "worker/remote/agent.h"
#include "worker/remote/mpi_rank.h"
#include "worker/worker.h"

#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <fmt/format.h>

namespace tutti::cli {
namespace {

constexpr Entry entries[] = {
    {"devices", "List the devices, and say why a back end has none", makeDevicesCommand},
    {"doctor", "Explain this machine's drivers, compilers and permissions", makeDoctorCommand},
    {"hosts", "List, add or remove the machines whose devices are used through ssh", makeHostsCommand},
    {"selftest", "Check that a device's back end works", makeSelftestCommand},
    {"ceilings", "Measure the most that a device can do: bandwidths, arithmetic and launches", makeCeilingsCommand},
    {"record", "Trace a CUDA or OpenCL program as it is", makeRecordCommand},
    {"capture", "Make a project of a kernel in a running program", makeCaptureCommand},
    {"confirm", "Run a program with and without a captured kernel's winner", makeConfirmCommand},
    {"init", "Propose a project for a kernel's source file", makeInitCommand},
    {"space", "Count, list or explain the valid configurations of a space", makeSpaceCommand},
    {"tune", "Tune the kernel of a project or T1 file", makeTuneCommand},
    {"stage", "Compile a space for a device that need not be here, into a folder that tune takes", makeStageCommand},
    {"inspect", "Compile, show or run one configuration", makeInspectCommand},
    {"explain", "Say how near its limit the winner is, why it wins, and what to try next", makeExplainCommand},
    {"diff", "Show two variants side by side, with a diff of their machine code", makeDiffCommand},
    {"history", "List a kernel's runs and their diffs, or make one the baseline", makeHistoryCommand},
    {"regress", "Fail if an exported winner is now wrong or slower", makeRegressCommand},
    {"keep", "Keep the default variant's outputs as the right answer", makeKeepCommand},
    {"export", "Write the winners, or a scenario's partition plan, for a program to use", makeExportCommand},
    {"results", "Summarise, explain or convert results, also during a sweep", makeResultsCommand},
    {"merge", "Merge databases of results from several machines", makeMergeCommand},
    {"replay", "Search a recorded space in place of a device", makeReplayCommand},
    {"run", "Run a project's graph of tasks across the devices", makeRunCommand},
    {"compare", "Run a graph several times under each of several policies", makeCompareCommand},
    {"plugins", "List the policies and strategies, and install or remove plugins", makePluginsCommand},
    {"import", "Make a project of one of IRIS's JSON graphs", makeImportCommand},
    {"trace", "Summarise, analyse, compare or convert a trace", makeTraceCommand},
    {"simulate", "Simulate how a scenario's kernels share a GPU", makeSimulateCommand},
    {"plan", "Search for the best way to divide a scenario's GPU", makePlanCommand},
    {"calibrate", "Measure a scenario's kernels on a device, and fit their entries", makeCalibrateCommand},
    {"check", "Run a scenario on a device, and show predicted beside measured", makeCheckCommand},
    {"report", "Write an HTML or PDF report", makeReportCommand},
};

CLI::Option* addOption(CLI::App& command, const Option& option, bool* flag) {
    return command.add_flag(option.names, *flag, option.help);
}

CLI::Option* addOption(CLI::App& command, const Option& option, std::string* text) {
    return command.add_option(option.names, *text, option.help);
}

CLI::Option* addOption(CLI::App& command, const Option& option, std::vector<std::string>* texts) {
    return command.add_option(option.names, *texts, option.help)->allow_extra_args(option.isPositional());
}

CLI::Option* addOption(CLI::App& command, const Option& option, std::vector<Setting>* settings) {
    const auto read = [settings](const std::vector<std::string>& texts) {
        std::ranges::transform(texts, std::back_inserter(*settings), Setting::parse);
    };
    return command.add_option_function<std::vector<std::string>>(option.names, read, option.help)
        ->allow_extra_args(false);
}

/// Strictly decimal: the library would read 010 as octal, and wrap a negative number round.
template <typename Number>
CLI::Option* addOption(CLI::App& command, const Option& option, const Option::Range<Number>& range) {
    const bool isPercent = option.valueName == std::string_view("PERCENT");
    const auto read = [range, isPercent, name = option.names](const std::string& text) {
        const char* last = text.data() + text.size() - (isPercent && text.ends_with('%') ? 1 : 0);
        Number number{};
        const auto [end, error] = std::from_chars(text.data(), last, number);
        if (error != std::errc() || end != last || !(number >= range.least && number <= range.most)) {
            const bool bounded = static_cast<double>(range.most) < 1e18;
            throw Error::badInput(fmt::format("{} must be a {}number from {}{}, not '{}'", name,
                                              std::is_integral_v<Number> ? "whole " : "", range.least,
                                              bounded ? fmt::format(" to {}", range.most) : " up", text));
        }
        range.store(number);
    };
    return command.add_option_function<std::string>(option.names, read, option.help);
}

/// The library would read an argument such as [1,2] as a list, so a program's words are taken past it.
void takeProgram(Subcommand& command, std::span<char*> words) {
    for (const Option& option : command.options()) {
        if (option.isProgram() && (words.empty() || !std::get<std::vector<std::string>*>(option.target)->empty())) {
            throw Error::badInput("name the program after --, as in: -- ./program its arguments");
        }
        if (option.isProgram()) {
            std::get<std::vector<std::string>*>(option.target)->assign(words.begin(), words.end());
        }
    }
}

void declare(CLI::App& command, const Option& option) {
    CLI::Option* declared =
        std::visit([&](const auto& target) { return addOption(command, option, target); }, option.target);
    declared->type_name(option.valueName)->required(option.required && !option.isProgram());
}

int parseAndRun(int argc, char** argv) {
    CLI::App program("Tutti makes compute kernels fast.", "tutti");
    program.set_version_flag("--version", "tutti " TUTTI_VERSION);
    program.require_subcommand(0, 1);
    bool json = false;
    const auto addJsonFlag = [&](CLI::App& owner) { owner.add_flag("--json", json, "Print one JSON value"); };
    addJsonFlag(program);
    bool manual = false;
    bool markdown = false;
    bool completion = false;
    program.add_flag("--man", manual, "Print the manual page, in roff");
    program.add_flag("--markdown", markdown, "Print the same in Markdown");
    program.add_flag("--completion", completion, "Print a script that completes commands in Bash");
    std::map<const CLI::App*, std::unique_ptr<Subcommand>> commands;
    const std::span<char*> words(argv, argc);
    auto ownEnd = words.end();
    const auto name = std::ranges::find_if(words.subspan(1), [](const char* word) { return word[0] != '-'; });
    for (const Entry& entry : entries) {
        CLI::App* parser = program.add_subcommand(entry.name, entry.help);
        for (const Option& option : (commands[parser] = entry.make())->options()) {
            declare(*parser, option);
            if (option.isProgram() && name != words.end() && *name == std::string_view(entry.name)) {
                ownEnd = std::ranges::find(words, std::string_view("--"));
            }
        }
        addJsonFlag(*parser);
    }
    // Every rank finds the same fault, and the first tells of it. If another failed, mpirun might end that one before
    // it had.
    const bool silent = launcherRank() > 0 && std::count(words.begin(), ownEnd, std::string_view("--mpi")) > 0;
    try {
        program.parse(static_cast<int>(ownEnd - words.begin()), argv);
    } catch (const CLI::ParseError& error) {
        return silent || program.exit(error) == 0 ? done : badInput;
    } catch (const Error&) {
        return silent ? done : throw;
    }
    if (manual || markdown || completion) {
        printLine(manual ? manualPageOf(entries) : markdown ? markdownOf(entries) : completionOf(entries));
        return done;
    }
    if (program.get_subcommands().empty()) {
        printNote(program.help());
        return badInput;
    }
    Subcommand& command = *commands.at(program.get_subcommands().front());
    useOwnCopies(command);
    takeProgram(command, {ownEnd == words.end() ? ownEnd : ownEnd + 1, words.end()});
    refuseOverwriting(command);
    return command.run(json);
}

} // namespace
} // namespace tutti::cli

int main(int argc, char** argv) {
    using namespace tutti;
    if (argc == 2 && std::string_view(argv[1]) == "worker") {
        Services services;
        cli::addWorkerServices(services);
        serveAsWorker(services);
    }
    std::signal(SIGXFSZ, SIG_IGN); // A file size limit is then an error to report, like a full disk.
    try {
        setEnvironmentVariable(workerProgramVariable,
                               std::filesystem::read_symlink("/proc/self/exe")); // It may have been renamed.
        if (argc == 2 && std::string_view(argv[1]) == "agent") {
            serveAsAgent(makeKernelAgent());
            return cli::done;
        }
        return cli::parseAndRun(argc, argv);
    } catch (const Error& error) {
        cli::printNote(error.diagnostic());
        return error.exitStatus();
    } catch (const std::exception& problem) {
        cli::printNote(std::string("error: ") + problem.what());
    } catch (const Stopped&) {
        cli::printNote("Stopped.");
    }
    return cli::jobFailed;
}
