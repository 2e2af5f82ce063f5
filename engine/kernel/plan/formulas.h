// Formulas that give counts, numbers of a type, and text.
#pragma once

#include "device/element_type.h"
#include "space/space.h"

namespace tutti {

/// A formula's value as a count of things: a whole number, at least `least`.
std::size_t evaluateCount(const Space& space, const Formula& formula, const Configuration& configuration = {},
                          std::size_t least = 1);

std::size_t countFor(const Value& value, const Formula& formula, std::size_t least);

/// One of a formula's values, which is refused unless the type can hold it.
long double numberFor(ElementType type, const Value& value, const Formula& formula);

/// Text in which each ${EXPRESSION} stands for that expression's value.
class TextTemplate {
public:
    TextTemplate() = default;
    /// With `inCommand`, ${output} is left as it is.
    TextTemplate(Space& space, std::string text, const Location& where, bool inCommand = false);

    const std::string& text() const { return text_; }
    const std::vector<Formula>& formulas() const { return formulas_; }

    /// `show` is toText or toMacroBody.
    std::string expand(const Space& space, const Configuration& configuration, std::string (*show)(const Value&)) const;
    /// One that is nothing but an expression gives its value's words, so a parameter can hold several flags, or none.
    static std::vector<std::string> expandWords(const std::vector<TextTemplate>& words, const Space& space,
                                                const Configuration& configuration);

private:
    std::string text_;
    std::vector<std::string> literals_{""}; ///< Before, between and after the formulas.
    std::vector<Formula> formulas_;
};

} // namespace tutti
