#include "space/lanai/program.h"

#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace tutti::lanai {
namespace {

bool isListOrRange(const Object& object) {
    return object.type() == Object::Type::List || object.type() == Object::Type::Range;
}

/// An assignment that mentions parameters cannot be computed ahead, so its form decides whether it declares one.
bool looksLikeParameter(const Definition& assignment) {
    const Expression& value = assignment.body[0].expressions[0];
    const std::string_view called = value.builtin != nullptr ? value.builtin->name : "";
    return value.kind == Expression::Kind::List || value.kind == Expression::Kind::Comprehension || called == "range" ||
           called == "list";
}

} // namespace

Object parameterValues(const Definition& parameter, Object result) {
    if (!result.isSequence()) {
        result = Object::sequence(Object::Type::List, {result});
    }
    const auto refuse = [&](const std::string& what, bool limit = false) {
        throw Fault{fmt::format("parameter '{}' {}", parameter.name, what), parameter.at, limit};
    };
    if (result.length() > maxRangeParameterLength) {
        refuse(fmt::format("has {}; the limit is {}", counted(result.length(), "value"),
                           withThousands(maxRangeParameterLength)),
               true);
    }
    for (std::size_t i = 0; result.type() != Object::Type::Range && i < result.length(); ++i) {
        const Object value = result.item(i);
        if (!value.isScalar()) {
            refuse(fmt::format("takes numbers, strings and booleans, not {}", value.typeName()));
        } else if (value.type() == Object::Type::Float && !std::isfinite(value.asReal())) {
            refuse("takes finite numbers only");
        } else if (value.type() == Object::Type::String &&
                   value.text().find_first_of(std::string_view("\n\r\0", 3)) != std::string::npos) {
            refuse("has a value with a line break, which no macro can hold");
        }
    }
    return result;
}

Program::Program(Module module, Surroundings surroundings, Settings settings)
    : module_(std::move(module)), surroundings_(std::move(surroundings)), settings_(std::move(settings)),
      ownDefinitions_(module_.definitions.size()) {
    declareNames();
    for (std::size_t slot = 0; slot < ownDefinitions_; ++slot) {
        resolve(module_.definitions[slot], module_, names_);
    }
    steps_.resize(module_.definitions.size());
    constants_.resize(module_.definitions.size());
    for (std::size_t slot = 0; slot < ownDefinitions_; ++slot) {
        std::vector<std::size_t> path;
        classify(slot, path);
        if (steps_[slot].role == Role::Parameter) {
            parameters_.push_back(slot);
        }
        if (parameters_.size() > maxParameters) {
            throw Fault{fmt::format("a space may have at most {} parameters", maxParameters), definition(slot).at};
        }
    }
    orderSteps();
}

void Program::declareNames() {
    for (std::size_t slot = 0; slot < ownDefinitions_; ++slot) {
        const Definition& declared = definition(slot);
        if (declared.kind == Definition::Kind::Condition) {
            continue; // Nothing can refer to a condition, so two may share a name.
        }
        const auto [earlier, isNew] = names_.emplace(declared.name, slot);
        if (!isNew) {
            throw Fault{
                fmt::format("'{}' is already defined on line {}", declared.name, definition(earlier->second).at.line),
                declared.at};
        }
    }
    for (const auto& entry : surroundings_) {
        if (names_.emplace(entry.first, module_.definitions.size()).second) {
            module_.definitions.push_back({.name = entry.first});
        }
    }
}

std::vector<std::string> Program::settableNames() const {
    std::vector<std::string> names;
    for (const auto& [name, slot] : names_) {
        if (steps_[slot].role != Role::Helper && steps_[slot].role != Role::Unknown) {
            names.push_back(name);
        }
    }
    return names;
}

std::set<std::size_t> Program::valuesUsedBy(std::size_t slot) const {
    std::set<std::size_t> values;
    std::set<std::size_t> helpers;
    for (std::vector<std::size_t> pending{slot}; !pending.empty();) {
        const Definition& user = definition(pending.back());
        pending.pop_back();
        for (const std::size_t used : user.uses) {
            if (definition(used).kind != Definition::Kind::Helper) {
                values.insert(used);
            } else if (helpers.insert(used).second) {
                pending.push_back(used);
            }
        }
    }
    return values;
}

