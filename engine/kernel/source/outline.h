// What a source file declares: its functions, and the types of their parameters.
#pragma once

#include "device/kernel_spec.h"
#include "kernel/source/c_tokens.h"

namespace tutti::init {

/// A parameter, or the declaration of an alias.
struct Variable {
    std::string name;
    Tokens type; ///< Without qualifiers.
    int pointers = 0;
    std::vector<Tokens> extents; ///< Of an array.
    Tokens initializer;

    static Variable of(TokenSpan declaration);
    bool isBuffer() const { return pointers > 0 || !extents.empty(); }
};

struct Function {
    std::string name; ///< With its namespaces.
    std::vector<Variable> parameters;
};

struct NumberType {
    ElementType element = ElementType::Float32;
    std::size_t lanes = 1;
};

struct Outline {
    Language language = Language::C;
    TokenizedSource source;
    std::vector<Function> functions;
    std::map<std::string, Tokens> aliases; ///< Of types, by typedef, using or macro.

    static Outline of(const Path& file, Language language);

    std::optional<NumberType> numberType(Tokens type) const;
};

} // namespace tutti::init
