// The part of the parser that reads the bodies of functions.
#include "core/lists.h"
#include "tune/init/syntax/parser.h"

namespace tutti::evidence {

const Node& Parser::bodyOf(const Routine& routine) {
    if (!routine.body) {
        at_ = routine.bodyStart;
        stepsLeft_ = 1000 + 50 * (routine.end - routine.bodyStart);
        routine.body = statement();
    }
    return *routine.body;
}

Node Parser::statement() {
    const std::size_t start = at_;
    try {
        inTemplate_ = false;
        return knownStatement();
    } catch (const Unreadable&) {
        at_ = start;
        skipStatement();
    }
    Node unread{Syntax::Unread};
    for (std::size_t i = start; i < at_; ++i) {
        if (tokens_[i].isWord()) {
            unread.parts.push_back({Syntax::Name, tokens_[i].text});
        }
    }
    return unread;
}

Node Parser::block() {
    const std::size_t end = peek() == "{" ? partners_[at_] : at_;
    expect("{");
    Node statements{Syntax::Block};
    while (at_ < end) {
        statements.parts.push_back(statement());
    }
    at_ = std::min(end + 1, tokens_.size());
    return statements;
}

Node Parser::condition() {
    expect("(");
    Node test = expression();
    expect(")");
    return test;
}

Node Parser::ifStatement() {
    accept("constexpr");
    Node result{Syntax::If};
    result.parts.push_back(condition());
    result.parts.push_back(statement());
    result.parts.push_back(accept("else") ? statement() : Node());
    return result;
}

Node Parser::forStatement() {
    expect("(");
    Node loop{Syntax::Loop};
    std::optional<Node> declared = variables();
    if (declared && accept(":")) {
        loop.kind = Syntax::RangeLoop;
        loop.parts.push_back(std::move(declared->parts[0]));
        loop.parts.push_back(expression());
    } else {
        if (!declared) {
            declared = peek() == ";" ? Node() : expression();
        }
        loop.parts.push_back(std::move(*declared));
        expect(";");
        loop.parts.push_back(peek() == ";" ? Node() : expression());
        expect(";");
        loop.parts.push_back(peek() == ")" ? Node() : expression());
    }
    expect(")");
    loop.parts.push_back(statement());
    return loop;
}

Node Parser::assembly() {
    while (wordAt()) {
        ++at_;
    }
    Node result{Syntax::Assembly};
    for (expect("("); !accept(")");) {
        if (peek().empty()) {
            throw Unreadable();
        }
        if (peek() == "(") {
            const bool isOutput = tokens_[at_ - 1].text.starts_with("\"=");
            Node operand = condition();
            result.parts.push_back(isOutput ? Node{Syntax::Assignment, "", {std::move(operand), {}}} : operand);
        } else {
            result.text += tokens_[at_++].text;
        }
    }
    return result;
}

Node Parser::knownStatement() {
    const Deeper deeper(*this);
    for (Attributes ignored; (peek() == "_Pragma" || peek() == "__attribute__") && attribute(ignored);) {
    }
    if (peek() == "{" || accept("try")) {
        return block();
    }
    if (accept(";")) {
        return {};
    }
    if (accept("if")) {
        return ifStatement();
    }
    if (accept("for")) {
        return forStatement();
    }
    if (accept("while")) {
        Node loop{Syntax::Loop, "", {{}, condition(), {}}};
        loop.parts.push_back(statement());
        return loop;
    }
    if (accept("do")) {
        Node body = statement();
        expect("while");
        Node loop{Syntax::Loop, "do", {{}, condition(), {}}};
        loop.parts.push_back(std::move(body));
        accept(";");
        return loop;
    }
    if (accept("switch")) {
        Node result{Syntax::Switch, "", {condition()}};
        result.parts.push_back(block());
        return result;
    }
    if (peek() == "case" || peek() == "default") {
        Node label{Syntax::Case, "", {takeWord() == "case" ? binary(1) : Node()}};
        expect(":");
        return label;
    }
    if (peek() == "enum" && definesType()) {
        Node constants{Syntax::Group};
        while (at_ < tokens_.size() && peek() != "{") {
            ++at_;
        }
        constants.parts = enumerators();
        expect(";");
        return constants;
    }
    if (peek() == "typedef" || peek() == "using") {
        return alias();
    }
    if (isAnyOf(peek(), {"catch", "delete", "namespace", "goto"})) {
        skipStatement();
        return {};
    }
    if (wordAt() && peek(1) == ":") {
        at_ += 2;
        return {};
    }
    Node result;
    if (accept("return")) {
        result = {Syntax::Return, "", {peek() == ";" ? Node() : expression()}};
    } else if (accept("throw")) {
        skipStatement();
        return {Syntax::Call, "", {{Syntax::Name, "abort"}, {Syntax::List}}};
    } else if (peek() == "break" || peek() == "continue") {
        result = {Syntax::Jump, takeWord()};
    } else if (isAnyOf(peek(), {"asm", "__asm__", "__asm"})) {
        result = assembly();
    } else if (std::optional<Node> declared = variables()) {
        result = std::move(*declared);
    } else {
        result = expression();
    }
    expect(";");
    return result;
}

} // namespace tutti::evidence
