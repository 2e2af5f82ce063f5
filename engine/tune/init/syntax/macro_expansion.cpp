// The part of the preprocessor that expands macros.
#include "core/lists.h"
#include "tune/init/syntax/preprocessor.h"
#include <ranges>
#include <utility>

namespace tutti::evidence {
namespace {

/// Past these, macros are left as they are, and read as calls of unknown functions.
constexpr std::size_t mostTokensMade = 2'000'000;
constexpr int deepestExpansion = 64;

/// Among the pending tokens, one with no text marks where the expansion of its macro ends.
bool endsExpansion(const Token& token) {
    return token.text.empty();
}

/// Takes a call's arguments from the pending tokens, whose last is the next.
std::vector<std::vector<Token>> takeArguments(std::vector<Token>& pending, const Macro& macro,
                                              std::multiset<std::string>& expanding) {
    std::vector<std::vector<Token>> arguments(1);
    for (int depth = 0; !pending.empty();) {
        Token token = std::move(pending.back());
        pending.pop_back();
        if (endsExpansion(token)) {
            expanding.erase(expanding.find(token.macro));
            continue;
        }
        if (token.text == "(" && depth++ == 0) {
            continue;
        }
        if (token.text == ")" && --depth == 0) {
            break;
        }
        if (token.text == "," && depth == 1 && !(macro.variadic && arguments.size() >= macro.parameters->size())) {
            arguments.emplace_back();
        } else {
            arguments.back().push_back(std::move(token));
        }
    }
    arguments.resize(macro.parameters->size());
    return arguments;
}

} // namespace

Preprocessor::Line Preprocessor::expand(Line input, int depth) {
    Line output;
    Line pending = std::move(input);
    std::ranges::reverse(pending);
    while (!pending.empty()) {
        Token token = std::move(pending.back());
        pending.pop_back();
        if (endsExpansion(token)) {
            expanding_.erase(expanding_.find(token.macro));
            continue;
        }
        const auto found = token.isWord() && !token.expanded ? macros.find(token.text) : macros.end();
        if (found == macros.end() || tokensMade_ > mostTokensMade || depth > deepestExpansion) {
            output.push_back(std::move(token));
            continue;
        }
        const Macro& macro = found->second;
        const auto next = std::find_if_not(pending.rbegin(), pending.rend(), endsExpansion);
        token.expanded = expanding_.contains(token.text);
        if (token.expanded || (macro.parameters && (next == pending.rend() || next->text != "("))) {
            output.push_back(std::move(token));
            continue;
        }
        files[token.file].macrosUsed.insert(token.text);
        if (macro.number) {
            token.macro = std::exchange(token.text, std::to_string(*macro.number));
            output.push_back(std::move(token));
            continue;
        }
        const std::size_t before = pending.size();
        Line body = substitute(
            macro, macro.parameters ? takeArguments(pending, macro, expanding_) : std::vector<Line>(), depth);
        tokensMade_ += body.size() + before - pending.size() + 1;
        if (!body.empty()) {
            body.front().spaced = true;
        }
        expanding_.insert(token.text);
        pending.push_back({.macro = token.text});
        for (auto& made : std::views::reverse(body)) {
            made.file = token.file;
            made.line = token.line;
            pending.push_back(std::move(made));
        }
    }
    return output;
}

Preprocessor::Line Preprocessor::substitute(const Macro& macro, const std::vector<Line>& arguments, int depth) {
    const auto argumentAt = [&](std::size_t place) -> const Line* {
        if (!macro.parameters || place >= macro.body.size()) {
            return nullptr;
        }
        const auto found = std::ranges::find(*macro.parameters, macro.body[place].text);
        return found == macro.parameters->end() ? nullptr : &arguments[found - macro.parameters->begin()];
    };
    Line result;
    bool pasting = false;
    bool leftIsEmpty = false;
    for (std::size_t i = 0; i < macro.body.size() && result.size() < mostTokensMade; ++i) {
        if (macro.body[i].text == "##") {
            pasting = true;
            continue;
        }
        Line piece{macro.body[i]};
        if (macro.body[i].text == "#" && argumentAt(i + 1) != nullptr) {
            piece[0].text = "\"\"";
            ++i;
        } else if (const Line* argument = argumentAt(i)) {
            const bool pasted = pasting || (i + 1 < macro.body.size() && macro.body[i + 1].text == "##");
            tokensMade_ += argument->size();
            piece = pasted ? *argument : expand(*argument, depth + 1);
        }
        const bool empty = piece.empty();
        if (pasting && !result.empty() && result.back().text == ",") {
            result.resize(result.size() - (empty ? 1 : 0)); // As in ", ##__VA_ARGS__".
        } else if (pasting && !leftIsEmpty && !empty && !result.empty() && result.back().text.size() < 1000) {
            result.back().text += piece.front().text;
            result.back().macro.clear();
            result.back().expanded = false;
            piece.erase(piece.begin());
        }
        append(result, std::move(piece));
        leftIsEmpty = empty && (!pasting || leftIsEmpty);
        pasting = false;
    }
    return result;
}

} // namespace tutti::evidence
