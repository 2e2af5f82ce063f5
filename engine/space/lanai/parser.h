// Parses LANAI files: assignments, functions and their statements.
#pragma once

#include "space/lanai/syntax.h"

namespace tutti::lanai {

Module parseModule(std::string_view text);

/// Text that is one expression and nothing else.
Expression parseExpression(std::string_view text);

} // namespace tutti::lanai
