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

/// As in "float x, y[2]".
std::vector<Variable> declaredBy(TokenSpan statement) {
    std::vector<Variable> variables;
    for (const TokenSpan declaration : split(statement, ",")) {
        Tokens whole = variables.empty() ? Tokens() : variables.front().type;
        append(whole, declaration);
        variables.push_back(Variable::of(whole));
    }
    return variables;
}

std::vector<Variable> fieldsIn(TokenSpan body) {
    std::vector<Variable> fields;
    for (const TokenSpan statement : split(body, ";")) {
        const bool method = contains(statement, "(") && !contains(statement, "[");
        if (!method && !contains(statement, "static")) {
            append(fields, declaredBy(statement));
        }
    }
    return fields;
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
                declare(head, scope);
                continue;
            }
            const TokenSpan body = inside(tokens, end);
            end = closerOf(tokens, end);
            if (contains(head, "namespace") || head == Tokens{"extern", "\""}) {
                const auto name = std::ranges::find(head, "namespace");
                const std::string own = name == head.end() ? "" : join({name + 1, head.end()}, "");
                parse(body, own.empty() ? scope : scope + own + "::");
            } else if (!define(head, body, scope) && (contains(head, "struct") || contains(head, "class"))) {
                outline_.structs[head.back()] = fieldsIn(body);
                if (head[0] == "typedef" && end + 1 < tokens.size()) {
                    outline_.structs[tokens[++end]] = fieldsIn(body);
                }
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

    void declare(const Tokens& head, const std::string& scope) {
        const Variable variable = Variable::of(head);
        if (contains(head, "typedef") && !variable.isBuffer() && variable.type != Tokens{variable.name}) {
            outline_.aliases.try_emplace(variable.name, variable.type);
        } else if (contains(head, "using") && !variable.initializer.empty()) {
            outline_.aliases.try_emplace(variable.name, variable.initializer);
        } else if (variable.initializer.size() == 1 && integerOf(variable.initializer[0])) {
            outline_.integers.try_emplace(variable.name, *integerOf(variable.initializer[0]));
        } else if (contains(head, "__constant__") && !contains(head, "=")) {
            for (Variable& symbol : declaredBy(head)) {
                symbol.name.insert(0, scope);
                outline_.symbols.push_back(std::move(symbol));
            }
        }
    }

    bool define(const Tokens& head, TokenSpan body, const std::string& scope) {
        Function function{.head = head, .body = {body.begin(), body.end()}};
        for (std::size_t i = 1; i < head.size() && head[i] != "="; ++i) {
            if (head[i - 1] == "template" && head[i] == "<") {
                function.templateParameters = variablesIn(inside(head, i));
                i = closerOf(head, i);
            } else if (head[i] == "(" && isAnnotation(head[i - 1])) {
                i = closerOf(head, i);
            } else if (head[i] == "(" && isWord(head[i - 1])) {
                function.name = scope + head[i - 1];
                function.parameters = variablesIn(inside(head, i));
                outline_.functions.push_back(std::move(function));
                return true;
            }
        }
        return false;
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

/// With each macro that takes arguments, such as INDEX(i, j), replaced once by its body, while there is `room`.
Tokens withMacrosExpanded(const Tokens& body, const std::map<std::string, TokenSpan>& macros, std::int64_t& room) {
    Tokens tokens;
    for (std::size_t i = 0; i < body.size(); ++i) {
        if (room <= 0 || !macros.contains(body[i]) || i + 1 == body.size() || body[i + 1] != "(") {
            tokens.push_back(body[i]);
            continue;
        }
        const TokenSpan macro = macros.at(body[i]);
        const std::vector<TokenSpan> names = split(inside(macro, 1), ",");
        const std::vector<TokenSpan> given = split(inside(body, i + 1), ",");
        for (const std::string& token : macro.subspan(std::min(closerOf(macro, 1) + 1, macro.size()))) {
            const std::size_t place = std::ranges::find(names, token, &TokenSpan::front) - names.begin();
            const TokenSpan words = place < std::min(names.size(), given.size()) ? given[place] : TokenSpan(&token, 1);
            room -= std::ssize(words);
            tokens.insert(tokens.end(), words.begin(), room >= 0 ? words.end() : words.begin());
        }
        i = closerOf(body, i + 1);
    }
    return tokens;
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
        } else if (isQualifier(token)) {
            variable.constant = variable.constant || (token.find("const") != token.npos && variable.pointers == 0);
            variable.local = variable.local || token.ends_with("local");
        } else if (isWord(token)) {
            variable.type.push_back(token);
        }
    }
    if (variable.type.size() > 1) {
        variable.name = variable.type.back();
        variable.type.pop_back();
    }
    return variable;
}

bool Function::isKernel() const {
    return contains(head, "__global__") || contains(head, "__kernel") || (contains(head, "kernel") && name != "kernel");
}

bool looksLikeReference(const Function& function) {
    const std::string name = "_" + function.name + "_";
    return mentions(name, {"_ref_", "reference", "naive", "baseline", "_plain_", "_gold", "_serial_"});
}

Outline Outline::of(const Path& file, Language language) {
    Outline outline{language, tokenize(file)};
    std::map<std::string, TokenSpan> macros;
    for (const Directive& directive : outline.source.directives) {
        if (directive.name == "define" && directive.functionLike && !directive.tokens.empty()) {
            macros.try_emplace(directive.tokens[0], directive.tokens);
        }
        Tokens body = directive.tokens;
        std::erase_if(body, [](const std::string& token) { return token == "(" || token == ")"; });
        if (directive.name != "define" || directive.functionLike || body.size() < 2) {
            continue;
        }
        if (body.size() == 2 && integerOf(body[1])) {
            outline.integers.try_emplace(body[0], *integerOf(body[1]));
        } else {
            outline.aliases.try_emplace(body[0], directive.tokens.begin() + 1, directive.tokens.end());
        }
    }
    Parser(outline).parse(outline.source.code, "");
    std::int64_t room = 2'000'000;
    for (Function& function : outline.functions) {
        function.body = withMacrosExpanded(function.body, macros, room);
    }
    return outline;
}

std::vector<const Function*> Outline::kernels() const {
    std::vector<const Function*> found;
    for (const Function& function : functions) {
        if (usesGrid(language) ? function.isKernel() : function.name != "main" && !function.parameters.empty()) {
            found.push_back(&function);
        }
    }
    std::set<std::string_view> called;
    for (const Function& caller : functions) {
        if (!usesGrid(language) && caller.name != "main") {
            std::ranges::copy_if(caller.body, std::inserter(called, called.end()),
                                 [&](const std::string& token) { return token != caller.name; });
        }
    }
    std::map<const Function*, std::tuple<bool, bool, bool>> doubts;
    for (const Function* function : found) {
        doubts[function] = {looksLikeReference(*function), called.contains(function->name),
                            std::ranges::none_of(function->parameters, &Variable::isBuffer)};
    }
    std::ranges::stable_sort(found, {}, [&](const Function* function) { return doubts.at(function); });
    return found;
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

const std::vector<Variable>* Outline::structType(Tokens type) const {
    type = resolved(*this, std::move(type));
    return !type.empty() && structs.contains(type.back()) ? &structs.at(type.back()) : nullptr;
}

} // namespace tutti::init
