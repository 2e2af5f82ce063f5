#include "graph/task_arguments.h"

#include <cmath>
#include <numeric>

namespace tutti {
namespace {

constexpr std::size_t widestMultiple = 16;

void noteValues(ArgumentSpec& argument, const std::set<Bytes>& values) {
    if (values.size() == 1) {
        argument.value.bytes = *values.begin();
        return;
    }
    argument.multipleOf = widestMultiple;
    for (const Bytes& value : values) {
        if (std::fmod(loadElement(argument.type, value.data()), widestMultiple) != 0) {
            argument.multipleOf = 1;
        }
    }
}

} // namespace

void noteWhatTasksPass(KernelSpec& spec, const GraphPlan& plan, std::size_t use) {
    std::vector<const PlannedStep*> steps;
    for (const PlannedTask& task : plan.tasks) {
        for (const PlannedStep& step : task.steps) {
            if (step.use == use) {
                steps.push_back(&step);
            }
        }
    }
    for (ArgumentSpec& argument : spec.arguments) {
        const std::vector<ArgumentSpec>& declared = plan.uses[use].arguments;
        const std::size_t place = std::ranges::find(declared, argument.name, &ArgumentSpec::name) - declared.begin();
        std::set<Bytes> values;
        std::size_t offsets = 0; // Their greatest common divisor.
        for (const PlannedStep* step : steps) {
            const PlannedArgument& given = step->arguments.at(place);
            values.insert(given.value.empty() ? argument.value.bytes : given.value);
            offsets = std::gcd(offsets, given.offset);
        }
        if (argument.isBuffer()) {
            argument.multipleOf = offsets % widestMultiple != 0 ? std::gcd(offsets, widestMultiple) : 0;
        } else if (!values.empty()) {
            noteValues(argument, values);
        }
    }
}

} // namespace tutti