std::set<std::size_t> Program::inputsOf(std::size_t slot, std::vector<std::size_t>& path) {
    std::set<std::size_t> inputs;
    for (const std::size_t used : valuesUsedBy(slot)) {
        classify(used, path);
        if (steps_[used].role != Role::Constant) {
            inputs.insert(used);
        }
    }
    return inputs;
}

void Program::classify(std::size_t slot, std::vector<std::size_t>& path) {
    Step& step = steps_[slot];
    if (step.role != Role::Unknown) {
        return;
    }
    step.slot = slot;
    if (definition(slot).kind == Definition::Kind::Helper) {
        step.role = Role::Helper;
        return;
    }
    if (auto first = std::ranges::find(path, slot); first != path.end()) {
        std::string cycle;
        for (; first != path.end(); ++first) {
            cycle += definition(*first).name + " -> ";
        }
        throw Fault{"these definitions form a cycle: " + cycle + definition(slot).name, definition(slot).at};
    }
    if (path.size() > maxExpressionDepth) {
        throw Fault{fmt::format("at most {} definitions in a row may use later ones", maxExpressionDepth),
                    definition(slot).at};
    }
    path.push_back(slot);
    step.inputs = inputsOf(slot, path);
    path.pop_back();
    if (definition(slot).kind == Definition::Kind::Condition) {
        step.role = Role::Condition;
    } else {
        classifyValue(step);
    }
}

void Program::classifyValue(Step& step) {
    const Definition& declared = definition(step.slot);
    const auto setting = settings_.find(declared.name);
    const bool isSet = setting != settings_.end();
    bool parameter = declared.kind == Definition::Kind::Iterator;

    if (!step.inputs.empty()) {
        parameter = parameter || looksLikeParameter(declared);
        if (parameter || !isSet) {
            step.role = parameter ? Role::Parameter : Role::Derived;
            step.pin = isSet ? parameterValues(declared, setting->second) : Object();
            return;
        }
        step.inputs.clear();
    } else if (!declared.body.empty() || parameter) {
        // A setting may replace the very value that could not be computed.
        constants_[step.slot] = computeNow(declared);
        if (!isSet && !constants_[step.slot].isUsable()) {
            throw constants_[step.slot].fault();
        }
        parameter = parameter || isListOrRange(constants_[step.slot]);
    } else if (!isSet) {
        constants_[step.slot] = Object::fromValue(surroundings_.at(declared.name)());
    }

    Object& value = constants_[step.slot];
    if (isSet) {
        value = setting->second;
        if (!parameter && isListOrRange(value)) {
            throw Fault{fmt::format("'{}' is a constant, so it cannot be set to a list", declared.name), declared.at};
        }
    }
    step.role = parameter ? Role::Parameter : Role::Constant;
    if (parameter) {
        step.fixedValues = parameterValues(declared, std::exchange(value, {}));
    }
}

Object Program::computeNow(const Definition& definition) {
    Interpreter interpreter(module_, constants_);
    Object value = interpreter.attempt(definition);
    integerDivisions_.insert(interpreter.integerDivisions().begin(), interpreter.integerDivisions().end());
    return value;
}

void Program::orderSteps() {
    std::vector<bool> placed(steps_.size());
    const auto ready = [&](const Step& step) {
        return !placed[step.slot] && std::ranges::all_of(step.inputs, [&](std::size_t input) { return placed[input]; });
    };
    const auto placeNext = [&](Role role) {
        const auto next =
            std::ranges::find_if(steps_, [&](const Step& step) { return step.role == role && ready(step); });
        if (next != steps_.end()) {
            placed[next->slot] = true;
            order_.push_back(*next);
        }
        return next != steps_.end();
    };
    // Conditions go first, since what they remove needs no further work.
    while (placeNext(Role::Condition) || placeNext(Role::Derived) || placeNext(Role::Parameter)) {
    }
}

std::size_t Program::addFormula(Expression expression, std::vector<Argument> locals) {
    Definition formula = Definition::assignment({}, {}, std::move(expression));
    if (!locals.empty()) {
        formula.kind = Definition::Kind::Helper;
    }
    formula.arguments = std::move(locals);
    resolve(formula, module_, names_);
    module_.definitions.push_back(std::move(formula));
    constants_.emplace_back();
    steps_.emplace_back();

    const std::size_t slot = steps_.size() - 1;
    std::vector<std::size_t> path;
    steps_[slot].inputs = inputsOf(slot, path);
    return slot;
}

} // namespace tutti::lanai
