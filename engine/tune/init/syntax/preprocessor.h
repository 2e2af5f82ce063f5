// The C preprocessor. It reads the user's headers and not the system's, and it remembers which macro a number came
// from.
#pragma once

#include "core/files.h"
#include "device/kernel_spec.h"
#include "tune/init/syntax/lexer.h"

#include <map>
#include <set>

namespace tutti::evidence {

struct Macro {
    std::optional<std::vector<std::string>> parameters;
    bool variadic = false;
    std::vector<Token> body;
    std::string definition;             ///< What follows #define.
    std::optional<std::int64_t> number; ///< If the body is arithmetic on literals alone.
    int file = -1;                      ///< Negative if the compiler or its command line defines it.
    bool guarded = false;               ///< The source asks whether it is defined, as in #ifndef TILE.
};

/// A name whose value an #if or a #pragma uses.
struct Mention {
    std::string name;
    int file = 0;
    int line = 0;
    bool inPragma = false;
};

struct ReadFile {
    Path path;
    std::set<int> included;
    std::set<std::string> macrosUsed;
};

/// An #include of a file that is not in the folders that were given.
struct AbsentHeader {
    std::string name;
    bool quoted = false;
    int file = 0;
    std::size_t position = 0; ///< Among the tokens.
};

class Preprocessor {
public:
    /// Each of the `defines` is NAME or NAME=VALUE.
    Preprocessor(Language language, std::vector<Path> includeFolders, const std::vector<std::string>& defines);

    /// Adds a file's tokens. Throws if it cannot be read, or is past the limits.
    void read(const Path& file);

    std::vector<Token> tokens;
    std::vector<ReadFile> files;
    std::map<std::string, Macro> macros;
    std::vector<Mention> mentions;
    std::vector<AbsentHeader> absentHeaders;
    bool hasReduction = false; ///< Whether a #pragma has that clause.

private:
    struct Branch {
        bool active = false;
        bool taken = false; ///< This branch or an earlier one.
    };
    using Line = std::vector<Token>;

    int include(const Path& file, int depth);
    void branch(const Line& line, std::vector<Branch>& branches);
    bool holds(const Line& line);
    void obey(const Line& line, int depth);
    void includeHeader(const Line& line, int depth);
    void define(std::span<const Token> words, int file);
    void emit(Line& code);
    Line expand(Line input, int depth);
    Line substitute(const Macro& macro, const std::vector<Line>& arguments, int depth);
    void count(std::size_t more, const Token& place);
    [[noreturn]] void refuse(const Token& place, const std::string& cause) const;

    std::vector<Path> includeFolders_;
    std::multiset<std::string> expanding_;
    std::set<std::string> asked_; ///< The names that #ifndef has tested.
    std::size_t tokensRead_ = 0;
    std::size_t tokensMade_ = 0;
    int nesting_ = 0;
};

} // namespace tutti::evidence
