// Splits LANAI text into tokens, with Python's rules for lines and indentation.
#pragma once

#include "space/lanai/object.h"

#include <string_view>

namespace tutti::lanai {

struct Token {
    /// Keywords are Symbols.
    enum class Kind { Name, Symbol, Literal, Newline, Indent, Dedent, End };

    Kind kind = Kind::End;
    Position at;
    std::string text;
    Object literal;
};

/// The tokens of a text, and a parser's place in them.
class TokenStream {
public:
    explicit TokenStream(std::string_view text);

    const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
    const Token& take();
    bool at(Token::Kind kind) const { return peek().kind == kind; }
    bool at(std::string_view symbol, std::size_t ahead = 0) const;
    bool accept(Token::Kind kind);
    bool accept(std::string_view symbol);
    void expect(std::string_view symbol);
    const Token& expect(Token::Kind kind, std::string_view description);

    /// Raises a fault at the next token. If that begins Python which LANAI lacks, the fault names it.
    [[noreturn]] void unexpected(std::string_view wanted) const;

private:
    std::vector<Token> tokens_;
    std::size_t next_ = 0;
};

} // namespace tutti::lanai
