#include "space/lanai/parser.h"

#include "core/text.h"
#include "space/lanai/expression_parser.h"

#include <fmt/format.h>

namespace tutti::lanai {
namespace {

using TokenKind = Token::Kind;

class Parser {
public:
    explicit Parser(std::string_view text) : tokens_(text) {}

    Module run() {
        while (!tokens_.at(TokenKind::End)) {
            if (tokens_.at("@") || tokens_.at("def")) {
                module_.definitions.push_back(function());
            } else {
                line([this] { topLevelStatement(); });
            }
            if (module_.definitions.size() > maxDefinitions) {
                throw Fault{fmt::format("a file may hold at most {}", counted(maxDefinitions, "definition")),
                            module_.definitions.back().at};
            }
        }
        return std::move(module_);
    }

private:
    /// Statements separated by semicolons, up to the end of the line.
    template <typename ParseStatement>
    void line(ParseStatement parseStatement) {
        do {
            if (!acceptNoOperation()) {
                parseStatement();
            }
        } while (tokens_.accept(";") && !tokens_.at(TokenKind::Newline));
        tokens_.expect(TokenKind::Newline, "the end of the line");
    }

    /// `pass`, a docstring or an import.
    bool acceptNoOperation() {
        if (tokens_.at("import") || tokens_.at("from")) {
            importMath();
            return true;
        }
        const bool docstring = tokens_.peek().literal.type() == Object::Type::String;
        return tokens_.accept("pass") || (docstring && tokens_.accept(TokenKind::Literal));
    }

    std::string nameAfterAs(const std::string& name) {
        return tokens_.accept("as") ? tokens_.expect(TokenKind::Name, "a name").text : name;
    }

    void importMath() {
        const bool from = tokens_.take().text == "from";
        const Token& source = tokens_.expect(TokenKind::Name, "a module's name");
        if (source.text != "math") {
            throw Fault{fmt::format("cannot import '{}': LANAI has only math", source.text), source.at};
        }
        if (!from) {
            module_.imports[nameAfterAs("math")] = "math";
            return;
        }
        tokens_.expect("import");
        if (tokens_.accept("*")) {
            module_.imports["*"] = "math";
            return;
        }
        do {
            const std::string name = tokens_.expect(TokenKind::Name, "a name").text;
            module_.imports[nameAfterAs(name)] = "math." + name;
        } while (tokens_.accept(","));
    }

    void refuseAnnotation() const {
        if (tokens_.at(":")) {
            throw Fault{"type annotations are not part of LANAI", tokens_.peek().at};
        }
    }

    void topLevelStatement() {
        if (tokens_.at("if")) {
            throw Fault{"'if' statements belong inside a function; here, write x = a if test else b",
                        tokens_.peek().at};
        }
        const Token& name = tokens_.expect(TokenKind::Name, "an assignment or a function");
        refuseAnnotation();
        if (tokens_.at("(")) {
            throw Fault{fmt::format("a call of '{}' on its own is not part of LANAI", name.text), name.at};
        }
        tokens_.expect("=");
        module_.definitions.push_back(Definition::assignment(name.text, name.at, expressions_.expressionList()));
    }

    Definition::Kind decorator() {
        if (!tokens_.accept("@")) {
            return Definition::Kind::Helper;
        }
        const Token& name = tokens_.expect(TokenKind::Name, "'iterator' or 'condition'");
        if (name.text != "iterator" && name.text != "condition") {
            throw Fault{fmt::format("unknown decorator '@{}'; LANAI has @iterator and @condition", name.text), name.at};
        }
        tokens_.expect(TokenKind::Newline, "the end of the line");
        return name.text == "iterator" ? Definition::Kind::Iterator : Definition::Kind::Condition;
    }

    Definition function() {
        Definition definition{.kind = decorator()};
        tokens_.expect("def");
        definition.at = tokens_.peek().at;
        definition.name = tokens_.expect(TokenKind::Name, "the function's name").text;
        tokens_.expect("(");
        while (!tokens_.at(")")) {
            const Token& name = tokens_.expect(TokenKind::Name, "an argument's name");
            refuseAnnotation();
            definition.arguments.push_back({name.text, name.at});
            if (tokens_.accept("=")) {
                definition.arguments.back().fallback = expressions_.expression();
            }
            if (!tokens_.accept(",")) {
                break;
            }
        }
        tokens_.expect(")");
        definition.body = block();
        return definition;
    }

    Block block() {
        tokens_.expect(":");
        Block statements;
        const auto addSimple = [&] { statements.push_back(simpleStatement()); };
        if (!tokens_.accept(TokenKind::Newline)) {
            line(addSimple);
            return statements;
        }
        tokens_.expect(TokenKind::Indent, "an indented block");
        while (!tokens_.accept(TokenKind::Dedent)) {
            if (tokens_.accept("if")) {
                statements.push_back(ifStatement());
            } else if (tokens_.at("def") || tokens_.at("@")) {
                throw Fault{"a 'def' inside a function is not part of LANAI", tokens_.peek().at};
            } else {
                line(addSimple);
            }
        }
        return statements;
    }

    Statement ifStatement() {
        Statement statement{.kind = Statement::Kind::If};
        do {
            statement.expressions.push_back(expressions_.expression());
            statement.branches.push_back(block());
        } while (tokens_.accept("elif"));
        if (tokens_.accept("else")) {
            statement.branches.push_back(block());
        }
        return statement;
    }

    Statement simpleStatement() {
        const Position at = tokens_.peek().at;
        Statement statement;
        if (tokens_.accept("return")) {
            statement.expressions.push_back(tokens_.at(TokenKind::Newline)
                                                ? Expression{.at = at, .literal = Object::none()}
                                                : expressions_.expressionList());
            return statement;
        }
        const Expression target = expressions_.expressionList();
        if (target.kind == Expression::Kind::Call) {
            throw Fault{fmt::format("a call of '{}' on its own is not part of LANAI", target.name), at};
        }
        refuseAnnotation();
        statement.kind = Statement::Kind::Assign;
        statement.expressions = {target, assignedValue(target)};
        ExpressionParser::checkTarget(target);
        return statement;
    }

    /// What follows a target: `= value`, or `+= value` and its kind.
    Expression assignedValue(const Expression& target) {
        const Token& sign = tokens_.peek();
        const auto operation = sign.text.ends_with('=')
                                   ? ExpressionParser::binaryOperator(sign.text.substr(0, sign.text.size() - 1))
                                   : std::nullopt;
        if (!operation) {
            tokens_.expect("=");
            return expressions_.expressionList();
        }
        tokens_.take();
        return ExpressionParser::binary(*operation, sign.at, target, expressions_.expressionList());
    }

    TokenStream tokens_;
    ExpressionParser expressions_{tokens_};
    Module module_;
};

} // namespace

Module parseModule(std::string_view text) {
    return Parser(text).run();
}

Expression parseExpression(std::string_view text) {
    TokenStream tokens(trimmed(text));
    Expression expression = ExpressionParser(tokens).expression();
    tokens.expect(TokenKind::Newline, "the end of the expression");
    tokens.expect(TokenKind::End, "the end of the expression");
    return expression;
}

} // namespace tutti::lanai
