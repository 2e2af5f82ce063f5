#include "space/lanai/expression_parser.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::lanai {
namespace {

using Kind = Expression::Kind;

void addOperand(Expression& parent, Expression operand) {
    parent.depth = std::max(parent.depth, operand.depth + 1);
    if (parent.depth > maxExpressionDepth) {
        throw Fault{fmt::format("an expression may be at most {} operations deep", maxExpressionDepth), parent.at};
    }
    parent.operands.push_back(std::move(operand));
}

template <typename... Operands>
Expression node(Kind kind, Position at, Operands... operands) {
    Expression expression{.kind = kind, .at = at};
    (addOperand(expression, std::move(operands)), ...);
    return expression;
}

int precedenceOf(Operator operation) {
    switch (operation) {
    case Operator::BitOr:
        return 1;
    case Operator::BitXor:
        return 2;
    case Operator::BitAnd:
        return 3;
    case Operator::ShiftLeft:
    case Operator::ShiftRight:
        return 4;
    case Operator::Add:
    case Operator::Subtract:
        return 5;
    default:
        return 6;
    }
}

std::optional<Operator> operatorBetween(Operator first, Operator last, std::string_view symbol) {
    for (int code = static_cast<int>(first); code <= static_cast<int>(last); ++code) {
        if (symbolOf(static_cast<Operator>(code)) == symbol) {
            return static_cast<Operator>(code);
        }
    }
    return std::nullopt;
}

} // namespace

/// Counts one level of the parser's recursion.
class ExpressionParser::Nested {
public:
    explicit Nested(ExpressionParser& parser) : nesting_(parser.nesting_) {
        if (++nesting_ > maxNesting) {
            throw Fault{fmt::format("expressions may nest at most {} deep", maxNesting), parser.tokens_.peek().at};
        }
    }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --nesting_; }

private:
    int& nesting_;
};

std::optional<Operator> ExpressionParser::binaryOperator(std::string_view symbol) {
    return operatorBetween(Operator::Add, Operator::BitXor, symbol);
}

Expression ExpressionParser::binary(Operator operation, Position at, Expression left, Expression right) {
    Expression expression = node(Kind::Binary, at, std::move(left), std::move(right));
    expression.operators = {operation};
    return expression;
}

void ExpressionParser::checkTarget(const Expression& target) {
    if (target.kind == Kind::Tuple) {
        std::ranges::for_each(target.operands, checkTarget);
    } else if (target.kind != Kind::Name || target.name.find('.') != std::string::npos) {
        throw Fault{"only a name can be assigned to", target.at};
    }
}

Expression ExpressionParser::expression() {
    const Nested nested(*this);
    Expression value = logical(Kind::Or);
    const Position at = tokens_.peek().at;
    if (!tokens_.accept("if")) {
        return value;
    }
    Expression test = logical(Kind::Or);
    tokens_.expect("else");
    return node(Kind::Conditional, at, std::move(test), std::move(value), expression());
}

Expression ExpressionParser::expressionList() {
    const Position at = tokens_.peek().at;
    Expression first = expression();
    if (!tokens_.at(",")) {
        return first;
    }
    Expression tuple = node(Kind::Tuple, at, std::move(first));
    while (tokens_.accept(",") && !tokens_.at(Token::Kind::Newline) && !tokens_.at("=")) {
        addOperand(tuple, expression());
    }
    return tuple;
}

Expression ExpressionParser::logical(Kind kind) {
    const char* word = kind == Kind::Or ? "or" : "and";
    const auto operand = [&] { return kind == Kind::Or ? logical(Kind::And) : negation(); };
    Expression first = operand();
    if (!tokens_.at(word)) {
        return first;
    }
    Expression chain = node(kind, tokens_.peek().at, std::move(first));
    while (tokens_.accept(word)) {
        addOperand(chain, operand());
    }
    return chain;
}

Expression ExpressionParser::negation() {
    const Position at = tokens_.peek().at;
    if (!tokens_.accept("not")) {
        return comparison();
    }
    const Nested nested(*this);
    return node(Kind::Not, at, negation());
}

std::optional<Operator> ExpressionParser::acceptComparison() {
    if (tokens_.at("not") && tokens_.at("in", 1)) {
        tokens_.take();
        tokens_.take();
        return Operator::NotIn;
    }
    const auto operation = operatorBetween(Operator::Equal, Operator::In, tokens_.peek().text);
    if (operation) {
        tokens_.take();
    }
    return operation;
}

Expression ExpressionParser::comparison() {
    Expression first = arithmetic(1);
    const Position at = tokens_.peek().at;
    auto operation = acceptComparison();
    if (!operation) {
        return first;
    }
    Expression chain = node(Kind::Compare, at, std::move(first));
    for (; operation; operation = acceptComparison()) {
        chain.operators.push_back(*operation);
        addOperand(chain, arithmetic(1));
    }
    return chain;
}

