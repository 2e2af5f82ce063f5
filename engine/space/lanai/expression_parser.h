// Parses Python expressions.
#pragma once

#include "space/lanai/lexer.h"
#include "space/lanai/syntax.h"

namespace tutti::lanai {

class ExpressionParser {
public:
    explicit ExpressionParser(TokenStream& tokens) : tokens_(tokens) {}

    Expression expression();
    /// An expression, or a tuple of them without brackets.
    Expression expressionList();

    /// The arithmetic operator written as `symbol`.
    static std::optional<Operator> binaryOperator(std::string_view symbol);
    static Expression binary(Operator operation, Position at, Expression left, Expression right);
    /// Raises a fault unless the expression is a name or a tuple of names.
    static void checkTarget(const Expression& target);

private:
    class Nested;

    Expression logical(Expression::Kind kind);
    Expression negation();
    Expression comparison();
    std::optional<Operator> acceptComparison();
    Expression arithmetic(int lowestPrecedence);
    Expression unary();
    Expression postfix();
    Expression atom();
    Expression nameOrCall();
    Expression bracketed(Expression::Kind kind, std::string_view closer);
    Expression comprehension(Expression element);

    TokenStream& tokens_;
    int nesting_ = 0;
};

} // namespace tutti::lanai
