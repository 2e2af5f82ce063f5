#include "space/lanai/lexer.h"

#include "core/text_start.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fmt/format.h>
#include <map>

namespace tutti::lanai {
namespace {

constexpr std::string_view keywords[] = {
    "and",      "as",     "assert",  "async", "await", "break",  "class", "continue", "def",  "del",  "elif",
    "else",     "except", "finally", "for",   "from",  "global", "if",    "import",   "in",   "is",   "lambda",
    "nonlocal", "not",    "or",      "pass",  "raise", "return", "try",   "while",    "with", "yield"};

// Longer symbols come before those that they begin with.
constexpr std::string_view symbols[] = {"**=", "//=", "<<=", ">>=", "**", "//", "<<", ">>", "<=", ">=", "==", "!=",
                                        "+=",  "-=",  "*=",  "/=",  "%=", "&=", "|=", "^=", "->", ":=", "&&", "||",
                                        "+",   "-",   "*",   "/",   "%",  "&",  "|",  "^",  "~",  "<",  ">",  "=",
                                        "(",   ")",   "[",   "]",   "{",  "}",  ",",  ":",  ";",  ".",  "@",  "!"};

bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool isNameLetter(char letter) {
    return isDigit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

bool continuesCharacter(char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0) == 0x80;
}

Object parseNumber(std::string text, Position at) {
    const std::string written = text;
    std::erase(text, '_');
    const std::size_t prefix = text.size() > 2 && text[0] == '0' ? std::string_view("xXoObB").find(text[1]) : text.npos;
    const char* first = text.data() + (prefix == text.npos ? 0 : 2);
    const char* last = text.data() + text.size();
    std::from_chars_result parsed{};
    Object number;
    if (prefix == text.npos && text.find_first_of(".eE") != text.npos) {
        double value = 0;
        parsed = std::from_chars(first, last, value);
        number = Object::real(value);
    } else {
        std::int64_t value = 0;
        parsed = std::from_chars(first, last, value, prefix == text.npos ? 10 : std::array{16, 8, 2}[prefix / 2]);
        number = Object::integer(value);
        if (prefix == text.npos && text[0] == '0' && value != 0) {
            throw Fault{fmt::format("'{}' has a leading zero; write 0o for an octal number", written), at};
        }
    }
    if (parsed.ec == std::errc::result_out_of_range) {
        throw Fault{fmt::format("overflow: {} does not fit in 64 bits", written), at};
    }
    if (parsed.ec != std::errc() || parsed.ptr != last) {
        throw Fault{fmt::format("'{}' is not a number", written), at};
    }
    return number;
}

class Lexer {
public:
    explicit Lexer(std::string_view text) : rest_(text.substr(sizeOfByteOrderMark(text))) {}

    std::vector<Token> run() {
        while (!rest_.empty()) {
            readLine();
        }
        setIndentation(0);
        add(Token::Kind::End, at_);
        return std::move(tokens_);
    }

private:
    char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
    bool atLineEnd() const { return rest_.empty() || peek() == '\n' || peek() == '\r'; }

    /// Moves on by one byte, or over one line ending of any style, which it returns as '\n'.
    char advance() {
        const char letter = peek();
        if (!atLineEnd()) {
            rest_.remove_prefix(1);
            at_.column += continuesCharacter(letter) ? 0 : 1;
            return letter;
        }
        if (!rest_.empty()) {
            rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
            at_ = {at_.line + 1, 1};
        }
        return '\n';
    }

    void add(Token::Kind kind, Position at, std::string text = {}, Object literal = {}) {
        tokens_.push_back({kind, at, std::move(text), std::move(literal)});
    }

    /// Skips blanks and a comment, and returns the width of the blanks.
    int skipBlanks() {
        int width = 0;
        while (peek() == ' ' || peek() == '\t' || peek() == '\f') {
            width = advance() == '\t' ? width / 8 * 8 + 8 : width + 1;
        }
        if (peek() == '#') {
            while (!atLineEnd()) {
                advance();
            }
        }
        return width;
    }

    void setIndentation(int width) {
        if (width > indents_.back()) {
            indents_.push_back(width);
            add(Token::Kind::Indent, at_);
        }
        for (; width < indents_.back(); indents_.pop_back()) {
            add(Token::Kind::Dedent, at_);
        }
        if (width != indents_.back()) {
            throw Fault{"this line's indentation matches no enclosing block", at_};
        }
        if (indents_.size() > maxNesting) {
            throw Fault{fmt::format("blocks may nest at most {} deep", maxNesting), at_};
        }
    }

    /// One logical line, which brackets and backslashes continue.
    void readLine() {
        const int width = skipBlanks();
        if (!atLineEnd()) {
            setIndentation(width);
            for (; !atLineEnd() || (!brackets_.empty() && !rest_.empty()); skipBlanks()) {
                readToken();
            }
            if (!brackets_.empty()) {
                throw Fault{fmt::format("this '{}' is never closed", brackets_.back().text), brackets_.back().at};
            }
            add(Token::Kind::Newline, at_);
        }
        advance();
    }

    void readToken() {
        if (atLineEnd()) {
            advance();
        } else if (peek() == '\\' && (peek(1) == '\n' || peek(1) == '\r')) {
            advance();
            advance();
        } else if (isDigit(peek()) || (peek() == '.' && isDigit(peek(1)))) {
            readNumber();
        } else if (isNameLetter(peek())) {
            readName();
        } else if (peek() == '"' || peek() == '\'') {
            readString();
        } else {
            readSymbol();
        }
    }