Expression ExpressionParser::arithmetic(int lowestPrecedence) {
    Expression left = unary();
    while (true) {
        const auto operation = binaryOperator(tokens_.peek().text);
        if (!operation || precedenceOf(*operation) < lowestPrecedence) {
            return left;
        }
        const Position at = tokens_.take().at;
        left = binary(*operation, at, std::move(left), arithmetic(precedenceOf(*operation) + 1));
    }
}

Expression ExpressionParser::unary() {
    const Position at = tokens_.peek().at;
    for (const Operator operation : {Operator::Subtract, Operator::Add, Operator::Invert}) {
        if (tokens_.accept(symbolOf(operation))) {
            const Nested nested(*this);
            Expression expression = node(Kind::Unary, at, unary());
            expression.operators = {operation};
            return expression;
        }
    }
    Expression base = postfix();
    if (!tokens_.at("**")) {
        return base;
    }
    const Nested nested(*this);
    const Position power = tokens_.take().at;
    return binary(Operator::Power, power, std::move(base), unary());
}

Expression ExpressionParser::postfix() {
    const auto refuseSlice = [this] {
        if (tokens_.at(":")) {
            throw Fault{"slices are not part of LANAI", tokens_.peek().at};
        }
    };
    Expression value = atom();
    while (tokens_.at("[")) {
        const Position at = tokens_.take().at;
        refuseSlice();
        value = node(Kind::Subscript, at, std::move(value), expression());
        refuseSlice();
        tokens_.expect("]");
    }
    return value;
}

Expression ExpressionParser::atom() {
    if (tokens_.at(Token::Kind::Literal)) {
        const Token& token = tokens_.take();
        return {.at = token.at, .literal = token.literal};
    }
    if (tokens_.at(Token::Kind::Name)) {
        return nameOrCall();
    }
    if (tokens_.at("(")) {
        return bracketed(Kind::Tuple, ")");
    }
    if (tokens_.at("[")) {
        return bracketed(Kind::List, "]");
    }
    if (tokens_.at("*") || tokens_.at("**")) {
        throw Fault{"expected a value; unpacking with '*' is not part of LANAI", tokens_.peek().at};
    }
    tokens_.unexpected("a value");
}

Expression ExpressionParser::nameOrCall() {
    Expression result{.kind = Kind::Name, .at = tokens_.peek().at, .name = tokens_.peek().text};
    tokens_.take();
    if (tokens_.accept(".")) {
        result.name += "." + tokens_.expect(Token::Kind::Name, "a name").text;
    }
    if (!tokens_.accept("(")) {
        return result;
    }
    result.kind = Kind::Call;
    while (!tokens_.at(")")) {
        std::string keyword;
        if (tokens_.at(Token::Kind::Name) && tokens_.at("=", 1)) {
            keyword = tokens_.take().text;
            tokens_.take();
        }
        Expression argument = expression();
        if (tokens_.at("for")) {
            argument = comprehension(std::move(argument));
        }
        argument.keyword = keyword;
        addOperand(result, std::move(argument));
        if (!tokens_.accept(",")) {
            break;
        }
    }
    tokens_.expect(")");
    return result;
}

Expression ExpressionParser::bracketed(Kind kind, std::string_view closer) {
    Expression result = node(kind, tokens_.take().at);
    while (!tokens_.at(closer)) {
        Expression item = expression();
        if (result.operands.empty() && tokens_.at("for")) {
            if (kind == Kind::Tuple) {
                throw Fault{"a generator is allowed only as a function's argument; write [ ] for a list", result.at};
            }
            result = comprehension(std::move(item));
            break;
        }
        if (result.operands.empty() && kind == Kind::Tuple && !tokens_.at(",")) {
            result = std::move(item);
            break;
        }
        addOperand(result, std::move(item));
        if (!tokens_.accept(",")) {
            break;
        }
    }
    tokens_.expect(closer);
    return result;
}

Expression ExpressionParser::comprehension(Expression element) {
    const Nested nested(*this);
    const Position at = element.at;
    Expression result = node(Kind::Comprehension, at, std::move(element));
    while (tokens_.at("for") || tokens_.at("if")) {
        ++result.depth; // Each clause is evaluated inside the one before it.
        const Token& word = tokens_.take();
        if (word.text == "if") {
            addOperand(result, logical(Kind::Or));
            continue;
        }
        Expression target = atom();
        if (tokens_.at(",")) {
            target = node(Kind::Tuple, word.at, std::move(target));
            while (tokens_.accept(",")) {
                addOperand(target, atom());
            }
        }
        checkTarget(target);
        tokens_.expect("in");
        addOperand(result, node(Kind::For, word.at, std::move(target), logical(Kind::Or)));
    }
    return result;
}

} // namespace tutti::lanai
