#include "space/interpretation.h"

#include "core/run_control.h"
#include "core/text.h"
#include "space/lanai/program.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

using lanai::Fault;
using lanai::Object;
using lanai::Role;
using lanai::Step;

/// The values of a space's names, as its steps are taken.
class Scope {
public:
    explicit Scope(const Space& space)
        : program(space.program()), globals(program.constants()), interpreter_(program.module(), globals) {}

    /// A parameter's values, or another step's value. A fault that a condition could excuse gives a Failed object.
    Object compute(const Step& step) {
        if (step.fixedValues.isUsable()) {
            return step.fixedValues;
        }
        Object value = interpreter_.attempt(program.definition(step.slot));
        try {
            return step.role == Role::Parameter && value.isUsable()
                       ? parameterValues(program.definition(step.slot), value)
                       : value;
        } catch (const Fault& fault) {
            if (fault.limit) {
                throw;
            }
            return Object::failed(fault);
        }
    }

    std::size_t placeOf(const Step& parameter) const {
        return std::ranges::find(program.parameters(), parameter.slot) - program.parameters().begin();
    }

    /// "a=1 b=2", for those of the slots that have simple values.
    template <typename Slots>
    std::string describe(const Slots& slots) const {
        NamedValues known;
        for (const std::size_t slot : slots) {
            if (globals[slot].isScalar()) {
                known.push_back({program.definition(slot).name, globals[slot].asValue()});
            }
        }
        return toText(known);
    }

    const lanai::Program& program;
    std::vector<Object> globals;

private:
    lanai::Interpreter interpreter_;
};

bool keptByPin(const Step& step, const Object& value) {
    return !step.pin.isUsable() || compare(lanai::Operator::In, value, step.pin);
}

struct Loops {
    /// Runs the steps from `index` on. `failure` is the first fault on the way here.
    void descend(std::size_t index, Object failure) {
        const std::vector<Step>& steps = scope.program.steps();
        for (; index < steps.size(); ++index) {
            const Step& step = steps[index];
            Object value = scope.compute(step);
            if (!value.isUsable()) {
                if (failure.type() != Object::Type::Failed) {
                    failure = value;
                }
            } else if (step.role == Role::Parameter) {
                loop(index, value, failure);
                return;
            } else if (step.role == Role::Condition && value.truth()) {
                return;
            }
            scope.globals[step.slot] = std::move(value);
        }
        if (failure.type() == Object::Type::Failed) {
            const std::string known = scope.describe(scope.program.parameters());
            throw Fault{failure.fault().cause + (known.empty() ? "" : ", when " + known), failure.fault().at};
        }
        if (visit) {
            Configuration configuration;
            for (const std::size_t slot : scope.program.parameters()) {
                configuration.push_back(scope.globals[slot].asValue());
            }
            visit(configuration);
        }
    }

    void loop(std::size_t index, const Object& values, const Object& failure) {
        const Step& step = scope.program.steps()[index];
        const auto given = chosen.find(scope.placeOf(step));
        for (std::size_t i = 0; i < (given != chosen.end() ? 1 : values.length()); ++i) {
            throwIfStopped(stop);
            scope.globals[step.slot] = given != chosen.end() ? Object::fromValue(given->second) : values.item(i);
            if (keptByPin(step, scope.globals[step.slot])) {
                descend(index + 1, failure);
            }
        }
    }

    Scope scope;
    const std::map<std::size_t, Value>& chosen;
    const std::function<void(const Configuration&)>& visit;
    const std::stop_token& stop;
};

std::string someOf(const Object& values) {
    constexpr std::size_t most = 6;
    std::vector<std::string> texts;
    for (std::size_t i = 0; i < std::min(values.length(), most); ++i) {
        const bool gap = values.length() > most && i == most - 2;
        texts.push_back(gap ? "…" : toText(values.item(i == most - 1 ? values.length() - 1 : i).asValue()));
    }
    return texts.empty() ? "it has none" : join(texts, ", ");
}

std::vector<Exclusion> examine(const Space& space, const Configuration& configuration, bool all) try {
    Scope scope(space);
    std::vector<Exclusion> found;
    std::vector<Exclusion> faults;
    for (const Step& step : scope.program.steps()) {
        const lanai::Definition& definition = scope.program.definition(step.slot);
        const Object value = scope.compute(step);
        Object& own = scope.globals[step.slot];
        own = step.role == Role::Parameter ? Object::fromValue(configuration.at(scope.placeOf(step))) : value;
        const auto exclusion = [&](const std::string& text) {
            const std::string inputs = scope.describe(definition.uses);
            return Exclusion{definition.name,
                             {space.file(), definition.at.line, definition.at.column},
                             inputs.empty() ? text : fmt::format("{}, with {}", text, inputs)};
        };
        if (!value.isUsable()) {
            faults.push_back(exclusion("fails: " + value.fault().cause));
        } else if (step.role == Role::Condition && value.truth()) {
            found.push_back(exclusion("removes it"));
        } else if (step.role == Role::Parameter &&
                   !(compare(lanai::Operator::In, own, value) && keptByPin(step, own))) {
            found.push_back(exclusion(fmt::format("cannot be {} ({})", toText(own.asValue()),
                                                  someOf(keptByPin(step, own) ? value : step.pin))));
            found.back().unlisted = true;
        }
        if (!all && !found.empty()) {
            break;
        }
    }
    return found.empty() ? faults : found;
} catch (const Fault& fault) {
    throw space.errorFrom(fault);
}

} // namespace

void interpret(const Space& space, const std::map<std::size_t, Value>& chosen,
               const std::function<void(const Configuration&)>& visit, const std::stop_token& stop) try {
    Loops{Scope(space), chosen, visit, stop}.descend(0, {});
} catch (const Fault& fault) {
    throw space.errorFrom(fault);
}

std::optional<Configuration> completed(const Space& space, const NamedValues& given) try {
    Scope scope(space);
    Configuration configuration(space.parameters().size());
    for (const Step& step : scope.program.steps()) {
        Object value = step.role == Role::Condition ? Object() : scope.compute(step);
        if (step.role == Role::Parameter) {
            const Value* wanted = findValue(given, scope.program.definition(step.slot).name);
            const Object& values = step.pin.isUsable() ? step.pin : value;
            if (wanted == nullptr && (!values.isUsable() || values.length() == 0)) {
                return std::nullopt;
            }
            value = wanted != nullptr ? Object::fromValue(*wanted) : values.item(0);
            configuration[scope.placeOf(step)] = value.asValue();
        }
        scope.globals[step.slot] = std::move(value);
    }
    return configuration;
} catch (const Fault& fault) {
    throw space.errorFrom(fault);
}

std::vector<Exclusion> exclusionsOf(const Space& space, const Configuration& configuration) {
    return examine(space, configuration, true);
}

std::vector<Exclusion> exclusionsOfTyped(const Space& space, const std::string& text) {
    checkSettings(Setting::parseAll(text), space.parameters(), {});
    const NamedValues values = Setting::valuesOf(text);
    std::vector<std::string> missing;
    for (const Space::Declaration& parameter : space.declarations()) {
        if (findValue(values, parameter.name) == nullptr && parameter.length != 1) {
            missing.push_back(parameter.name);
        }
    }
    if (!missing.empty()) {
        throw Error::badInput("the configuration also needs " + join(missing, ", "));
    }
    return exclusionsOf(space, completed(space, values).value());
}

bool isValid(const Space& space, const Configuration& configuration) {
    return examine(space, configuration, false).empty();
}

} // namespace tutti
