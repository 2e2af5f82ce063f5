#include "kernel/plan/formulas.h"

#include "core/text.h"
#include "device/program.h"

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
    std::size_t next = 0;
    for (std::size_t open = 0; (open = text_.find("${", next)) != std::string::npos;) {
        const std::size_t close = text_.find('}', open);
        if (close == std::string::npos) {
            throw Error::badInput(fmt::format("in \"{}\": '${{' is not closed by '}}'", text_), where);
        }
        const bool kept = inCommand && text_.compare(open, close + 1 - open, outputPlaceholder) == 0;
        literals_.back() += text_.substr(next, (kept ? close + 1 : open) - next);
        if (!kept) {
            formulas_.push_back(space.addFormula(trimmed(text_.substr(open + 2, close - open - 2)), where));
            literals_.emplace_back();
        }
        next = close + 1;
    }
    literals_.back() += text_.substr(next);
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
