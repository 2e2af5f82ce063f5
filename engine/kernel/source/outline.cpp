#include "kernel/source/outline.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/c_scanning.h"

#include <algorithm>
#include <map>
#include <set>

namespace tutti::init {
namespace {

bool isAnnotation(const std::string& word) {
    return word == "__attribute__" || word == "__launch_bounds__" || word == "__align__" || word == "alignas" ||
           word == "__declspec";
}

bool isQualifier(const std::string& word) {
    static const std::set<std::string> qualifiers{
        "const",     "volatile", "restrict",   "__restrict",        "__restrict__", "__global",
        "global",    "__local",  "local",      "__constant",        "constant",     "__private",
        "struct",    "static",   "extern",     "typedef",           "__device__",   "__constant__",
        "constexpr", "inline",   "__shared__", "__grid_constant__", "std",          "register"};
    return qualifiers.contains(word);
}

std::vector<Variable> variablesIn(TokenSpan list) {
    std::vector<Variable> variables;
    for (const TokenSpan declaration : split(list, ",")) {
        if (declaration.size() > 1 || declaration[0] != "void") {
            variables.push_back(Variable::of(declaration));
        }
    }
    return variables;
}

class Parser {
public:
    explicit Parser(const std::vector<Directive>& directives) {
        for (const Directive& directive : directives) {
            if (directive.name == "define" && !directive.functionLike && directive.tokens.size() > 1) {
                macros_.try_emplace(directive.tokens[0], directive.tokens.begin() + 1, directive.tokens.end());
            }
        }
    }

    std::vector<Function> functions;

    void parse(TokenSpan tokens, const std::string& scope) {
        for (std::size_t start = 0, end = 0; start < tokens.size(); start = ++end) {
            while (end < tokens.size() && tokens[end] != ";" && tokens[end] != "{") {
                end = tokens[end] == "(" ? std::min(closerOf(tokens, end) + 1, tokens.size()) : end + 1;
            }
            const Tokens head = expanded(tokens.subspan(start, end - start));
            if (end == tokens.size() || tokens[end] == ";") {
                continue;
            }
            const TokenSpan body = inside(tokens, end);
            end = closerOf(tokens, end);
            if (contains(head, "namespace") || head == Tokens{"extern", "\""}) {
                const auto name = std::ranges::find(head, "namespace");
                const std::string own = name == head.end() ? "" : join({name + 1, head.end()}, "");
                parse(body, own.empty() ? scope : scope + own + "::");
            } else {
                define(head, scope);
            }
        }
    }

private:
    /// With macros such as KERNEL or GLOBAL replaced by the qualifiers that they stand for.
    Tokens expanded(TokenSpan head) const {
        Tokens tokens;
        for (const std::string& token : head) {
            const auto macro = macros_.find(token);
            const bool qualifies = macro != macros_.end() && std::ranges::any_of(macro->second, [](const auto& word) {
                                       return isQualifier(word) || word.starts_with("__k") || word == "__global__";
                                   });
            const TokenSpan words = qualifies ? TokenSpan(macro->second) : TokenSpan(&token, 1);
            append(tokens, words);
        }
        return tokens;
    }

    void define(const Tokens& head, const std::string& scope) {
        for (std::size_t i = 1; i < head.size() && head[i] != "="; ++i) {
            if (head[i - 1] == "template" && head[i] == "<") {
                i = closerOf(head, i);
            } else if (head[i] == "(" && isAnnotation(head[i - 1])) {
                i = closerOf(head, i);
            } else if (head[i] == "(" && isWordToken(head[i - 1])) {
                functions.push_back({scope + head[i - 1], variablesIn(inside(head, i))});
                return;
            }
        }
    }

    std::map<std::string, Tokens> macros_;
};

} // namespace

Variable Variable::of(TokenSpan declaration) {
    Variable variable;
    for (std::size_t i = 0; i < declaration.size(); ++i) {
        const std::string& token = declaration[i];
        if (token == "=") {
            break;
        }
        if (token == "[" || isAnnotation(token)) {
            i = closerOf(declaration, token == "[" ? i : i + 1);
        } else if (isWordToken(token) && !isQualifier(token)) {
            variable.type.push_back(token);
        }
    }
    if (variable.type.size() > 1) {
        variable.name = variable.type.back();
        variable.type.pop_back();
    }
    return variable;
}

std::vector<Function> functionsIn(const Path& file) {
    const TokenizedSource source = tokenize(file);
    Parser parser(source.directives);
    parser.parse(source.code, "");
    return std::move(parser.functions);
}

} // namespace tutti::init
