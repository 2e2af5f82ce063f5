// What a source file declares: its functions, and the types of their parameters.
#pragma once

#include "kernel/source/c_tokens.h"

namespace tutti::init {

struct Variable {
    std::string name;
    Tokens type; ///< Its words, without qualifiers.

    static Variable of(TokenSpan declaration);
};

struct Function {
    std::string name; ///< With its namespaces.
    std::vector<Variable> parameters;
};

/// Those with a body, in the file and in the headers beside it.
std::vector<Function> functionsIn(const Path& file);

} // namespace tutti::init
