#include "kernel/plan/formulas.h"

#include "core/text.h"
#include "kernel/kinds/program.h"

#include <cmath>
#include <fmt/format.h>
#include <sstream>

namespace tutti {

std::size_t evaluateCount(const Space& space, const Formula& formula, const Configuration& configuration,
                          std::size_t least) {
    return countFor(space.evaluate(formula, configuration), formula, least);
}

std::size_t countFor(const Value& value, const Formula& formula, std::size_t least) {
    constexpr double most = 1e15;
    const double number = toNumber(value).value_or(-1);
    if (!(number >= static_cast<double>(least) && number <= most) || number != std::floor(number)) {
        throw Error::badInput(fmt::format("\"{}\" is {}, but must be a whole number from {} to {}", formula.text,
                                          toText(value), least, most),
                              formula.where);
    }
    return static_cast<std::size_t>(number);
}

long double numberFor(ElementType type, const Value& value, const Formula& formula) {
    if (!toNumber(value) || !fitsIn(type, exactNumber(value))) {
        throw Error::badInput(fmt::format("\"{}\" is {}, which the type {} cannot hold", formula.text, toText(value),
                                          traitsOf(type).name),
                              formula.where);
    }
    return exactNumber(value);
}

TextTemplate::TextTemplate(Space& space, std::string text, const Location& where, bool inCommand)
    : text_(std::move(text)) {
    const std::vector<std::string> pieces = splitAtExpressions(text_, where);
    literals_ = {pieces.front()};
    for (std::size_t i = 1; i < pieces.size(); i += 2) {
        if (const std::string whole = "${" + pieces[i] + "}"; inCommand && whole == outputPlaceholder) {
            literals_.back() += whole + pieces[i + 1];
        } else {
            formulas_.push_back(space.addFormula(trimmed(pieces[i]), where));
            literals_.push_back(pieces[i + 1]);
        }
    }
}

std::string TextTemplate::expand(const Space& space, const Configuration& configuration,
                                 std::string (*show)(const Value&)) const {
    std::string expanded = literals_.front();
    for (std::size_t i = 0; i < formulas_.size(); ++i) {
        expanded += show(space.evaluate(formulas_[i], configuration)) + literals_[i + 1];
    }
    return expanded;
}

std::vector<std::string> TextTemplate::expandWords(const std::vector<TextTemplate>& words, const Space& space,
                                                   const Configuration& configuration) {
    std::vector<std::string> expanded;
    for (const TextTemplate& word : words) {
        const std::string text = word.expand(space, configuration, toMacroBody);
        if (word.literals_ == std::vector<std::string>(2)) {
            std::istringstream stream(text);
            expanded.insert(expanded.end(), std::istream_iterator<std::string>(stream), {});
        } else {
            expanded.push_back(text);
        }
    }
    return expanded;
}

} // namespace tutti
