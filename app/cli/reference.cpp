#include "cli/reference.h"

#include "core/text.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

std::string roff(const std::string& text) {
    return "\\&" + replaced(replaced(text, "\\", "\\e"), "-", "\\-");
}

std::string namesOf(const Option& option) {
    return option.isPositional() ? "" : replaced(option.names, ",", ", ") + " ";
}

} // namespace

std::string manualPageOf(std::span<const Entry> entries) {
    std::string page = R"(.TH TUTTI 1 "" "Tutti )" TUTTI_VERSION R"("
.SH NAME
tutti \- tune compute kernels, run task graphs, read traces and plan how kernels share a GPU
.SH SYNOPSIS
.B tutti
.I COMMAND
.RI [ OPTION ]...
.RB [ \-\-json ]
.SH DESCRIPTION
With
.BR \-\-json ,
standard output is one JSON value, and progress goes to standard error.
The exit status is 0 when the job is done, 1 when it failed, and 2 for bad usage or input.
.SH COMMANDS
)";
    for (const Entry& entry : entries) {
        page += fmt::format(".SS tutti {}\n{}.\n", entry.name, roff(entry.help));
        for (const Option& option : entry.make()->options()) {
            page += fmt::format(".TP\n\\fB{}\\fI{}\\fR\n{}.\n", roff(namesOf(option)), roff(option.valueName),
                                roff(option.help));
        }
    }
    return page + ".SH SEE ALSO\n.BR tutti\\-gui (1),\nand the manual in\n.IR share/tutti/docs .";
}

std::string markdownOf(std::span<const Entry> entries) {
    std::string page = R"(# The command line

With `--json`, standard output is one JSON value, and progress goes to standard error. The exit status is 0 when the job is
done, 1 when it failed, and 2 for bad usage or input. `tutti --markdown` prints this page.)";
    for (const Entry& entry : entries) {
        page += fmt::format("\n\n## tutti {}\n\n{}.", entry.name, entry.help);
        const std::vector<Option> options = entry.make()->options();
        page += options.empty() ? "" : "\n\n| argument | meaning |\n|---|---|";
        for (const Option& option : options) {
            page += fmt::format("\n| `{}` | {}. |", trimmed(namesOf(option) + option.valueName), option.help);
        }
    }
    return page;
}

std::string completionOf(std::span<const Entry> entries) {
    std::string names;
    std::string cases;
    for (const Entry& entry : entries) {
        names += fmt::format("{} ", entry.name);
        cases += fmt::format("    {}) words='--help --json", entry.name);
        for (const Option& option : entry.make()->options()) {
            cases += option.isPositional() ? "" : " " + replaced(option.names, ",", " ");
        }
        cases += "' ;;\n";
    }
    return fmt::format(R"sh(_tutti() {{
    local words= word=${{COMP_WORDS[COMP_CWORD]}}
    case ${{COMP_WORDS[1]}} in
{}    esac
    if [ "$COMP_CWORD" = 1 ]; then words='{}--help --version'; elif [[ $word != -* ]]; then return; fi
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _tutti tutti)sh",
                       cases, names);
}

} // namespace tutti::cli
