#include "kernel/source/outline.h"

#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"

#include <algorithm>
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
    explicit Parser(Outline& outline) : outline_(outline) {}

    void parse(TokenSpan tokens, const std::string& scope) {
        for (std::size_t start = 0, end = 0; start < tokens.size(); start = ++end) {
            while (end < tokens.size() && tokens[end] != ";" && tokens[end] != "{") {
                end = tokens[end] == "(" ? std::min(closerOf(tokens, end) + 1, tokens.size()) : end + 1;
            }
            const Tokens head = expanded(tokens.subspan(start, end - start));
            if (end == tokens.size() || tokens[end] == ";") {
                declare(head);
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
            const auto alias = outline_.aliases.find(token);
            const bool qualifies =
                alias != outline_.aliases.end() && std::ranges::any_of(alias->second, [](const auto& word) {
                    return isQualifier(word) || word.starts_with("__k") || word == "__global__";
                });
            const TokenSpan words = qualifies ? TokenSpan(alias->second) : TokenSpan(&token, 1);
            append(tokens, words);
        }
        return tokens;
    }

    void declare(const Tokens& head) {
        const Variable variable = Variable::of(head);
        if (contains(head, "typedef") && !variable.isBuffer() && variable.type != Tokens{variable.name}) {
            outline_.aliases.try_emplace(variable.name, variable.type);
        } else if (contains(head, "using") && !variable.initializer.empty()) {
            outline_.aliases.try_emplace(variable.name, variable.initializer);
        }
    }

    void define(const Tokens& head, const std::string& scope) {
        for (std::size_t i = 1; i < head.size() && head[i] != "="; ++i) {
            if (head[i - 1] == "template" && head[i] == "<") {

                i = closerOf(head, i);
            } else if (head[i] == "(" && isAnnotation(head[i - 1])) {
                i = closerOf(head, i);
            } else if (head[i] == "(" && isWord(head[i - 1])) {
                outline_.functions.push_back({scope + head[i - 1], variablesIn(inside(head, i))});
                return;
            }
        }
    }

    Outline& outline_;
};

Tokens resolved(const Outline& outline, Tokens type) {
    for (int step = 0; step < 10 && !type.empty() && outline.aliases.contains(type.back()); ++step) {
        type = outline.aliases.at(type.back());
    }
    std::erase_if(type, [](const std::string& word) { return !isWord(word) || isQualifier(word); });
    return type;
}

} // namespace

Variable Variable::of(TokenSpan declaration) {
    Variable variable;
    for (std::size_t i = 0; i < declaration.size(); ++i) {
        const std::string& token = declaration[i];
        if (token == "=") {
            variable.initializer.assign(declaration.begin() + i + 1, declaration.end());
            break;
        }
        if (token == "[") {
            const TokenSpan extent = inside(declaration, i);
            variable.extents.emplace_back(extent.begin(), extent.end());
        }
        if (token == "[" || isAnnotation(token)) {
            i = closerOf(declaration, token == "[" ? i : i + 1);
        } else if (token == "*") {
            ++variable.pointers;
        } else if (isWord(token) && !isQualifier(token)) {
            variable.type.push_back(token);
        }
    }
    if (variable.type.size() > 1) {
        variable.name = variable.type.back();
        variable.type.pop_back();
    }
    return variable;
}

Outline Outline::of(const Path& file, Language language) {
    Outline outline{language, tokenize(file)};
    for (const Directive& directive : outline.source.directives) {
        Tokens body = directive.tokens;
        std::erase_if(body, [](const std::string& token) { return token == "(" || token == ")"; });
        if (directive.name != "define" || directive.functionLike || body.size() < 2) {
            continue;
        }
        outline.aliases.try_emplace(body[0], directive.tokens.begin() + 1, directive.tokens.end());
    }
    Parser(outline).parse(outline.source.code, "");
    return outline;
}

std::optional<NumberType> Outline::numberType(Tokens type) const {
    using enum ElementType;
    static const std::map<std::string, ElementType> names{{"char", Int8},
                                                          {"short", Int16},
                                                          {"int", Int32},
                                                          {"long", Int64},
                                                          {"longlong", Int64},
                                                          {"uchar", UInt8},
                                                          {"ushort", UInt16},
                                                          {"uint", UInt32},
                                                          {"ulong", UInt64},
                                                          {"ulonglong", UInt64},
                                                          {"bool", UInt8},
                                                          {"_Bool", UInt8},
                                                          {"size_t", UInt64},
                                                          {"ptrdiff_t", Int64},
                                                          {"ssize_t", Int64},
                                                          {"float", Float32},
                                                          {"double", Float64},
                                                          {"half", Float16},
                                                          {"__half", Float16},
                                                          {"_Float16", Float16},
                                                          {"__nv_bfloat16", BFloat16},
                                                          {"nv_bfloat16", BFloat16},
                                                          {"hip_bfloat16", BFloat16},
                                                          {"__hip_bfloat16", BFloat16}};
    static const Pattern vector("^(.{1,20}?)(2|3|4|8|16)$");
    type = resolved(*this, std::move(type));
    const bool isUnsigned = std::erase(type, "unsigned") > 0;
    if ((std::erase(type, "signed") > 0 || isUnsigned) && type.empty()) {
        type = {"int"};
    }
    if (type.empty() || (contains(type, "long") && contains(type, "double"))) {
        return std::nullopt;
    }
    const bool complex = contains(type, "complex") || contains(type, "_Complex");
    std::erase_if(type, [&](const std::string& word) { return word == "complex" || word == "_Complex"; });
    const std::string name = (isUnsigned ? "u" : "") + (type.empty() ? "double" : type.front());
    if (names.contains(name)) {
        return NumberType{names.at(name), complex ? 2U : 1U};
    }
    if (const auto parts = vector.find(name); parts && names.contains(std::string(parts->at(1)))) {
        return NumberType{names.at(std::string(parts->at(1))), std::stoul(std::string(parts->at(2)))};
    }
    const auto exact = name.ends_with("_t") ? findElementType(name.substr(0, name.size() - 2)) : std::nullopt;
    return exact ? std::optional(NumberType{*exact}) : std::nullopt;
}

} // namespace tutti::init
