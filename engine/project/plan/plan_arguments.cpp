// Lays out one argument as a kernel's language does, and finds its length and the source of its contents.
#include "project/plan/plan.h"

#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"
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

bool pointsAtOthers(const ProjectArgument& argument) {
    return std::ranges::any_of(argument.fields, [](const ProjectField& field) { return field.target.has_value(); });
}

TargetPlan planTarget(Space& space, std::span<const ProjectArgument> arguments, const ProjectTarget& target,
                      Language language) {
    const auto& [name, where] = target.name;
    const auto found = std::ranges::find(arguments, name, &ProjectArgument::name);
    if (found == arguments.end() || found->access == Access::Local) {
        throw Error::badInput(fmt::format("there is no buffer '{}'{}", name,
                                          suggestionOrList(name, listOf(arguments, &ProjectArgument::name))),
                              where);
    }
    if (found->access == Access::Scalar && target.offset) {
        throw Error::badInput(fmt::format("'{}' is no buffer, so a pointer to it has no offset", name),
                              target.offset->where);
    }
    for (const ProjectField& field : found->fields) {
        if (const auto next = field.target
                                  ? std::ranges::find(arguments, field.target->name.text, &ProjectArgument::name)
                                  : arguments.end();
            next != arguments.end() && pointsAtOthers(*next)) {
            throw Error::badInput(
                fmt::format("the pointers that lead through '{}' go more than two deep, or in a circle", name), where);
        }
    }
    return {static_cast<std::size_t>(found - arguments.begin()), name, found->type, storedLanes(found->lanes, language),
            formulaOf(space, target.offset)};
}

TensorMapPlan planTensorMap(Space& space, std::span<const ProjectArgument> arguments, const ProjectArgument& argument) {
    const ProjectTensorMap& map = *argument.tensorMap;
    const TargetPlan target = planTarget(space, arguments, map.target, Language::Cuda);
    if (arguments[target.argument].access == Access::Scalar || target.lanes > 1) {
        throw Error::badInput(
            fmt::format("a tensor map needs a buffer of plain numbers, and '{}' is not one", target.name),
            map.target.name.where);
    }
    return {argument.where,
            target,
            formulasOf(space, map.shape),
            formulasOf(space, map.strides),
            formulasOf(space, map.box),
            formulaOf(space, map.swizzle),
            formulaOf(space, map.l2Promotion)};
}

