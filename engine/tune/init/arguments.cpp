#include "tune/init/arguments.h"

#include "core/lists.h"
#include "core/text.h"
#include "space/space.h"
#include "tune/init/tunables.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::init {
namespace {

constexpr const char* inventedSize = "n";

bool isSmall(const std::string& name) {
    return mentions(name, {"radius", "iter", "step", "filter", "mask", "kernel", "repeat", "taps"});
}

Tokens findSizes(const Outline& outline, const Function& kernel, const Tokens& macros) {
    Tokens candidates = macros;
    for (const Variable& parameter : kernel.parameters) {
        const auto type = outline.numberType(parameter.type);
        if (type && !isFloating(type->element) && type->lanes == 1 && traitsOf(type->element).size >= 4 &&
            !parameter.isBuffer() && !isSmall(parameter.name) && !parameter.name.empty()) {
            candidates.push_back(parameter.name);
        }
    }
    const KernelBody body(kernel.body, candidates);
    std::erase_if(candidates, [&](const std::string& name) { return !namedLikeSize(name) && !body.usesAsSize(name); });
    for (const auto& [name, value] : candidates.empty() ? outline.integers : std::map<std::string, std::int64_t>()) {
        if (namedLikeSize(name) && !namedLikeBlock(name) && !isSmall(name) && !mentions(name, {"tile"}) &&
            contains(kernel.body, name)) {
            candidates.push_back(name);
        }
    }
    return candidates.empty() ? Tokens{inventedSize} : candidates;
}

Json typeOf(const std::string& name, NumberType type) {
    Json json{{"name", name}, {"type", traitsOf(type.element).name}};
    if (type.lanes > 1) {
        json["lanes"] = type.lanes;
    }
    return json;
}

/// One that is not a constant stays text, which the project's check then points at.
Json countOf(const std::string& expression) try {
    return toJson(Setting{"count", expression}.single());
} catch (const Error&) {
    return expression;
}

Json usualValue(const std::string& name, NumberType type) {
    return isFloating(type.element) ? Json(1.5) : Json(isSmall(name) ? 3 : 1);
}

} // namespace

ArgumentProposer::ArgumentProposer(const Outline& outline, const Function& kernel, const Tokens& macros,
                                   std::vector<std::string>& notes)
    : outline_(outline), kernel_(kernel), notes_(notes), sizes_(findSizes(outline, kernel, macros)),
      body_(kernel.body, sizeNames()) {}

std::string ArgumentProposer::extentOf(std::size_t axis) const {
    const std::string found = body_.extentOf(axis);
    return found.empty() ? sizes_[std::min(axis, sizes_.size() - 1)] : found;
}

/// Too long is harmless, and too short is not, so a buffer whose subscripts do not tell is as long as any.
Tokens ArgumentProposer::lengthOf(const Variable& buffer) const {
    Tokens factors = body_.lengthOf(buffer.name);
    if (factors.empty()) {
        for (std::size_t axis = 0; axis < std::max(body_.axes(), std::min<std::size_t>(sizes_.size(), 2)); ++axis) {
            factors.push_back(sizes_[std::min(axis, sizes_.size() - 1)]);
        }
        for (const Variable& other : kernel_.parameters) {
            if (const Tokens theirs = body_.lengthOf(other.name); theirs.size() > factors.size()) {
                factors = theirs;
            }
        }
    }
    return factors;
}

std::string ArgumentProposer::safeLength(const Variable& buffer) const {
    // Compared at sizes that all differ, rising and then falling.
    const auto valueOf = [this](const std::string& expression, bool rising) {
        SpaceOptions options;
        for (std::int64_t i = 0; i < std::ssize(sizes_); ++i) {
            options.surroundings[sizes_[i]] = [value = 1000 + (rising ? i : -i)] { return Value(value); };
        }
        Space space("", "", options);
        return toNumber(space.evaluate(space.addFormula(expression, {})));
    };
    std::string length = join(lengthOf(buffer), " * ");
    for (const Tokens& reach : body_.reachesOf(buffer.name)) {
        try {
            const std::string further = expressionOf({reach}).value_or("0");
            if (valueOf(further, true) > valueOf(length, true) || valueOf(further, false) > valueOf(length, false)) {
                length = further;
            }
        } catch (const Error&) {
            continue; // It is not arithmetic that LANAI shares with C.
        }
    }
    return length;
}

bool ArgumentProposer::accumulates() const {
    return contains(kernel_.body, "atomicAdd") ||
           std::ranges::any_of(outline_.source.directives, [](const Directive& directive) {
               return directive.name == "pragma" && contains(directive.tokens, "reduction");
           });
}

std::optional<std::string> ArgumentProposer::expressionOf(const std::vector<Tokens>& extents) const {
    Tokens factors;
    for (Tokens extent : extents) {
        for (std::size_t i = 0; i < extent.size() && extent.size() < 200; ++i) {
            if (contains(sizes_, extent[i])) {
                continue;
            }
            if (outline_.integers.contains(extent[i])) {
                extent[i] = std::to_string(outline_.integers.at(extent[i]));
            } else if (const auto alias = outline_.aliases.find(extent[i]); alias != outline_.aliases.end()) {
                extent[i] = ")";
                extent.insert(extent.insert(extent.begin() + i, alias->second.begin(), alias->second.end()), "(");
            } else if (isWord(extent[i])) {
                return std::nullopt;
            }
        }
        std::ranges::replace(extent, std::string("/"), std::string("//"));
        if (extent.empty() || extent.size() >= 200) {
            return std::nullopt;
        }
        factors.push_back(extent.size() == 1 || extents.size() == 1 ? join(extent, " ")
                                                                    : "(" + join(extent, " ") + ")");
    }
    return factors.empty() ? std::nullopt : std::optional(join(factors, " * "));
}

