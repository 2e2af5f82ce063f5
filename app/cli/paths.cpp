#include "cli/paths.h"

#include "cli/console.h"
#include "core/lists.h"
#include "project/examples.h"

#include <fmt/format.h>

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
    return option.isPositional() || contains(kinds, option.valueName);
}

void refuseOverwriting(const Subcommand& command, const std::string* output, const std::vector<Option>& options) {
    std::vector<Path> inputs;
    for (const Option& other : options) {
        for (const std::string* text : namesFiles(other) ? textsOf(other) : std::vector<std::string*>()) {
            if (text != output && !other.isPositional() && isSameFile(*output, *text)) {
                throw Error::badInput(
                    fmt::format("it belongs to {}, so it cannot be written; choose another name", other.names),
                    {*output});
            }
            if (!isOutput(other)) {
                inputs.emplace_back(*text);
            }
        }
    }
    refuseToReplace(*output, inputs, command.outputKind());
}

} // namespace

void useOwnCopies(Subcommand& command) {
    const Copying copying = command.changesInput() ? Copying::IfNeeded : Copying::Never;
    for (const Option& option : command.options()) {
        for (std::string* input : option.isPositional() ? textsOf(option) : std::vector<std::string*>()) {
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