void layOut(Space& space, std::span<const ProjectArgument> arguments, const ProjectArgument& argument,
            Language language, ArgumentPlan& plan) {
    std::size_t widest = 1;
    for (const ProjectField& field : argument.fields) {
        const std::size_t size = traitsOf(field.type).size;
        const std::size_t lanes = storedLanes(field.lanes, language);
        const std::size_t alignment = lanes == 3                     ? size
                                      : language == Language::OpenCl ? lanes * size
                                                                     : std::min<std::size_t>(lanes * size, 16);
        const std::vector<Formula> values = formulasOf(space, field.values);
        plan.valueBytes = roundedUp(plan.valueBytes, alignment);
        for (std::size_t item = 0; item < field.count; ++item) {
            ValuePart& part = plan.parts.emplace_back(ValuePart{field.type, plan.valueBytes});
            if (field.target) {
                part.target = planTarget(space, arguments, *field.target, language);
            }
            for (std::size_t lane = 0; lane < field.lanes && !field.isPointer(); ++lane) {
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

Fill randomFillOf(Space& space, const ProjectArgument& argument) {
    Fill fill{.seed = argument.seed, .draw = argument.draw};
    if (argument.indices) { // Offsets end one past the last index.
        const Formula formula = space.addFormula(argument.high.text, argument.high.where);
        const auto last =
            static_cast<std::int64_t>(evaluateCount(space, formula)) - (argument.draw == Draw::Offsets ? 0 : 1);
        fill.high = static_cast<double>(numberFor(argument.type, last, formula));
        return fill;
    }
    fill.low = constantOf(space, argument.low, argument.type);
    fill.high = constantOf(space, argument.high, argument.type);
    if (argument.draw == Draw::Normal) {
        const auto [mean, deviation] = std::pair(fill.low, fill.high);
        if (!(deviation >= 0)) {
            throw Error::badInput("the standard deviation is below zero", argument.high.where);
        }
        fill.low = mean - deviation;
        fill.high = mean + deviation;
    }
    checkRandomRange(fill, argument.low.where);
    if (argument.density) {
        fill.density = constantOf(space, *argument.density, ElementType::Float64);
        if (!(fill.density > 0 && fill.density <= 1)) {
            throw Error::badInput("the density must be above 0, and at most 1", argument.density->where);
        }
    }
    return fill;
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
        spec.fill = randomFillOf(space, argument);
    }
    if (argument.expected) {
        plan.expected = sourceOf(space, *argument.expected, spec.type, folder, spec.expected.emplace());
    }
}

/// The place of a buffer that another holds pointers to. It must stay where it is for all configurations.
std::size_t placeOfPointedAt(Space& space, std::span<const ProjectArgument> arguments, const ProjectExpression& name,
                             Language language) {
    if (language == Language::OpenCl) {
        throw Error::badInput("in OpenCL, a buffer cannot hold another's address", name.where);
    }
    const std::size_t place = planTarget(space, arguments, {name}, language).argument;
    const ProjectArgument& target = arguments[place];
    const bool varies = (target.length && formulaOf(space, target.length)->varies) ||
                        (target.contents.element &&
                         space.addFormula(target.contents.element->text, target.contents.element->where, {"i"}).varies);
    if (target.access == Access::Scalar || target.symbol || varies) {
        throw Error::badInput(
            fmt::format("'{}' must be a buffer that is no symbol, and that does not depend on tuning parameters",
                        name.text),
            name.where);
    }
    return place;
}

} // namespace

void checkRandomRange(const Fill& fill, const Location& where) {
    if (!(fill.low <= fill.high) || !std::isfinite(fill.high - fill.low)) {
        throw Error::badInput("the lowest value is above the highest, or one is not finite", where);
    }
}

std::vector<Formula> formulasOf(Space& space, const ProjectExpressions& expressions) {
    return listOf(expressions, [&](const ProjectExpression& one) { return space.addFormula(one.text, one.where); });
}

std::optional<Formula> formulaOf(Space& space, const std::optional<ProjectExpression>& expression) {
    return expression ? std::optional(space.addFormula(expression->text, expression->where)) : std::nullopt;
}

ArgumentPlan planArgument(Space& space, std::span<const ProjectArgument> arguments, const ProjectArgument& argument,
                          Language language, const Path& folder) {
    ArgumentPlan plan{
        {.name = argument.name,
         .type = argument.type,
         .access = argument.access,
         .aggregate =
             argument.access == Access::Scalar && (argument.isStruct || argument.tensorMap || argument.lanes > 1),
         .cType = argument.cType,
         .symbol = argument.symbol && language != Language::OpenCl,
         .pointer = !argument.isStruct && argument.fields.size() == 1 && argument.fields.front().isPointer()}};
    ArgumentSpec& spec = plan.spec;
    plan.lanes = storedLanes(argument.lanes, language);
    plan.shape = formulasOf(space, argument.shape);
    plan.length = formulaOf(space, argument.length);
    if (argument.tensorMap) {
        plan.tensorMap = planTensorMap(space, arguments, argument);
        plan.tensorMap->isDescriptor = language == Language::Triton;
    } else if (argument.access == Access::Scalar) {
        layOut(space, arguments, argument, language, plan);
    } else if (spec.isBuffer()) {
        planBuffer(space, argument, folder, plan);
        checkVariation(argument, plan);
        spec.pointsInto = listOf(argument.pointsInto, [&](const ProjectExpression& name) {
            return placeOfPointedAt(space, arguments, name, language);
        });
        if (!spec.pointsInto.empty() && plan.varies()) {
            throw Error::badInput("a buffer that holds pointers cannot depend on tuning parameters", argument.where);
        }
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
