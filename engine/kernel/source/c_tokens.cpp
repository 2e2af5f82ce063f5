#include "kernel/source/c_tokens.h"

#include "core/error.h"
#include "core/text.h"
#include "device/c_scanning.h"
#include "device/source_text.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace tutti::init {
namespace {

class Reader {
public:
    void read(const Path& file) {
        if (seen_.size() == mostFiles || !seen_.insert(weakly_canonical(file)).second) {
            return;
        }
        const std::string text = readFile(file, maxSourceBytes) + "\n";
        Tokens line;
        bool tight = false; // Whether the line's fourth token touches its third, as in #define F(x).
        std::vector<Branch> branches;
        std::string_view rest = text;
        const auto refuse = [&](const std::string& cause) {
            const auto breaks = std::count(text.data(), rest.data() - 1, '\n');
            throw Error::badInput(cause, {file, static_cast<int>(breaks) + 1});
        };
        while (!rest.empty()) {
            const std::size_t space = lengthOfSpace(rest);
            const std::string token(rest.substr(0, space > 0 ? space : lengthOfToken(rest)));
            rest.remove_prefix(token.size());
            if (token == "\n" || token == "\r") {
                if (line.size() > 1 && line[0] == "#") {
                    obey({line[1], {line.begin() + 2, line.end()}, tight}, file, branches);
                } else if (std::ranges::none_of(branches, &Branch::skipped)) {
                    std::ranges::for_each(line, [this](const std::string& word) { add(word); });
                }
                line.clear();
                if (reached_ > deepest || std::ssize(branches) > deepest) {
                    refuse(fmt::format("brackets and #if may each nest at most {} deep", deepest));
                }
            } else if (space == 0) {
                if (++tokens_ > mostTokens) {
                    refuse(
                        fmt::format("a source and its headers may hold at most {}; put the kernel in a file of its own",
                                    counted(mostTokens, "token")));
                }
                line.push_back(token);
                if (line.size() == 3) {
                    tight = rest.starts_with('(');
                }
            }
        }
    }

    TokenizedSource source;

private:
    static constexpr std::size_t mostFiles = 200;
    static constexpr std::size_t mostTokens = 2'000'000;
    static constexpr int deepest = 64; ///< What follows looks through each bracket again for each one round it.

    struct Branch {
        int nesting = 0;
        bool skipped = false;
    };

    void add(const std::string& token) {
        nesting_ = std::max(nesting_ + nestingOfToken(token), 0);
        reached_ = std::max(reached_, nesting_);
        parentheses_ += token == "(" ? 1 : token == ")" ? -1 : 0;
        source.code.push_back(isQuotedToken(token) ? "\"" : token);
    }

    /// All branches of an #if are read, unless that would repeat a bracket or a parameter.
    void obey(const Directive& directive, const Path& file, std::vector<Branch>& branches) {
        if (directive.name.starts_with("if")) {
            branches.push_back({nesting_, directive.tokens == Tokens{"0"}});
        } else if (directive.name.starts_with("el") && !branches.empty()) {
            branches.back().skipped = nesting_ != branches.back().nesting || parentheses_ > 0;
        } else if (directive.name == "endif" && !branches.empty()) {
            branches.pop_back();
        } else if (directive.name == "include" && directive.tokens.size() == 1) {
            const Path header = file.parent_path() / directive.tokens[0].substr(1, directive.tokens[0].size() - 2);
            if (std::error_code ignored; is_regular_file(header, ignored)) {
                read(header);
            }
        }
        if (std::ranges::none_of(branches, &Branch::skipped)) {
            source.directives.push_back(directive);
        }
    }

    std::set<Path> seen_;
    std::size_t tokens_ = 0;
    int nesting_ = 0;
    int reached_ = 0;
    int parentheses_ = 0;
};

} // namespace

TokenizedSource tokenize(const Path& file) {
    Reader reader;
    reader.read(file);
    return std::move(reader.source);
}

std::size_t closerOf(TokenSpan tokens, std::size_t open) {
    const bool angled = open < tokens.size() && tokens[open] == "<";
    int depth = 0;
    for (; open < tokens.size(); ++open) {
        depth += !angled ? nestingOfToken(tokens[open]) : tokens[open] == "<" ? 1 : tokens[open] == ">" ? -1 : 0;
        if (depth <= 0) {
            return open;
        }
    }
    return tokens.size();
}

TokenSpan inside(TokenSpan tokens, std::size_t open) {
    const std::size_t close = closerOf(tokens, open);
    return close > open ? tokens.subspan(open + 1, close - open - 1) : TokenSpan();
}

std::vector<TokenSpan> split(TokenSpan tokens, std::string_view separator) {
    std::vector<TokenSpan> parts;
    for (std::size_t start = 0, end = 0; start < tokens.size(); start = ++end) {
        while (end < tokens.size() && tokens[end] != separator) {
            end = std::min((nestingOfToken(tokens[end]) > 0 ? closerOf(tokens, end) : end) + 1, tokens.size());
        }
        if (end > start) {
            parts.push_back(tokens.subspan(start, end - start));
        }
    }
    return parts;
}

} // namespace tutti::init
