// Regular expressions, in ECMAScript's syntax, for texts of any length.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct pcre2_real_code_8;

namespace tutti {

/// Several threads may use one.
class Pattern {
public:
    /// The whole match, and then each group. They point into the text. A group that took no part is empty.
    using Match = std::vector<std::string_view>;

    /// Throws an Error, with no place, if it is malformed.
    explicit Pattern(std::string_view expression);

    std::size_t groups() const;
    /// The first match that starts at or after `from`. Throws if the search backtracks too far to end.
    std::optional<Match> find(std::string_view text, std::size_t from = 0) const;
    /// The text, with each match replaced by what `replacement` gives for it.
    template <typename Replacement>
    std::string replace(std::string_view text, Replacement replacement) const {
        std::string changed;
        std::size_t done = 0;
        for (auto match = find(text); match && !match->front().empty(); match = find(text, done)) {
            const std::size_t start = match->front().data() - text.data();
            changed.append(text, done, start - done).append(replacement(*match));
            done = start + match->front().size();
        }
        return changed.append(text, done);
    }

private:
    std::unique_ptr<pcre2_real_code_8, void (*)(pcre2_real_code_8*)> code_;
};

} // namespace tutti
