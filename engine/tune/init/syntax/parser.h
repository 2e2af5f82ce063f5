// A forgiving parser of C and C++. It passes over a statement or a declaration that it does not understand.
#pragma once

#include "tune/init/syntax/tree.h"

namespace tutti::evidence {

class Parser {
public:
    /// Both must outlive it.
    Parser(const std::vector<Token>& tokens, Declarations& declarations);

    /// Adds all that the tokens declare. The bodies of functions wait until they are asked for.
    void readDeclarations();
    const Node& bodyOf(const Routine& routine);
    /// All the tokens as one expression.
    std::optional<Node> wholeExpression();

private:
    struct Unreadable {};
    class Deeper;

    const std::string& peek(std::size_t ahead = 0) const;
    bool wordAt(std::size_t ahead = 0) const;
    bool joinedAt(std::size_t ahead, std::string_view text) const;
    bool accept(std::string_view text);
    void expect(std::string_view text);
    std::string takeWord();
    void skipToken();
    void skipStatement();

    Node expression();
    Node assignment();
    Node binary(int lowest);
    std::string binaryOperator() const;
    Node unary();
    std::optional<Node> cast();
    Node postfix(Node operand);
    Node primary();
    Node lambda();
    Node name(bool inType);
    std::size_t templateEnd() const;
    Node typeOrExpression();
    Node list(std::string_view closer);

    bool attribute(Attributes& attributes);
    bool qualifier(Node& type);
    Node type(Attributes& attributes);
    void pointersOf(Node& type);
    Node declarator(Node type);
    std::vector<Node> parameters(std::string_view closer);
    std::optional<Node> variables();
    Node alias();

    Node statement();
    Node knownStatement();
    Node block();
    Node condition();
    Node ifStatement();
    Node forStatement();
    Node assembly();

    void declarationsUntil(std::size_t end, const std::string& scope, Record* owner);
    void declaration(Declared declared, Record* owner);
    void namespaceBody(const std::string& scope);
    bool definesType() const;
    void record(Declared declared, Record* owner, bool aliased);
    std::vector<Node> enumerators();
    void enumeration(Declared declared, bool aliased);
    bool routine(Declared declared, const Record* owner);
    void add(Declared declared, const Node& group, Record* owner);

    const std::vector<Token>& tokens_;
    Declarations& declarations_;
    std::vector<std::size_t> partners_; ///< For each opening bracket, the place of its closer.
    std::size_t at_ = 0;
    std::size_t stepsLeft_ = 0; ///< Trying one reading after another must not take for ever.
    int depth_ = 0;
    bool inTemplate_ = false; ///< Whether `>` ends the expression.
};

/// Counts a level of nesting for as long as it lives, and gives up on a statement that is too deep.
class Parser::Deeper {
public:
    explicit Deeper(Parser& parser) : parser_(parser), before_(parser.depth_) { add(); }
    Deeper(const Deeper&) = delete;
    Deeper& operator=(const Deeper&) = delete;
    ~Deeper() { parser_.depth_ = before_; }

    void add();

private:
    Parser& parser_;
    int before_;
};

/// The value of arithmetic on literals. In an #if, any name is 0.
std::optional<std::int64_t> constantOf(const std::vector<Token>& tokens, bool namesAreZero);
/// Such as `unsigned` or `float`.
bool isTypeKeyword(std::string_view word);

} // namespace tutti::evidence
