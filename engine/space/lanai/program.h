// A LANAI file, understood: its constants computed, and its other definitions put in the order of nested loops.
#pragma once

#include "space/lanai/interpreter.h"
#include "space/lanai/resolver.h"

#include <functional>

namespace tutti::lanai {

enum class Role : std::uint8_t { Unknown, Helper, Constant, Parameter, Derived, Condition };

struct Step {
    std::size_t slot = 0;
    Role role = Role::Unknown;
    std::set<std::size_t> inputs; ///< The parameters and derived values that it reads, through helpers too.
    Object fixedValues;           ///< Of a parameter whose values depend on no other.
    Object pin;                   ///< Of a pinned parameter whose values do: the ones to keep.
};

class Program {
public:
    using Surroundings = std::map<std::string, std::function<Value()>>;
    using Settings = std::map<std::string, Object>;

    /// A name in `surroundings` is looked up only if the text uses it and does not define it.
    Program(Module module, Surroundings surroundings, Settings settings);

    const Definition& definition(std::size_t slot) const { return module_.definitions[slot]; }
    /// Slots in declaration order.
    const std::vector<std::size_t>& parameters() const { return parameters_; }
    /// Each parameter opens a loop, and each other step stands in the outermost loop that has its inputs.
    const std::vector<Step>& steps() const { return order_; }
    const Module& module() const { return module_; }
    /// The globals before any loop has begun.
    const std::vector<Object>& constants() const { return constants_; }
    /// Each `/` between integers that computing the constants met.
    const std::set<Position>& integerDivisions() const { return integerDivisions_; }
    std::vector<std::string> settableNames() const;

    /// Adds an expression over the file's names and over any locals, outside the loops, and returns its slot.
    std::size_t addFormula(Expression expression, std::vector<Argument> locals);
    /// The parameters and derived values that the formula reads.
    const std::set<std::size_t>& inputsOfFormula(std::size_t slot) const { return steps_.at(slot).inputs; }

private:
    void declareNames();
    std::set<std::size_t> valuesUsedBy(std::size_t slot) const;
    /// `path` holds the definitions being classified, each waiting for the next.
    std::set<std::size_t> inputsOf(std::size_t slot, std::vector<std::size_t>& path);
    void classify(std::size_t slot, std::vector<std::size_t>& path);
    void classifyValue(Step& step);
    Object computeNow(const Definition& definition);
    void orderSteps();

    Module module_;
    Surroundings surroundings_;
    Settings settings_;
    GlobalNames names_;
    std::size_t ownDefinitions_;
    std::vector<Object> constants_;
    std::vector<Step> steps_; ///< By slot.
    std::vector<Step> order_;
    std::vector<std::size_t> parameters_;
    std::set<Position> integerDivisions_;
};

/// What a parameter's definition gave, as a sequence of values that a parameter can take.
Object parameterValues(const Definition& parameter, Object result);

} // namespace tutti::lanai
