#include "core/pattern.h"

#include "core/error.h"

#include <array>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

namespace tutti {
namespace {

std::string patternMessage(int code) {
    std::array<PCRE2_UCHAR, 256> text{};
    pcre2_get_error_message(code, text.data(), text.size());
    return reinterpret_cast<const char*>(text.data());
}

PCRE2_SPTR unitsOf(std::string_view text) {
    return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

} // namespace

Pattern::Pattern(std::string_view expression) : code_(nullptr, pcre2_code_free) {
    constexpr std::uint32_t asEcmaScript =
        PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF | PCRE2_DOLLAR_ENDONLY;
    int problem = 0;
    PCRE2_SIZE place = 0;
    code_.reset(pcre2_compile(unitsOf(expression), expression.size(), asEcmaScript, &problem, &place, nullptr));
    if (!code_) {
        throw Error::badInput(patternMessage(problem) + ", at character " + std::to_string(place));
    }
}

std::size_t Pattern::groups() const {
    std::uint32_t count = 0;
    pcre2_pattern_info(code_.get(), PCRE2_INFO_CAPTURECOUNT, &count);
    return count;
}

std::optional<Pattern::Match> Pattern::find(std::string_view text, std::size_t from) const {
    const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> data(
        pcre2_match_data_create_from_pattern(code_.get(), nullptr), pcre2_match_data_free);
    const int found = pcre2_match(code_.get(), unitsOf(text), text.size(), from, 0, data.get(), nullptr);
    if (found == PCRE2_ERROR_NOMATCH) {
        return std::nullopt;
    }
    if (found < 0) {
        throw Error::failure("a regular expression could not be matched: " + patternMessage(found));
    }
    Match match(groups() + 1);
    const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(data.get());
    for (int group = 0; group < found; ++group, bounds += 2) {
        if (bounds[0] != PCRE2_UNSET) {
            match[group] = text.substr(bounds[0], bounds[1] - bounds[0]);
        }
    }
    return match;
}

} // namespace tutti
