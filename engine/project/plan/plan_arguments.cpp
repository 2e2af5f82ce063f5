// Lays out one argument as a kernel's language does, and finds its length and the source of its contents.
#include "project/plan/plan.h"

#include "core/pattern.h"
#include "kernel/plan/data_file.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

/// OpenCL stores a vector of three as one of four.
std::size_t storedLanes(std::size_t lanes, Language language) {
    return lanes == 3 && language == Language::OpenCl ? 4 : lanes;
}

std::size_t roundedUp(std::size_t offset, std::size_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

void layOut(Space& space, const ProjectArgument& argument, Language language, ArgumentPlan& plan) {
    std::size_t widest = 1;
    for (const ProjectField& field : argument.fields) {
        const std::size_t size = traitsOf(field.type).size;
        const std::size_t lanes = storedLanes(field.lanes, language);
        const std::size_t alignment = lanes == 3                     ? size
                                      : language == Language::OpenCl ? lanes * size
                                                                     : std::min<std::size_t>(lanes * size, 16);
        std::vector<Formula> values;
        for (const ProjectExpression& value : field.values) {
            values.push_back(space.addFormula(value.text, value.where));
        }
        plan.valueBytes = roundedUp(plan.valueBytes, alignment);
        for (std::size_t item = 0; item < field.count; ++item) {
            ValuePart& part = plan.parts.emplace_back(ValuePart{field.type, plan.valueBytes});
            for (std::size_t lane = 0; lane < field.lanes; ++lane) {
                part.numbers.push_back(values[(item * field.lanes + lane) % values.size()]);
            }
            plan.valueBytes += lanes * size;
        }
        widest = std::max(widest, alignment);
    }
    plan.valueBytes = roundedUp(plan.valueBytes, widest);
}

double constantOf(Space& space, const ProjectExpression& expression, ElementType type) {
    const Formula formula = space.addFormula(expression.text, expression.where);
    return static_cast<double>(numberFor(type, space.evaluate(formula), formula));
}

/// A constant goes into `fill`, where a worker can repeat it; anything else needs a source.
std::optional<DataSource> sourceOf(Space& space, const ProjectData& data, ElementType type, const Path& folder,
                                   Fill& fill) {
    static const Pattern index(R"(\bi\b)");
    if (data.file) {
        const TextTemplate name(space, data.file->text, data.file->where);
        const Path file = (folder / name.expand(space, {}, toText)).lexically_normal();
        requireFile(file, data.file->where);
        return DataSource{.file = file, .order = data.order};
    }
    const Formula element = space.addFormula(data.element->text, data.element->where, {"i"});
    if (!index.find(data.element->text) && !element.varies) {
        fill.low = fill.high = constantOf(space, *data.element, type);
        if (isFloating(type) || std::abs(fill.low) < 0x1p53) {
            return std::nullopt;
        }
    }
    return DataSource{element};
}

/// Every configuration is compared with one right answer, so only what is never verified may follow the parameters.
void checkVariation(const ProjectArgument& argument, const ArgumentPlan& plan) {
    const auto varying = [](const std::optional<Formula>& formula) {
        return formula && formula->varies ? &*formula : nullptr;
    };
    const Formula* formula = varying(plan.length);
    if (formula != nullptr && argument.contents.file) {
        throw Error::badInput(fmt::format("'{}' comes from a file, so its length cannot depend on tuning parameters; "
                                          R"(give it a "fill" instead)",
                                          argument.name),
                              formula->where);
    }
    for (const std::optional<DataSource>* source : {&plan.contents, &plan.expected}) {
        if (formula == nullptr && *source) {
            formula = varying((*source)->element);
        }
    }
    if (formula != nullptr && argument.isOutput()) {
        throw Error::badInput(
            fmt::format(R"('{}' is an output, so "{}" cannot depend on tuning parameters: every )"
                        R"(configuration must give the same answer. Only "read" and "scratch" buffers can)",
                        argument.name, formula->text),
            formula->where);
    }
}

void planBuffer(Space& space, const ProjectArgument& argument, const Path& folder, ArgumentPlan& plan) {
    ArgumentSpec& spec = plan.spec;
    spec.tolerance = argument.tolerance;
    spec.sparse = argument.sparse;
    spec.constant = argument.constant;
    spec.filled = argument.filled;
    if (argument.contents.element || argument.contents.file) {
        plan.contents = sourceOf(space, argument.contents, spec.type, folder, spec.fill);
    } else {
        spec.fill = {constantOf(space, argument.low, spec.type), constantOf(space, argument.high, spec.type),
                     argument.seed};
        checkRandomRange(spec.fill, argument.low.where);
    }
    if (argument.expected) {
        plan.expected = sourceOf(space, *argument.expected, spec.type, folder, spec.expected.emplace());
    }
}

} // namespace

void checkRandomRange(const Fill& fill, const Location& where) {
    if (!(fill.low <= fill.high) || !std::isfinite(fill.high - fill.low)) {
        throw Error::badInput("the lowest value is above the highest, or one is not finite", where);
    }
}

ArgumentPlan planArgument(Space& space, const ProjectArgument& argument, Language language, const Path& folder) {
    ArgumentPlan plan{{.name = argument.name,
                       .type = argument.type,
                       .access = argument.access,
                       .aggregate = argument.access == Access::Scalar && (argument.isStruct || argument.lanes > 1),
                       .cType = argument.cType,
                       .symbol = argument.symbol && language != Language::OpenCl}};
    ArgumentSpec& spec = plan.spec;
    plan.lanes = storedLanes(argument.lanes, language);
    if (argument.length) {
        plan.length = space.addFormula(argument.length->text, argument.length->where);
    }
    if (argument.access == Access::Scalar) {
        layOut(space, argument, language, plan);
    } else if (spec.isBuffer()) {
        planBuffer(space, argument, folder, plan);
        checkVariation(argument, plan);
    }
    if (spec.isBuffer() && !plan.length) {
        spec.length = readDataFile(plan.contents->file, spec.type).size() / traitsOf(spec.type).size;
        if (spec.length == 0) {
            throw Error::badInput("it holds no numbers", {plan.contents->file});
        }
    }
    if (!plan.varies()) {
        spec = plan.specFor(space, {});
    }
    return plan;
}

} // namespace tutti
