#include "space/enumerate.h"

#include "core/run_control.h"
#include "core/text.h"
#include "space/lanai/program.h"

#include <fmt/format.h>

namespace tutti {
namespace {

using lanai::Fault;
using lanai::Object;
using lanai::Role;
using lanai::Step;

class Enumerator {
public:
    Enumerator(const Space& space, const std::function<void(const Configuration&)>& visit, std::stop_token stop)
        : space_(space), program_(space.program()), steps_(program_.steps()), visit_(visit), stop_(std::move(stop)),
          globals_(program_.constants()), interpreter_(program_.module(), globals_), removed_(steps_.size()),
          configuration_(program_.parameters().size()) {}

    Enumeration run() {
        try {
            descend(0, nullptr);
        } catch (const Fault& fault) {
            throw space_.errorFrom(fault);
        }
        for (std::size_t i = 0; i < steps_.size(); ++i) {
            if (removed_[i] != 0) {
                result_.activeConditions.push_back(program_.definition(steps_[i].slot).name);
            }
        }
        addWarnings();
        return result_;
    }

private:
    /// Runs the steps from `index` on. `failure` is the first fault on the way here: it becomes an error only if
    /// no condition removes the configuration.
    void descend(std::size_t index, const Object* failure) {
        Object ownFailure;
        for (; index < steps_.size(); ++index) {
            const Step& step = steps_[index];
            Object value = step.role == Role::Parameter ? valuesOf(step) : attempt(step);
            if (!value.isUsable()) {
                if (failure == nullptr) {
                    ownFailure = value;
                    failure = &ownFailure;
                }
            } else if (step.role == Role::Parameter) {
                loop(index, value, failure);
                return;
            } else if (step.role == Role::Condition && value.truth()) {
                removed_[index] = 1;
                return;
            } else if (value.type() == Object::Type::List || value.type() == Object::Type::Range) {
                derivedLists_.insert(step.slot);
            }
            globals_[step.slot] = std::move(value);
        }
        if (failure != nullptr) {
            throw withConfiguration(failure->fault());
        }
        emit();
    }

    void loop(std::size_t index, const Object& values, const Object* failure) {
        const Step& step = steps_[index];
        const std::size_t length = values.length();
        for (std::size_t i = 0; i < length; ++i) {
            throwIfStopped(stop_);
            globals_[step.slot] = values.item(i);
            if (!step.pin.isUsable() || compare(lanai::Operator::In, globals_[step.slot], step.pin)) {
                descend(index + 1, failure);
            }
        }
    }

    Object attempt(const Step& step) { return interpreter_.attempt(program_.definition(step.slot)); }

    Object valuesOf(const Step& step) {
        if (step.fixedValues.isUsable()) {
            return step.fixedValues;
        }
        Object values = attempt(step);
        try {
            return values.isUsable() ? parameterValues(program_.definition(step.slot), values) : values;
        } catch (const Fault& fault) {
            if (fault.limit) {
                throw;
            }
            return Object::failed(fault);
        }
    }

    void emit() {
        ++result_.valid;
        if (visit_) {
            for (std::size_t i = 0; i < configuration_.size(); ++i) {
                configuration_[i] = globals_[program_.parameters()[i]].asValue();
            }
            visit_(configuration_);
        }
    }

    Fault withConfiguration(Fault fault) const {
        NamedValues known;
        for (const std::size_t slot : program_.parameters()) {
            if (globals_[slot].isScalar()) {
                known.push_back({program_.definition(slot).name, globals_[slot].asValue()});
            }
        }
        fault.cause += known.empty() ? "" : ", when " + toText(known);
        return fault;
    }

    void addWarnings() {
        const auto warn = [this](lanai::Position at, std::string text) {
            result_.warnings.push_back({{space_.file(), at.line, at.column}, std::move(text)});
        };
        std::set<lanai::Position> divisions = program_.integerDivisions();
        divisions.insert(interpreter_.integerDivisions().begin(), interpreter_.integerDivisions().end());
        for (const lanai::Position at : divisions) {
            warn(at, "'/' between integers gives a float, as in Python 3; write '//' to round down");
        }
        for (const Step& step : steps_) {
            if (step.role == Role::Derived && derivedLists_.contains(step.slot)) {
                const lanai::Definition& derived = program_.definition(step.slot);
                warn(derived.at, fmt::format("'{}' is a derived value that holds a list, and is not tuned; to make it "
                                             "a parameter, write list(...) round it",
                                             derived.name));
            }
            if (const auto repeated = repeatedValue(step.fixedValues)) {
                const lanai::Definition& parameter = program_.definition(step.slot);
                warn(parameter.at, fmt::format("'{}' lists {} more than once, so some configurations are counted twice",
                                               parameter.name, toText(*repeated)));
            }
        }
    }

    static std::optional<Value> repeatedValue(const Object& values) {
        if (values.isSequence() && values.type() != Object::Type::Range) {
            std::set<Value> seen;
            for (const Object& value : values.items()) {
                if (!seen.insert(value.asValue()).second) {
                    return value.asValue();
                }
            }
        }
        return std::nullopt;
    }

    const Space& space_;
    const lanai::Program& program_;
    const std::vector<Step>& steps_;
    const std::function<void(const Configuration&)>& visit_;
    std::stop_token stop_;
    std::vector<Object> globals_;
    lanai::Interpreter interpreter_;
    std::vector<char> removed_;
    std::set<std::size_t> derivedLists_;
    Configuration configuration_;
    Enumeration result_;
};

} // namespace

std::string Enumeration::whyEmpty() const {
    return activeConditions.empty() ? "a parameter has no values"
                                    : "they are all removed by " + join(activeConditions, ", ");
}

Enumeration enumerate(const Space& space, const std::function<void(const Configuration&)>& visit,
                      const std::stop_token& stop) {
    return Enumerator(space, visit, stop).run();
}

} // namespace tutti
