#include "core/text.h"

#include "core/error.h"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>
#include <locale>
#include <numeric>
#include <utility>

namespace tutti {
namespace {

/// Edits between two words, ignoring letter case.
std::size_t editDistance(std::string_view left, std::string_view right) {
    std::vector<std::size_t> row(right.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const unsigned char letter : left) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(right[j - 1]));
            diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)}));
        }
    }
    return row.back();
}

} // namespace

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    return fmt::format("{}", fmt::join(parts, separator));
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", withThousands(count), noun, count == 1 ? "" : "s");
}

std::string withThousands(std::size_t number) {
    return fmt::format("{}", fmt::group_digits(number));
}

std::string suggestion(std::string_view name, const std::vector<std::string>& known) {
    constexpr std::size_t longestName = 200;
    std::string best;
    std::size_t bestDistance = std::min<std::size_t>(2, name.size() / 3 + name.size() / 5) + 1;
    for (const std::string& candidate : known) {
        const std::size_t distance = editDistance(name.substr(0, longestName), candidate.substr(0, longestName));
        if (distance < bestDistance) {
            best = candidate;
            bestDistance = distance;
        }
    }
    return best.empty() ? "" : "; did you mean '" + best + "'?";
}

std::string suggestionOrList(std::string_view name, const std::vector<std::string>& known) {
    const std::string hint = suggestion(name, known);
    return hint.empty() ? "; there are " + abridged(join(known, ", "), 600) : hint;
}

std::string abridged(std::string text, std::size_t limit) {
    if (text.size() > limit) {
        text.replace(limit / 2, text.size() - limit, "\n[...]\n");
    }
    return text;
}

std::string shellLine(const std::vector<std::string>& words) {
    const auto plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view("_+-.=/:,").find(letter) != std::string_view::npos;
    };
    std::vector<std::string> quoted;
    for (const std::string& word : words) {
        const bool bare = !word.empty() && std::ranges::all_of(word, plain);
        quoted.push_back(bare ? word : "'" + replaced(word, "'", R"('\'')") + "'");
    }
    return join(quoted, " ");
}

std::vector<std::string> wordsOf(std::string_view line) {
    std::vector<std::string> words;
    bool inWord = false;
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char letter = line[at];
        if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
            inWord = false;
            continue;
        }
        if (!std::exchange(inWord, true)) {
            words.emplace_back();
        }
        if (letter == '\\' && quote != '\'' && at + 1 < line.size()) {
            words.back() += line[++at];
        } else if (quote == 0 ? letter == '\'' || letter == '"' : letter == quote) {
            quote = quote == 0 ? letter : '\0';
        } else {
            words.back() += letter;
        }
    }
    if (quote != 0) {
        throw Error::badInput(fmt::format("a quote is not closed in: {}", line));
    }
    return words;
}

std::string replaced(std::string text, std::string_view part, std::string_view replacement) {
    for (std::size_t at = 0; !part.empty() && (at = text.find(part, at)) != text.npos; at += replacement.size()) {
        text.replace(at, part.size(), replacement);
    }
    return text;
}

// In Turkish, which a host program or Qt may have chosen, "HIP" would not become "hip".
std::string lowerCase(std::string text) {
    std::ranges::transform(text, text.begin(),
                           [](char letter) { return std::tolower(letter, std::locale::classic()); });
    return text;
}

std::string trimmed(std::string_view text) {
    constexpr std::string_view blanks(" \t\r\n\0", 5);
    const std::size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) {
        return {};
    }
    return std::string(text.substr(first, text.find_last_not_of(blanks) - first + 1));
}

std::vector<std::string> splitAtExpressions(const std::string& text, const Location& where) {
    std::vector<std::string> pieces;
    std::size_t next = 0;
    for (std::size_t open = 0; (open = text.find("${", next)) != std::string::npos;) {
        const std::size_t close = text.find('}', open);
        if (close == std::string::npos) {
            throw Error::badInput("in \"" + text + "\": '${' is not closed by '}'", where);
        }
        pieces.push_back(text.substr(next, open - next));
        pieces.push_back(text.substr(open + 2, close - open - 2));
        next = close + 1;
    }
    pieces.push_back(text.substr(next));
    return pieces;
}

} // namespace tutti
