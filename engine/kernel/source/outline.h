// What a source file declares: its functions, structs, constant symbols and macros.
#pragma once

#include "device/kernel_spec.h"
#include "kernel/source/c_tokens.h"

namespace tutti::init {

/// A parameter, a field or a global.
struct Variable {
    std::string name;
    Tokens type; ///< Without qualifiers.
    int pointers = 0;
    std::vector<Tokens> extents; ///< Of an array.
    bool constant = false;       ///< What it points at is.
    bool local = false;
    Tokens initializer;

    static Variable of(TokenSpan declaration);
    bool isBuffer() const { return pointers > 0 || !extents.empty(); }
};

struct Function {
    std::string name; ///< With its namespaces.
    std::vector<Variable> templateParameters;
    std::vector<Variable> parameters;
    Tokens head;
    Tokens body;

    bool isKernel() const;
};

struct NumberType {
    ElementType element = ElementType::Float32;
    std::size_t lanes = 1;
};

struct Outline {
    Language language = Language::C;
    TokenizedSource source;
    std::vector<Function> functions;
    std::vector<Variable> symbols;
    std::map<std::string, std::vector<Variable>> structs;
    std::map<std::string, Tokens> aliases;        ///< Of types, by typedef, using or macro.
    std::map<std::string, std::int64_t> integers; ///< Macros and constants.

    static Outline of(const Path& file, Language language);

    /// The functions that could be tuned, the likeliest first.
    std::vector<const Function*> kernels() const;
    std::optional<NumberType> numberType(Tokens type) const;
    const std::vector<Variable>* structType(Tokens type) const;
};

bool looksLikeReference(const Function& function);

} // namespace tutti::init