Json ArgumentProposer::size() const {
    std::size_t factors = 1;
    for (const Variable& parameter : kernel_.parameters) {
        if (parameter.isBuffer()) {
            const auto own = static_cast<std::size_t>(std::ranges::count_if(lengthOf(parameter), isWord));
            factors = std::max({factors, own, parameter.extents.size()});
        }
    }
    // Large enough to time, and small enough for a CPU, by the powers to which memory and work grow.
    const std::size_t work = std::max(factors, body_.axes() + body_.loopDepth());
    const std::int64_t extent = factors > 3                ? 32
                                : factors == 3 || work > 3 ? 128
                                : work == 3                ? 512
                                : factors == 2             ? 2048
                                : work == 2                ? 8192
                                                           : 1 << 22;
    Json size = Json::object();
    for (const std::string& name : sizes_) {
        const bool fixed = outline_.integers.contains(name) && !contains(kernel_.parameters, name, &Variable::name);
        size[name] = fixed ? outline_.integers.at(name) : extent;
    }
    return size;
}

Json ArgumentProposer::byValue(const Variable& variable) {
    const auto type = outline_.numberType(variable.type);
    const std::vector<Variable>* fields = outline_.structType(variable.type);
    if (!type && fields != nullptr) {
        Json json{{"name", variable.name}, {"type", "struct"}, {"fields", Json::array()}};
        for (const Variable& field : *fields) {
            const auto own = field.pointers == 0 ? outline_.numberType(field.type) : std::nullopt;
            if (!own) {
                notes_.push_back(
                    fmt::format("The field {}.{} is not a number, and is passed as zero.", variable.name, field.name));
            }
            Json described = typeOf(field.name, own.value_or(NumberType{ElementType::UInt64}));
            if (const auto count = expressionOf(field.extents)) {
                described["count"] = countOf(*count);
            }
            described["value"] = own ? usualValue(field.name, *own) : Json(0);
            json["fields"].push_back(described);
        }
        if (outline_.language == Language::C) {
            const Tokens tagged{"struct", variable.type.back()};
            json["c_type"] = std::ranges::search(kernel_.head, tagged).empty() ? tagged[1] : join(tagged, " ");
        }
        return json;
    }
    if (!type) {
        notes_.push_back(fmt::format("The type of {}, {}, is unknown, and is taken to be int32.", variable.name,
                                     join(variable.type, " ")));
    }
    const NumberType known = type.value_or(NumberType{ElementType::Int32});
    Json json = typeOf(variable.name, known);
    json["value"] = contains(sizes_, variable.name) ? Json(variable.name) : usualValue(variable.name, known);
    return json;
}

Json ArgumentProposer::buffer(const Variable& variable, const std::string& threads) {
    auto type = variable.pointers <= 1 ? outline_.numberType(variable.type) : std::nullopt;
    std::string length = expressionOf(variable.extents).value_or(safeLength(variable));
    if (const std::vector<Variable>* fields = outline_.structType(variable.type);
        !type && fields != nullptr && !fields->empty()) {
        type = outline_.numberType(fields->front().type);
        length = fmt::format("{} * {}", fields->size(), length);
        notes_.push_back(fmt::format("Each struct in {} is taken as {} like its first field.", variable.name,
                                     counted(fields->size(), "number")));
    } else if (!type) {
        notes_.push_back(fmt::format("What {} points at is unknown, and is taken to be float32.", variable.name));
    }
    Json json = typeOf(variable.name, type.value_or(NumberType()));
    json["length"] = variable.local ? threads : length;
    const Access access = variable.constant ? Access::Read : body_.accessOf(variable.name);
    if (variable.local || access != Access::Read) {
        json["access"] = variable.local ? "local" : access == Access::Write ? "write" : "read_write";
    } else if (type && isFloating(type->element) && accumulates()) {
        json["random"] = {0, 1}; // A sum near zero has no relative precision.
    } else if (type && !isFloating(type->element)) {
        notes_.push_back(fmt::format(
            "{} holds random numbers up to 100. If they are indices, give it a fill or a file.", variable.name));
    }
    return json;
}

Json ArgumentProposer::describe(const std::string& threads) {
    Json arguments = Json::array();
    for (Variable parameter : kernel_.parameters) {
        if (parameter.name.empty()) {
            parameter.name = fmt::format("argument_{}", arguments.size() + 1);
        }
        arguments.push_back(parameter.isBuffer() ? buffer(parameter, threads) : byValue(parameter));
    }
    for (Variable symbol : outline_.symbols) {
        const auto uses = [&](const Function& function) {
            return (&function == &kernel_ || !function.isKernel()) &&
                   contains(function.body, symbol.name.substr(symbol.name.rfind(':') + 1));
        };
        if (std::ranges::none_of(outline_.functions, uses)) {
            continue;
        }
        symbol.constant = true;
        if (symbol.isBuffer() && !expressionOf(symbol.extents)) {
            symbol.extents = {{"1"}};
            notes_.push_back(fmt::format("The length of the symbol {} is unknown.", symbol.name));
        }
        arguments.push_back(symbol.isBuffer() ? buffer(symbol, threads) : byValue(symbol));
        arguments.back()["symbol"] = true;
    }
    notes_.emplace_back("The lengths of buffers and the launch are read from how the source indexes. Check them.");
    return arguments;
}

} // namespace tutti::init
