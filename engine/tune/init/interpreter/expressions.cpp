// The part of the interpreter that evaluates operators.
#include "core/lists.h"
#include "tune/init/interpreter/interpreter.h"
#include "tune/init/names.h"

#include <charconv>

namespace tutti::evidence {
namespace {

bool compares(const std::string& sign) {
    return isAnyOf(sign, {"<", "<=", ">", ">=", "==", "!="});
}

std::string shortTextOf(const Datum& value) {
    return value.is(Datum::Kind::Integer) ? value.number.text() : value.text;
}

} // namespace

/// False once the interpreter has gone on for too long, or too deep. Everything is then unknown.
bool Interpreter::spend() {
    constexpr int deepest = 200;
    if (--stepsLeft_ > 0 && depth_ < deepest) {
        return true;
    }
    seen.complete = false;
    return false;
}

Datum Interpreter::evaluate(const Node& node) {
    if (!spend()) {
        return {};
    }
    const Nested nested(*this, scope_);
    switch (node.kind) {
    case Syntax::Number:
        return number(node);
    case Syntax::Name:
    case Syntax::Scoped: {
        Datum value = load(locate(node));
        if (value.is(Datum::Kind::Unknown) && node.kind == Syntax::Name && value.text == node.text &&
            findLocal(node.text) == nullptr && !seen.globals.contains(node.text) && program_.wantsMacro(node.text)) {
            value =
                macroValue(node.text, definesProblem(node.text) ? usualInteger(node.text) : usualTunable(node.text));
            value.number.atom()->guessed = true;
            if (seen.undefined.size() < 1000) {
                addOnce(seen.undefined, value.number.atom());
            }
        }
        return value;
    }
    case Syntax::Index:
    case Syntax::Member:
        return load(locate(node));
    case Syntax::Type:
        return Datum::ofType(resolve(node));
    case Syntax::Prefix:
    case Syntax::Postfix:
        return prefix(node);
    case Syntax::Binary:
        return binary(node);
    case Syntax::Assignment:
        return assignment(node);
    case Syntax::Conditional:
        return conditional(node);
    case Syntax::Call:
    case Syntax::Launch:
        return call(node);
    case Syntax::Cast: {
        const DataType type = resolve(node.parts[0]);
        Datum operand = evaluate(node.parts[1]);
        if (onHost_ && operand.is(Datum::Kind::Unknown) && type.pointers == 1 && type.number) {
            operand = Datum::pointer(makeRegion({}), {}); // The cast tells what it points at.
        }
        return convert(std::move(operand), type, "");
    }
    case Syntax::SizeOf:
        return sizeOfOperand(node.parts[0]);
    case Syntax::New: {
        const DataType type = resolve(node.parts[0]);
        const Poly count = node.parts[1].isMissing() ? Poly(1) : integerOf(evaluate(node.parts[1]));
        return Datum::pointer(makeRegion({.bytes = algebra_.apply("*", count, sizeOf(type)), .number = type.number}),
                              type);
    }
    case Syntax::List: {
        Datum list{.kind = Datum::Kind::List};
        for (Datum& item : evaluateAll(node)) {
            list.cells.push_back(makeCell("", {}, std::move(item)));
        }
        return list;
    }
    case Syntax::Lambda:
        return {.kind = Datum::Kind::Function, .lambda = &node, .closure = scope_};
    default:
        return {};
    }
}

Datum Interpreter::sizeOfOperand(const Node& operand) {
    ++exploring_;

    const bool isElement = operand.kind == Syntax::Index || (operand.kind == Syntax::Prefix && operand.text == "*");
    const Cell* array = isElement ? locate(operand.parts[0]).cell : nullptr;
    const Place place = locate(operand);
    --exploring_;
    if (array != nullptr && array->type.isPointer()) {
        return Datum::integer(sizeOf(array->type.pointee()));
    }
    const Datum& value = place.cell != nullptr ? place.cell->value : place.value;
    const bool declared = place.cell != nullptr && !value.is(Datum::Kind::Type);
    return Datum::integer(sizeOf(declared ? place.cell->type : value.type));
}

Interpreter::Data Interpreter::evaluateAll(const Node& list) {
    constexpr std::size_t mostItems = 1024;
    Data values;
    for (const Node& item : list.parts) {
        Datum value = evaluate(item.kind == Syntax::Postfix && item.text == "..." ? item.parts[0] : item);
        if (value.pack && item.kind == Syntax::Postfix) {
            append(values, listOf(value.cells, [](const Cell* cell) { return cell->value; }));
        } else {
            values.push_back(std::move(value));
        }
        if (values.size() > mostItems) {
            break;
        }
    }
    return values;
}

Datum Interpreter::number(const Node& node) {
    if (const auto whole = integerLiteral(node.text)) {
        const auto macro = program_.text().macros.find(node.macro);
        const bool stillDefined = macro != program_.text().macros.end() && macro->second.number == whole;
        return stillDefined ? macroValue(node.macro, *whole) : Datum::integer(*whole);
    }
    double value = 0;
    std::from_chars(node.text.data(), node.text.data() + node.text.size(), value);
    Datum real = Datum::real(value, value);
    if (value == std::floor(value) && std::abs(value) < 1e15) {
        real.number = static_cast<std::int64_t>(value);
        real.divisor = 1;
    }
    return real;
}

std::optional<Poly> Interpreter::truthOf(const Datum& value) {
    switch (value.kind) {
    case Datum::Kind::Integer:
        return value.number;
    case Datum::Kind::Real:
    case Datum::Kind::Unknown:
    case Datum::Kind::Object:
        return std::nullopt;
    default:
        return 1;
    }
}

Datum Interpreter::prefix(const Node& node) {
    const std::string& sign = node.text;
    if (sign == "*") {
        return load(locate(node));
    }
    if (sign == "&") {
        return addressOf(locate(node.parts[0]));
    }
    if (sign == "++" || sign == "--") {
        const Place place = locate(node.parts[0]);
        const Datum before = load(place);
        const Datum after = combine({sign[0]}, before, Datum::integer(1));
        store(place, after, true);
        return node.kind == Syntax::Prefix ? after : before;
    }
    Datum operand = evaluate(node.parts[0]);
    if (sign == "!") {
        const std::optional<Poly> truth = truthOf(operand);
        return truth ? Datum::integer(algebra_.negation(*truth)) : Datum();
    }
    if (sign == "-" || sign == "~") {
        return combine("-", Datum::integer(sign == "-" ? 0 : -1), operand);
    }
    return operand;
}

Datum Interpreter::binary(const Node& node) {
    const Datum left = evaluate(node.parts[0]);
    if (node.text != "&&" && node.text != "||") {
        Datum right = evaluate(node.parts[1]);
        return node.text == "," ? right : combine(node.text, left, right);
    }
    const bool either = node.text == "||";
    const std::optional<Poly> first = truthOf(left);
    const bool decides = first && !first->varies() && (first->value() != 0) == either;
    if (decides && first->constant()) {
        return Datum::integer(either ? 1 : 0);
    }
    // An operand that is skipped now still belongs in the formula, for other values of the parameters.
    const int skipped = decides ? 1 : 0;
    exploring_ += skipped;
    path_.push_back(first && either ? algebra_.negation(*first) : first.value_or(1));
    const std::optional<Poly> second = truthOf(evaluate(node.parts[1]));
    path_.pop_back();
    exploring_ -= skipped;
    if (decides && (!second || second->varies())) {
        return Datum::integer(*first);
    }
    if (onHost_ && (!first || !second)) {
        return {};
    }
    const auto known = [&](const std::optional<Poly>& truth) { return truth ? *truth : Poly::of(algebra_.range("?")); };
    return Datum::integer(algebra_.apply(node.text, known(first), known(second)));
}

Datum Interpreter::combine(const std::string& sign, const Datum& left, const Datum& right) {
    using enum Datum::Kind;
    if (onHost_ && left.origins != 0 && right.origins != 0 && isAnyOf(sign, {"-", "==", "!="})) {
        seen.compared.emplace(left.origins, right.origins);
    }
    if (left.is(Pointer) && right.is(Pointer)) {
        if (left.region != right.region || (sign != "-" && !compares(sign))) {
            return {};
        }
        const Poly result = algebra_.apply(sign, left.number, right.number);
        return Datum::integer(sign == "-" ? algebra_.apply("/", result, sizeOf(left.type)) : result);
    }
    if (right.is(Pointer) && sign != "-") {
        return combine(sign, right, left);
    }
    if (left.is(Pointer) || left.is(List) || left.is(Address)) {
        if (sign == "+" || sign == "-") {
            return advanced(left, integerOf(right) * (sign == "+" ? 1 : -1));
        }
        if (right.is(Integer) && right.number == 0 && (sign == "==" || sign == "!=")) {
            return Datum::integer(sign == "!=" ? 1 : 0);
        }
        return sign == "%" || sign == "&" ? Datum::integer(0) : Datum(); // Buffers are aligned.
    }
    if (left.is(Real) || right.is(Real)) {
        return combineReals(sign, toReal(left), toReal(right));
    }
    const bool bounds = isAnyOf(sign, {"%", "&", "min", "max"});
    const int integers = (left.is(Integer) ? 1 : 0) + (right.is(Integer) ? 1 : 0);
    Datum result;
    if (integers == 2 || (integers == 1 && !compares(sign) && (onHost_ || bounds))) {
        result = Datum::integer(algebra_.apply(sign, integerOf(left), integerOf(right)));
        if (!onHost_ && right.isSteady() && (sign == "/" || sign == "%") && seen.divisors.size() < 1000) {
            addOnce(seen.divisors, right.number);
        }
    } else if (onHost_ && !left.text.empty() && !right.text.empty() && left.text.size() + right.text.size() < 1000) {
        result.text = "(" + shortTextOf(left) + sign + shortTextOf(right) + ")";
    }
    result.origins = left.origins | right.origins;
    return result;
}

Datum Interpreter::combineReals(const std::string& sign, const Datum& left, const Datum& right) {
    if (compares(sign)) {
        return {};
    }
    Datum result{.kind = Datum::Kind::Real};
    const bool square = sign == "*" && left.origins == right.origins;
    result.origins = square ? 0 : left.origins | right.origins;
    if (left.divisor != 0 && right.divisor != 0 && isAnyOf(sign, {"+", "-", "*", "/"})) {
        const auto product = [&](const Poly& first, const Poly& second) { return algebra_.apply("*", first, second); };
        result.divisor = product(left.divisor, sign == "/" ? right.number : right.divisor);
        result.number = product(left.number, sign == "*" ? right.number : right.divisor);
        if (sign == "+" || sign == "-") {
            result.number = algebra_.apply(sign, result.number, product(right.number, left.divisor));
        }
    }
    if (!std::isfinite(left.low + left.high + right.low + right.high) ||
        (sign == "/" && right.low <= 0 && right.high >= 0)) {
        return result;
    }
    std::vector<double> corners;
    for (const double first : {left.low, left.high}) {
        for (const double second : {right.low, right.high}) {
            const std::map<std::string, double> all{{"+", first + second},
                                                    {"-", first - second},
                                                    {"*", first * second},
                                                    {"/", second == 0 ? 0 : first / second},
                                                    {"min", std::min(first, second)},
                                                    {"max", std::max(first, second)}};
            if (!all.contains(sign)) {
                return result;
            }
            corners.push_back(all.at(sign));
        }
    }
    result.low = std::ranges::min(corners);
    result.high = std::ranges::max(corners);
    return result;
}

Datum Interpreter::merge(const Poly& condition, const Datum& first, const Datum& second) {
    using enum Datum::Kind;
    if (first.kind == second.kind && (first.is(Integer) || (first.is(Pointer) && first.region == second.region))) {
        Datum merged = first;
        merged.number = algebra_.choose(condition, first.number, second.number);
        merged.text = first.text == second.text ? first.text : "";
        return merged;
    }
    if (first.is(Pointer) && second.is(Pointer)) {
        escape(second, false);
    }
    if (first.is(Pointer) || second.is(Pointer)) {
        return first.is(Pointer) ? first : second;
    }
    if (first.is(Real) || second.is(Real)) {
        const Datum one = toReal(first);
        const Datum other = toReal(second);
        Datum merged = Datum::real(std::min(one.low, other.low), std::max(one.high, other.high));
        merged.origins = first.origins | second.origins;
        return merged;
    }
    return first.is(Integer) || first.kind != second.kind ? Datum() : first;
}

Datum Interpreter::conditional(const Node& node) {
    const std::optional<Poly> truth = truthOf(evaluate(node.parts[0]));
    if (truth && !truth->varies()) {
        const bool holds = truth->value() != 0;
        Datum taken = evaluate(node.parts[holds ? 1 : 2]);
        if (truth->constant() || !taken.isSteady()) {
            return taken;
        }
        ++exploring_;
        const Datum other = evaluate(node.parts[holds ? 2 : 1]);
        --exploring_;
        if (!other.isSteady()) {
            return taken;
        }
        return holds ? merge(*truth, taken, other) : merge(*truth, other, taken);
    }
    const Poly condition = truth ? *truth : Poly::of(algebra_.range("?"));
    path_.push_back(condition);
    Datum first = evaluate(node.parts[1]);
    path_.back() = algebra_.negation(condition);
    Datum second = evaluate(node.parts[2]);
    path_.pop_back();
    if (onHost_ && !truth) { // The choice that is known is usually the default.
        return first.is(Datum::Kind::Unknown) ? second : first;
    }
    return merge(condition, first, second);
}

Datum Interpreter::assignment(const Node& node) {
    const Node& source = node.parts[1];
    Datum value = evaluate(source);
    const Place place = locate(node.parts[0]);
    if (!node.text.empty()) {
        value = combine(node.text, load(place), value);
    }
    const bool addsToItself = node.text.empty() && source.kind == Syntax::Binary && isAnyOf(source.text, {"+", "-"}) &&
                              source.parts[0].kind == Syntax::Name && source.parts[0].text == node.parts[0].text;
    store(place, value, node.text == "+" || node.text == "-" || addsToItself);
    return place.cell != nullptr ? place.cell->value : value;
}

} // namespace tutti::evidence
