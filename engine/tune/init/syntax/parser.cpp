// The parser's steps over tokens, and its types and declarators.
#include "tune/init/syntax/parser.h"

#include "core/lists.h"
#include "core/text.h"
#include "tune/init/algebra/poly.h"

#include <utility>

namespace tutti::evidence {
namespace {

std::optional<std::int64_t> foldLiterals(const Node& node, bool namesAreZero) {
    if (node.kind == Syntax::Number) {
        return integerLiteral(node.text);
    }
    if (node.kind == Syntax::Name || node.kind == Syntax::Call) {
        return namesAreZero ? std::optional<std::int64_t>(node.text == "true" ? 1 : 0) : std::nullopt;
    }
    std::vector<std::int64_t> operands;
    for (const Node& part : node.parts) {
        const auto operand = foldLiterals(part, namesAreZero);
        if (!operand) {
            return std::nullopt;
        }
        operands.push_back(*operand);
    }
    if (node.kind == Syntax::Conditional) {
        return operands[0] != 0 ? operands[1] : operands[2];
    }
    if (node.kind == Syntax::Binary) {
        return calculate(node.text, operands[0], operands[1]);
    }
    if (node.kind == Syntax::Prefix && node.text == "~") {
        return ~operands[0];
    }
    if (node.kind == Syntax::Prefix && isAnyOf(node.text, {"!", "-", "+"})) {
        return calculate(node.text == "!" ? "==" : node.text, 0, operands[0]);
    }
    return std::nullopt;
}

} // namespace

std::optional<std::int64_t> constantOf(const std::vector<Token>& tokens, bool namesAreZero) {
    Declarations none;
    const std::optional<Node> tree = Parser(tokens, none).wholeExpression();
    return tree ? foldLiterals(*tree, namesAreZero) : std::nullopt;
}

bool isTypeKeyword(std::string_view word) {
    return isAnyOf(word, {"int", "float", "unsigned", "void", "char", "double", "long", "short", "signed", "bool",
                          "auto", "_Bool"});
}

const Node& Node::lastName() const {
    return kind == Syntax::Type || kind == Syntax::Scoped ? parts.back().lastName() : *this;
}

void Parser::Deeper::add() {
    constexpr int deepest = 250;
    if (parser_.depth_ >= deepest || parser_.stepsLeft_ == 0) {
        throw Unreadable();
    }
    --parser_.stepsLeft_;
    ++parser_.depth_;
}

Parser::Parser(const std::vector<Token>& tokens, Declarations& declarations)
    : tokens_(tokens), declarations_(declarations), partners_(tokens.size(), tokens.size()),
      stepsLeft_(1000 + 50 * tokens.size()) {
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const int nesting = nestingOfToken(tokens[i].text);
        if (nesting > 0) {
            open.push_back(i);
        } else if (nesting < 0 && !open.empty()) {
            partners_[open.back()] = i;
            open.pop_back();
        }
    }
}

const std::string& Parser::peek(std::size_t ahead) const {
    static const std::string end;
    return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead].text : end;
}

bool Parser::wordAt(std::size_t ahead) const {
    return at_ + ahead < tokens_.size() && tokens_[at_ + ahead].isWord();
}

bool Parser::joinedAt(std::size_t ahead, std::string_view text) const {
    return peek(ahead) == text && !tokens_[at_ + ahead].spaced;
}

bool Parser::accept(std::string_view text) {
    const bool found = peek() == text;
    at_ += found ? 1 : 0;
    return found;
}

void Parser::expect(std::string_view text) {
    if (!accept(text)) {
        throw Unreadable();
    }
}

std::string Parser::takeWord() {
    if (!wordAt()) {
        throw Unreadable();
    }
    return tokens_[at_++].text;
}

/// An opening bracket is skipped with all that it holds.
void Parser::skipToken() {
    const bool opens = nestingOfToken(peek()) > 0;
    at_ = std::min((opens ? partners_[at_] : at_) + 1, tokens_.size());
}

/// It stops before what can only begin a kernel, since an unknown macro may have no semicolon.
void Parser::skipStatement() {
    while (at_ < tokens_.size()) {
        const bool last = peek() == ";" || peek() == "{";
        skipToken();
        if (last || isAnyOf(peek(), {"}", "template", "__global__", "__kernel", "namespace"})) {
            return;
        }
    }
}

