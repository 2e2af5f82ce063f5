// What must be known of a query's text before SQLite compiles it.
#pragma once

#include "core/error.h"

#include <string>
#include <string_view>
#include <vector>

namespace tutti::trace::querying {

class QueryText {
public:
    /// The text must outlast this. Throws unless it holds one statement, apart from Perfetto's INCLUDE statements.
    explicit QueryText(const std::string& text);

    std::string_view statement() const;
    /// Whether its first word is one such as INSERT or ATTACH.
    bool isCommand() const;
    /// The place of a byte of the statement, or only the file's name if the offset is negative.
    Location placeOf(int offset) const;
    /// Whether the statement holds the name, which is in lower case, as a word.
    bool mentions(std::string_view name) const;

    /// Each place where `ts + dur`, with or without a table's name, is one side of a comparison.
    struct Sum {
        std::size_t offset;
        std::size_t length;
        std::string_view table; ///< With its dot, or empty.
    };
    /// It leaves out those whose other side has one of the words.
    std::vector<Sum> comparedSums(const std::vector<std::string>& unlessWith) const;

private:
    struct Token {
        std::size_t offset;
        std::string_view text;
        std::string word; ///< The text in lower case.
    };

    void splitIntoTokens();
    void keepOnlyStatement();
    Location placeInText(std::size_t offset) const;
    /// Whether one of the words lies between the token and the nearest AND, OR or clause, in that direction.
    bool reaches(std::size_t token, int step, const std::vector<std::string>& words) const;
    /// It is empty beyond either end.
    std::string_view wordAt(std::size_t token) const;

    std::string_view text_;
    std::vector<Token> tokens_;
};

} // namespace tutti::trace::querying
