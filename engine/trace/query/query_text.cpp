#include "trace/query/query_text.h"

#include "core/lists.h"
#include "core/text.h"
#include "trace/query/guard.h"

namespace tutti::trace::querying {
namespace {

bool isSqlWordByte(unsigned char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte >= '0' && byte <= '9') ||
           byte == '_' || byte == '$' || byte >= 0x80;
}

/// Of the token, comment or space that the text begins with. A doubled quote makes two tokens, which does no harm.
std::size_t sqlTokenLength(std::string_view text) {
    const auto through = [text](std::string_view closing, std::size_t from) {
        const std::size_t found = text.find(closing, from);
        return found == std::string_view::npos ? text.size() : found + closing.size();
    };
    if (text.starts_with("--")) {
        return through("\n", 2);
    }
    if (text.starts_with("/*")) {
        return through("*/", 2);
    }
    if (text[0] == '\'' || text[0] == '"' || text[0] == '`' || text[0] == '[') {
        return through(text[0] == '[' ? "]" : text.substr(0, 1), 1);
    }
    if (isSqlWordByte(text[0])) {
        return std::ranges::find_if_not(text, isSqlWordByte) - text.begin();
    }
    if (text.starts_with("->>")) {
        return 3;
    }
    return isAnyOf(text.substr(0, 2), {"<=", ">=", "==", "!=", "<>", "<<", ">>", "||", "->"}) ? 2 : 1;
}

} // namespace

QueryText::QueryText(const std::string& text) : text_(text) {
    if (const std::size_t zero = text_.find('\0'); zero != std::string_view::npos) {
        throw Error::badInput("the query holds a zero byte", placeInText(zero));
    }
    splitIntoTokens();
    keepOnlyStatement();
}

void QueryText::splitIntoTokens() {
    for (std::size_t offset = 0; offset < text_.size();) {
        const std::string_view token = text_.substr(offset, sqlTokenLength(text_.substr(offset)));
        if (!token.starts_with("--") && !token.starts_with("/*") && !isAnyOf(token, {" ", "\t", "\n", "\r", "\f"})) {
            tokens_.push_back({offset, token, lowerCase(std::string(token))});
        }
        offset += token.size();
    }
}

void QueryText::keepOnlyStatement() {
    std::vector<Token> kept;
    for (std::size_t first = 0, end = 0; first < tokens_.size(); first = end + 1) {
        end = std::ranges::find(tokens_.begin() + first, tokens_.end(), ";", &Token::word) - tokens_.begin();
        // Perfetto wants a module included for some tables that are always present here.
        if (first == end || (wordAt(first) == "include" && wordAt(first + 1) == "perfetto")) {
            continue;
        }
        if (!kept.empty()) {
            throw Error::badInput("a query is one statement, and a second begins here. Name its steps with WITH",
                                  placeInText(tokens_[first].offset));
        }
        kept.assign(tokens_.begin() + first, tokens_.begin() + end);
    }
    if (kept.empty()) {
        throw Error::badInput("the query is empty. Try SELECT * FROM slice LIMIT 10", {queryFile});
    }
    tokens_ = std::move(kept);
}

std::string_view QueryText::statement() const {
    return {tokens_.front().text.begin(), tokens_.back().text.end()};
}

bool QueryText::isCommand() const {
    return isAnyOf(wordAt(0),
                   {"alter", "analyze", "attach", "begin", "commit", "create", "delete", "detach", "drop", "end",
                    "insert", "reindex", "release", "replace", "rollback", "savepoint", "update", "vacuum"});
}

Location QueryText::placeOf(int offset) const {
    return offset < 0 ? Location{queryFile} : placeInText(tokens_.front().offset + offset);
}

Location QueryText::placeInText(std::size_t offset) const {
    Location place{queryFile, 1, 1};
    for (const unsigned char byte : text_.substr(0, offset)) {
        if (byte == '\n') {
            ++place.line;
            place.column = 1;
        } else if ((byte & 0xc0) != 0x80) { // The later bytes of a character take no column.
            ++place.column;
        }
    }
    return place;
}

bool QueryText::mentions(std::string_view name) const {
    return contains(tokens_, name, &Token::word);
}

std::string_view QueryText::wordAt(std::size_t token) const {
    return token < tokens_.size() ? std::string_view(tokens_[token].word) : std::string_view();
}

bool QueryText::reaches(std::size_t token, int step, const std::vector<std::string>& words) const {
    for (bool isInBetween = false; token < tokens_.size(); token += step) {
        const std::string_view word = wordAt(token);
        if (contains(words, word)) {
            return true;
        }
        isInBetween |= word == "between";
        if ((word == "and" && !std::exchange(isInBetween, false)) ||
            isAnyOf(word, {"or", "where", "on", "join", "group", "order", "from"})) {
            break;
        }
    }
    return false;
}

std::vector<QueryText::Sum> QueryText::comparedSums(const std::vector<std::string>& unlessWith) const {
    const auto isComparison = [](std::string_view word) { return isAnyOf(word, {"<", "<=", ">", ">=", "=", "=="}); };
    std::vector<Sum> sums;
    for (std::size_t plus = 2; plus < tokens_.size(); ++plus) {
        if (wordAt(plus) != "+") {
            continue;
        }
        const bool hasTable = wordAt(plus - 2) == ".";
        const std::size_t reach = hasTable ? 3 : 1;
        const std::size_t first = plus - reach;
        const std::size_t last = plus + reach;
        const bool isSum =
            (wordAt(plus - 1) == "ts" && wordAt(last) == "dur") || (wordAt(plus - 1) == "dur" && wordAt(last) == "ts");
        if (plus <= reach || !isSum || (hasTable && (wordAt(first) != wordAt(plus + 1) || wordAt(plus + 2) != "."))) {
            continue;
        }
        // Only beside these is the sum sure to be a whole operand, which it is not in `2 * ts + dur`.
        std::size_t brackets = 0;
        while (wordAt(first - 1 - brackets) == "(" && wordAt(last + 1 + brackets) == ")") {
            ++brackets;
        }
        const std::string_view before = wordAt(first - 1 - brackets);
        const std::string_view after = wordAt(last + 1 + brackets);
        const bool isLeftSide =
            isAnyOf(before, {"where", "on", "and", "or", "("}) && (isComparison(after) || after == "between");
        const bool isRightSide = isComparison(before) && isAnyOf(after, {"", ")", "and", "or", "where", "join", "left",
                                                                         "group", "order", "limit", "union"});
        if ((isLeftSide && !reaches(last, 1, unlessWith)) || (isRightSide && !reaches(first, -1, unlessWith))) {
            const std::size_t start = tokens_[first].offset;
            sums.push_back({start - tokens_.front().offset, tokens_[last].offset + tokens_[last].text.size() - start,
                            text_.substr(start, tokens_[plus - 1].offset - start)});
        }
    }
    return sums;
}

} // namespace tutti::trace::querying