bool Parser::attribute(Attributes& attributes) {
    const std::string& word = peek();
    if (word == "[" && peek(1) == "[") {
        skipToken();
        return true;
    }
    if (isAnyOf(word, {"__global__", "__kernel"})) {
        attributes.kernel = true;
        ++at_;
        return true;
    }
    if (peek(1) != "(" || !isAnyOf(word, {"__attribute__", "__launch_bounds__", "__cluster_dims__", "__align__",
                                          "alignas", "__declspec", "__maxnreg__", "_Pragma"})) {
        return false;
    }
    const std::size_t end = std::min(partners_[at_ + 1] + 1, tokens_.size());
    while (at_ < end) {
        const std::string& key = tokens_[at_++].text;
        if (isAnyOf(key, {"__launch_bounds__", "launch_bounds"}) && accept("(")) {
            attributes.launchBounds = list(")").parts;
        } else if (key == "__cluster_dims__" && accept("(")) {
            attributes.cluster = list(")").parts;
        } else if (key == "reqd_work_group_size" && accept("(")) {
            attributes.requiredBlock = list(")").parts;
        } else if (isAnyOf(key, {"__align__", "alignas", "aligned"})) {
            attributes.alignment = std::clamp<std::int64_t>(integerLiteral(peek(1)).value_or(1), 1, 4096);
        }
    }
    return true;
}

bool Parser::qualifier(Node& type) {
    const std::string& word = peek();
    if (!wordAt()) {
        return false;
    }
    if (isAnyOf(word, {"const", "constexpr", "__constant"})) {
        type.constant = type.constant || type.pointers == 0;
    } else if (isAnyOf(word, {"__shared__", "__local"})) {
        type.shared = true;
    } else if (isAnyOf(word, {"__device__", "__constant__", "__managed__"})) {
        type.onDevice = true;
    } else if (word == "static") {
        type.isStatic = true;
    } else if (word == "extern") {
        type.external = true;
        at_ += peek(1).starts_with('"') ? 1 : 0;
    } else if (!isAnyOf(word, {"volatile",     "__restrict__", "__restrict",      "restrict",          "inline",
                               "__inline__",   "__inline",     "__forceinline__", "__noinline__",      "__host__",
                               "__global",     "__private",    "register",        "typename",          "struct",
                               "class",        "enum",         "union",           "explicit",          "virtual",
                               "friend",       "mutable",      "thread_local",    "__grid_constant__", "__read_only",
                               "__write_only", "read_only",    "write_only"})) {
        return false;
    }
    ++at_;
    return true;
}

/// Without the stars, which belong to each declarator.
Node Parser::type(Attributes& attributes) {
    const Deeper deeper(*this);
    Node result{Syntax::Type};
    std::vector<std::string> keywords;
    std::optional<Node> named;
    while (true) {
        if (attribute(attributes) || qualifier(result)) {
            continue;
        }
        if (isTypeKeyword(peek())) {
            keywords.push_back(takeWord());
        } else if (peek() == "decltype" && peek(1) == "(") {
            ++at_;
            skipToken();
            keywords.emplace_back("auto");
        } else if (keywords.empty() && (wordAt() || peek() == "::") && peek() != "operator" &&
                   (!named || (wordAt(1) && !peek(1).starts_with("__")) || peek(1) == "*")) {
            named = name(true); // An earlier name was a macro from a header that was not read.
        } else {
            break;
        }
    }
    if (keywords.empty() && !named) {
        throw Unreadable();
    }
    result.parts.push_back(keywords.empty() ? std::move(*named) : Node{Syntax::Name, join(keywords, " ")});
    attributes.onDevice = result.onDevice;
    return result;
}

void Parser::pointersOf(Node& type) {
    for (Attributes ignored;;) {
        if (accept("*")) {
            ++type.pointers;
        } else if (accept("&") || accept("&&")) {
            type.reference = true;
        } else if (accept("...")) {
            type.pack = true;
        } else if (!attribute(ignored) && !qualifier(type)) {
            return;
        }
    }
}