    void readNumber() {
        const Position start = at_;
        const bool hexadecimal = peek(1) == 'x' || peek(1) == 'X';
        std::string text(1, advance());
        const auto signsExponent = [&] {
            return !hexadecimal && (peek() == '+' || peek() == '-') && (text.back() == 'e' || text.back() == 'E');
        };
        while (isNameLetter(peek()) || peek() == '.' || signsExponent()) {
            text += advance();
        }
        add(Token::Kind::Literal, start, text, parseNumber(text, start));
    }

    void readName() {
        const Position start = at_;
        std::string text;
        while (isNameLetter(peek())) {
            text += advance();
        }
        if (std::ranges::find(keywords, text) != std::end(keywords)) {
            add(Token::Kind::Symbol, start, text);
        } else if (peek() == '"' || peek() == '\'') {
            throw Fault{fmt::format("{}-strings are not part of LANAI", text), start};
        } else if (text == "True" || text == "False" || text == "None") {
            add(Token::Kind::Literal, start, text, text == "None" ? Object::none() : Object::boolean(text == "True"));
        } else {
            add(Token::Kind::Name, start, text);
        }
    }

    void readString() {
        const Position start = at_;
        const std::string quote(rest_.starts_with(std::string(3, peek())) ? 3 : 1, peek());
        const auto skipQuote = [&] { std::ranges::for_each(quote, [this](char) { advance(); }); };
        std::string text;
        for (skipQuote(); !rest_.starts_with(quote);) {
            if (rest_.empty() || (atLineEnd() && quote.size() == 1)) {
                throw Fault{"this string is never closed", start};
            }
            const char letter = advance();
            text += letter == '\\' ? escaped(advance()) : std::string(1, letter);
        }
        skipQuote();
        add(Token::Kind::Literal, start, quote + text + quote, Object::string(text));
    }

    static std::string escaped(char letter) {
        const std::size_t known = std::string_view("nt\\'\"").find(letter);
        if (known != std::string_view::npos) {
            return {"\n\t\\'\""[known]};
        }
        return letter == '\n' ? std::string() : std::string{'\\', letter};
    }

    void readSymbol() {
        const Position start = at_;
        const auto* symbol = std::ranges::find_if(symbols, [this](auto text) { return rest_.starts_with(text); });
        if (symbol == std::end(symbols)) {
            const bool printable = peek() > ' ' && peek() < 127;
            throw Fault{printable
                            ? fmt::format("unexpected character '{}'", peek())
                            : "unexpected character; the file must be UTF-8, and ASCII outside comments and strings",
                        start};
        }
        std::ranges::for_each(*symbol, [this](char) { advance(); });
        add(Token::Kind::Symbol, start, std::string(*symbol));
        if (symbol->find_first_of("([{") == 0) {
            brackets_.push_back(tokens_.back());
        } else if (symbol->find_first_of(")]}") == 0 && !brackets_.empty()) {
            brackets_.pop_back();
        }
    }

    std::string_view rest_;
    Position at_{1, 1};
    std::vector<int> indents_{0};
    std::vector<Token> brackets_;
    std::vector<Token> tokens_;
};

/// What to say of a symbol that only unsupported syntax uses.
std::optional<std::string> refusal(const std::string& symbol) {
    static const std::map<std::string, std::string> refusals = {
        {"{", "dictionaries and sets are not part of LANAI; use a tuple"},
        {"&&", "'&&' is not part of LANAI; write 'and'"},
        {"||", "'||' is not part of LANAI; write 'or'"},
        {"!", "'!' is not part of LANAI; write 'not'"},
        {"is", "'is' is not part of LANAI; write '=='"},
        {"for", "'for' loops are not part of LANAI; use a comprehension such as [x for x in range(4)]"},
        {"yield", "'yield' is not part of LANAI; return a range or a list"},
        {"->", "type annotations are not part of LANAI"},
        {".", "attributes and methods are not part of LANAI, apart from math's"}};
    if (const auto found = refusals.find(symbol); found != refusals.end()) {
        return found->second;
    }
    for (const char* keyword : {"assert", "async", "await", "break", "class", "continue", "del", "except", "finally",
                                "global", "lambda", "nonlocal", "raise", "try", "while", "with", ":="}) {
        if (symbol == keyword) {
            return fmt::format("'{}' is not part of LANAI", symbol);
        }
    }
    return std::nullopt;
}

std::string describe(const Token& token) {
    switch (token.kind) {
    case Token::Kind::Newline:
        return "the end of the line";
    case Token::Kind::Indent:
        return "an indented line";
    case Token::Kind::Dedent:
        return "the end of the block";
    case Token::Kind::End:
        return "the end of the text";
    default:
        return "'" + token.text + "'";
    }
}

} // namespace

TokenStream::TokenStream(std::string_view text) : tokens_(Lexer(text).run()) {}

const Token& TokenStream::take() {
    const Token& token = peek();
    ++next_;
    return token;
}

bool TokenStream::at(std::string_view symbol, std::size_t ahead) const {
    return peek(ahead).kind == Token::Kind::Symbol && peek(ahead).text == symbol;
}

bool TokenStream::accept(Token::Kind kind) {
    const bool found = at(kind);
    next_ += found ? 1 : 0;
    return found;
}

bool TokenStream::accept(std::string_view symbol) {
    return at(symbol) && accept(Token::Kind::Symbol);
}

void TokenStream::expect(std::string_view symbol) {
    if (!accept(symbol)) {
        unexpected(fmt::format("'{}'", symbol));
    }
}

const Token& TokenStream::expect(Token::Kind kind, std::string_view description) {
    if (!at(kind)) {
        unexpected(description);
    }
    return take();
}

void TokenStream::unexpected(std::string_view wanted) const {
    const auto refused = at(Token::Kind::Symbol) ? refusal(peek().text) : std::nullopt;
    throw Fault{refused.value_or(fmt::format("expected {}, not {}", wanted, describe(peek()))), peek().at};
}

} // namespace tutti::lanai
