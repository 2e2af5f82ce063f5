// Small helpers for the wording of messages.
#pragma once

#include "core/error.h"
#include <string>
#include <string_view>
#include <vector>

namespace tutti {

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// "1 sample" or "1,200 samples".
std::string counted(std::size_t count, std::string_view noun);

/// "301,900", whatever the locale.
std::string withThousands(std::size_t number);

/// "; did you mean 'x'?" when one of `known` is within a typing slip of `name`, else nothing.
std::string suggestion(std::string_view name, const std::vector<std::string>& known);

/// The suggestion if there is one, and else "; there are a, b, c".
std::string suggestionOrList(std::string_view name, const std::vector<std::string>& known);

/// At most about `limit` bytes of `text`: its start and its end, where compilers and crashes put what matters.
std::string abridged(std::string text, std::size_t limit);

/// The words as one command line, quoted where a shell would need it.
std::string shellLine(const std::vector<std::string>& words);

/// The words of such a line. Quotes and backslashes group and escape, and nothing is expanded.
std::vector<std::string> wordsOf(std::string_view line);

/// The pieces of text in which ${...} marks expressions: literal text at the even places, and between them what the
/// braces hold. Throws an Error at `where` if a brace is not closed.
std::vector<std::string> splitAtExpressions(const std::string& text, const Location& where);

std::string replaced(std::string text, std::string_view part, std::string_view replacement);
std::string lowerCase(std::string text);

std::string trimmed(std::string_view text);

} // namespace tutti