/// The name may be absent, as in a parameter.
Node Parser::declarator(Node type) {
    pointersOf(type);
    Node variable{Syntax::Variable};
    Node extents{Syntax::List};
    if (peek() == "(" && (peek(1) == "*" || peek(1) == "&")) { // It points at a function or at an array.
        ++at_;
        const int before = type.pointers;
        pointersOf(type);
        variable.text = wordAt() ? takeWord() : "";
        while (accept("[")) {
            extents.parts.push_back(expression());
            expect("]");
        }
        expect(")");
        if (peek() == "(") {
            skipToken();
            type.parts[0] = {Syntax::Name, "auto"};
            type.pointers = 0;
        } else if (type.pointers > before) {
            type.pointers = before;
            extents.parts.emplace_back();
        }
    } else if (wordAt()) {
        variable.text = takeWord();
    }
    while (peek() == "[" && peek(1) != "[") {
        ++at_;
        for (Node ignored; qualifier(ignored);) {
        }
        extents.parts.push_back(peek() == "]" ? Node() : expression());
        expect("]");
    }
    for (Attributes ignored; attribute(ignored);) {
    }
    Node initializer;
    if (accept("=")) {
        initializer = type.lastName().text == "typename" ? typeOrExpression() : assignment();
    } else if (accept("{")) {
        initializer = list("}");
    } else if (accept("(")) {
        initializer = list(")");
    }
    variable.parts.push_back(std::move(type));
    variable.parts.push_back(std::move(extents));
    variable.parts.push_back(std::move(initializer));
    return variable;
}

/// Of a function, up to `)`, or of a template, up to `>`.
std::vector<Node> Parser::parameters(std::string_view closer) {
    const bool outer = std::exchange(inTemplate_, closer == ">");
    std::vector<Node> found;
    while (!accept(closer)) {
        if (accept("...") || accept(",")) {
            continue;
        }
        if (peek() == "void" && peek(1) == closer) {
            ++at_;
        } else if (inTemplate_ && (peek() == "typename" || peek() == "class") && peek(2) != "::" && peek(2) != "<") {
            ++at_;
            found.push_back(declarator({Syntax::Type, "", {{Syntax::Name, "typename"}}}));
        } else {
            Attributes ignored;
            found.push_back(declarator(type(ignored)));
        }
    }
    inTemplate_ = outer;
    return found;
}

/// A declaration of variables without its semicolon, if one stands here.
std::optional<Node> Parser::variables() {
    if (!wordAt() && peek() != "::" && peek() != "[") {
        return std::nullopt;
    }
    const std::size_t start = at_;
    const bool outer = inTemplate_;
    Node base;
    bool declares = false;
    try {
        Attributes ignored;
        base = type(ignored);
        const std::size_t afterType = at_;
        Node probe = base;
        pointersOf(probe);
        declares = (wordAt() && (wordAt(1) || isAnyOf(peek(1), {"=", ";", ",", "(", "[", "{", ":"}))) ||
                   (peek() == "(" && peek(1) == "*" && peek(3) == ")" && isAnyOf(peek(4), {"(", "["})) ||
                   (peek() == "(" && peek(1) == "*" && peek(3) == "[" && base.lastName().text == "void");
        at_ = afterType;
    } catch (const Unreadable&) {
        inTemplate_ = outer;
    }
    if (!declares) {
        at_ = start;
        return std::nullopt;
    }
    Node group{Syntax::Group};
    do {
        group.parts.push_back(declarator(base));
        if (peek() == ":" && integerLiteral(peek(1))) { // It is a bit field.
            at_ += 2;
        }
    } while (accept(","));
    return group;
}

/// A typedef, or a `using` that names a type.
Node Parser::alias() {
    Node group{Syntax::Group};
    Attributes ignored;
    if (accept("typedef")) {
        const Node base = type(ignored);
        do {
            group.parts.push_back(declarator(base));
        } while (accept(","));
    } else {
        expect("using");
        if (peek(1) != "=") {
            skipStatement();
            return group;
        }
        std::string named = takeWord();
        ++at_;
        group.parts.push_back(declarator(type(ignored)));
        group.parts.back().text = std::move(named);
    }
    expect(";");
    for (Node& part : group.parts) {
        part.kind = Syntax::Alias;
    }
    return group;
}

} // namespace tutti::evidence
