// The part of the parser that reads expressions.
#include "core/lists.h"
#include "tune/init/syntax/parser.h"
#include <utility>

namespace tutti::evidence {
namespace {

/// 0 for anything but a binary operator.
int precedenceOf(const std::string& sign) {
    static const std::map<std::string, int> table{{"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
                                                  {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
                                                  {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
    const auto found = table.find(sign);
    return found == table.end() ? 0 : found->second;
}

/// A list in braces would copy the parts.
template <typename... Parts>
Node joined(Syntax kind, std::string text, Parts... parts) {
    Node node{kind, std::move(text)};
    (node.parts.push_back(std::move(parts)), ...);
    return node;
}

} // namespace

std::optional<Node> Parser::wholeExpression() try {
    Node tree = expression();
    return at_ == tokens_.size() ? std::optional(std::move(tree)) : std::nullopt;
} catch (const Unreadable&) {
    return std::nullopt;
}

Node Parser::expression() {
    const bool outer = std::exchange(inTemplate_, false);
    Deeper deeper(*this);
    Node left = assignment();
    while (accept(",")) {
        deeper.add();
        left = joined(Syntax::Binary, ",", std::move(left), assignment());
    }
    inTemplate_ = outer;
    return left;
}

Node Parser::assignment() {
    const Deeper deeper(*this);
    Node left = binary(1);
    if (accept("?")) {
        Node first = expression();
        expect(":");
        return joined(Syntax::Conditional, "", std::move(left), std::move(first), assignment());
    }
    if (!inTemplate_ && peek() == ">" && joinedAt(1, ">=")) {
        at_ += 2;
        return joined(Syntax::Assignment, ">>", std::move(left), assignment());
    }
    if (const std::string& sign = peek(); sign.ends_with('=') && precedenceOf(sign) == 0) {
        ++at_;
        return joined(Syntax::Assignment, sign.substr(0, sign.size() - 1), std::move(left), assignment());
    }
    return left;
}

std::string Parser::binaryOperator() const {
    if (peek() != ">") {
        return peek();
    }
    if (inTemplate_ || joinedAt(1, ">=") || (peek(1) == ">" && peek(2) == ">")) {
        return "";
    }
    return joinedAt(1, ">") ? ">>" : ">";
}

Node Parser::binary(int lowest) {
    Deeper deeper(*this);
    Node left = unary();
    for (std::string sign = binaryOperator(); precedenceOf(sign) >= lowest; sign = binaryOperator()) {
        deeper.add();
        at_ += sign == ">>" ? 2 : 1;
        left = joined(Syntax::Binary, sign, std::move(left), binary(precedenceOf(sign) + 1));
    }
    return left;
}

Node Parser::unary() {
    const Deeper deeper(*this);
    const std::string& sign = peek();
    if (isAnyOf(sign, {"-", "+", "!", "~", "*", "&", "++", "--"})) {
        ++at_;
        return joined(Syntax::Prefix, sign, unary());
    }
    if (accept("sizeof")) {
        if (accept("(")) {
            Node operand = typeOrExpression();
            expect(")");
            return joined(Syntax::SizeOf, "", std::move(operand));
        }
        return joined(Syntax::SizeOf, "", unary());
    }
    if (accept("new")) {
        Attributes ignored;
        Node made = declarator(type(ignored));
        std::vector<Node>& extents = made.parts[1].parts;
        return joined(Syntax::New, "", std::move(made.parts[0]), extents.empty() ? Node() : std::move(extents[0]));
    }
    if (std::optional<Node> converted = cast()) {
        return std::move(*converted);
    }
    return postfix(primary());
}

/// `(a) - b` is a cast only if `a` is known to be a type.
std::optional<Node> Parser::cast() {
    if (peek() != "(" || !wordAt(1) || partners_[at_] + 1 >= tokens_.size()) {
        return std::nullopt;
    }
    const std::size_t start = at_;
    const std::size_t close = partners_[at_];
    const Token& after = tokens_[close + 1];
    const bool operandFollows = after.isWord() || after.isNumber() || isAnyOf(after.text, {"(", "!", "~", "{"});
    const Token& last = tokens_[close - 1];
    if ((!operandFollows && !isAnyOf(after.text, {"-", "+", "*", "&", "++", "--"})) ||
        (!last.isWord() && !isAnyOf(last.text, {"*", "&", ">"}))) {
        return std::nullopt;
    }
    std::optional<Node> target;
    const bool outer = inTemplate_;
    try {
        ++at_;
        Attributes ignored;
        target = type(ignored);
        pointersOf(*target);
    } catch (const Unreadable&) {
        target.reset();
        inTemplate_ = outer;
    }
    if (target && at_ == close) {
        const std::string& named = target->lastName().text;
        const auto global = declarations_.globalsByName.find(named);
        const bool known = target->pointers > 0 || target->reference || isTypeKeyword(last.text) ||
                           named.ends_with("_t") || named == "uint" ||
                           (global != declarations_.globalsByName.end() && global->second->node.kind == Syntax::Alias);
        if (known || (operandFollows && !declarations_.routinesByName.contains(named))) {
            ++at_;
            return joined(Syntax::Cast, "", std::move(*target), unary());
        }
    }
    at_ = start;
    return std::nullopt;
}

Node Parser::postfix(Node operand) {
    for (Deeper deeper(*this);; deeper.add()) {
        const bool named = operand.kind == Syntax::Name || operand.kind == Syntax::Scoped;
        if (accept("(")) {
            operand = joined(Syntax::Call, "", std::move(operand), list(")"));
        } else if (named && accept("{")) {
            operand = joined(Syntax::Call, "", std::move(operand), list("}"));
        } else if (accept("[")) {
            operand = joined(Syntax::Index, "", std::move(operand), expression());
            expect("]");
        } else if (peek() == "." || peek() == "->") {
            if (tokens_[at_++].text == "->") {
                operand = joined(Syntax::Prefix, "*", std::move(operand));
            }
            accept("template");
            const Node member = name(false).lastName();
            operand = joined(Syntax::Member, member.text, std::move(operand));
            append(operand.parts, member.parts);
        } else if (isAnyOf(peek(), {"++", "--", "..."})) {
            operand = joined(Syntax::Postfix, tokens_[at_++].text, std::move(operand));
        } else if (accept("<<<")) {
            Node shape = list(">");
            expect(">");
            expect(">");
            expect("(");
            operand = joined(Syntax::Launch, "", std::move(operand), std::move(shape), list(")"));
        } else {
            return operand;
        }
    }
}

Node Parser::primary() {
    if (at_ >= tokens_.size()) {
        throw Unreadable();
    }
    const Token& token = tokens_[at_];
    if (token.isNumber()) {
        ++at_;
        return {.kind = Syntax::Number, .text = token.text, .macro = token.macro};
    }
    if (token.isQuoted()) {
        while (at_ < tokens_.size() && tokens_[at_].isQuoted()) {
            ++at_;
        }
        return {Syntax::Text};
    }
    if (accept("(")) {
        Node inner = expression();
        expect(")");
        return inner;
    }
    if (accept("{")) {
        return list("}");
    }
    if (token.text == "[") {
        return lambda();
    }
    if (token.text.ends_with("_cast") && peek(1) == "<" &&
        isAnyOf(token.text, {"static_cast", "reinterpret_cast", "const_cast", "dynamic_cast"})) {
        at_ += 2;
        Attributes ignored;
        Node target = declarator(type(ignored));
        expect(">");
        expect("(");
        Node operand = expression();
        expect(")");
        return joined(Syntax::Cast, "", std::move(target.parts[0]), std::move(operand));
    }
    return name(false);
}

Node Parser::lambda() {
    skipToken();
    while (wordAt()) {
        ++at_;
    }
    Node taken{Syntax::List};
    if (accept("(")) {
        taken.parts = parameters(")");
    }
    while (peek() != "{") {
        if (peek().empty() || peek() == ";") {
            throw Unreadable();
        }
        skipToken();
    }
    const bool outer = std::exchange(inTemplate_, false);
    Node body = block();
    inTemplate_ = outer;
    return joined(Syntax::Lambda, "", std::move(taken), std::move(body));
}

/// The place of the `>` that would close a template's arguments, or 0.
std::size_t Parser::templateEnd() const {
    constexpr std::size_t longest = 400;
    int depth = 0;
    for (std::size_t i = at_; i < std::min(tokens_.size(), at_ + longest); ++i) {
        const std::string& text = tokens_[i].text;
        if (text == "<" && (i == at_ || tokens_[i - 1].isWord())) {
            ++depth;
        } else if (text == ">" && --depth == 0) {
            return i;
        } else if (text == "(" || text == "[") {
            i = partners_[i];
        } else if (isAnyOf(text, {";", "{", "}", ")", "]", "&&", "||", "?", "=", "<<<"})) {
            break;
        }
    }
    return 0;
}

Node Parser::name(bool inType) {
    Deeper deeper(*this);
    accept("::");
    Node whole;
    while (true) {
        accept("template");
        Node part{Syntax::Name, takeWord()};
        if (const std::size_t end = peek() == "<" ? templateEnd() : 0; end > 0) {
            const std::string& after = peek(end + 1 - at_);
            const bool shifts = after == ">" && !inTemplate_;
            const auto routine = declarations_.routinesByName.find(part.text);
            const bool isTemplate =
                routine != declarations_.routinesByName.end() && !routine->second->templateParameters.empty();
            if (!shifts && (inType || isTemplate || isAnyOf(after, {"(", "::", "<<<", "{", ")", ",", ";", ">"}))) {
                ++at_;
                const bool outer = std::exchange(inTemplate_, true);
                while (!accept(">")) {
                    part.parts.push_back(typeOrExpression());
                    accept(",");
                }
                inTemplate_ = outer;
            }
        }
        whole = whole.isMissing() ? std::move(part) : joined(Syntax::Scoped, "", std::move(whole), std::move(part));
        if (peek() != "::" || !wordAt(1)) {
            return whole;
        }
        deeper.add();
        ++at_;
    }
}

/// A lone name may be either, and stays a name.
Node Parser::typeOrExpression() {
    const std::size_t start = at_;
    const bool outer = inTemplate_;
    if (wordAt()) {
        try {
            Attributes ignored;
            Node found = type(ignored);
            pointersOf(found);
            if (isAnyOf(peek(), {",", ">", ")"})) {
                return found.pointers > 0 || found.constant ? std::move(found) : std::move(found.parts[0]);
            }
        } catch (const Unreadable&) {
            inTemplate_ = outer;
        }
    }
    at_ = start;
    return assignment();
}

/// Commas are optional, since the arguments of an unknown macro need not have them.
Node Parser::list(std::string_view closer) {
    const bool outer = std::exchange(inTemplate_, false);
    Node items{Syntax::List};
    while (!accept(closer)) {
        if (peek() == "." && wordAt(1) && peek(2) == "=") {
            items.parts.push_back({Syntax::Assignment, "", {{Syntax::Name, peek(1)}}});
            at_ += 3;
            items.parts.back().parts.push_back(assignment());
        } else {
            items.parts.push_back(assignment());
        }
        accept(",");
    }
    inTemplate_ = outer;
    return items;
}

} // namespace tutti::evidence
