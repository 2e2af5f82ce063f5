#include "kernel/plan/argument_plan.h"

#include "core/parallel.h"
#include "core/run_control.h"
#include "core/text.h"
#include "kernel/plan/data_file.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

std::string tabulated(const Space& space, const Formula& formula, const ArgumentSpec& spec, const std::stop_token& stop,
                      const std::vector<Value>& locals, const Configuration& configuration) {
    std::string bytes(spec.bytes(), '\0');
    const std::size_t size = traitsOf(spec.type).size;
    const auto store = [&](std::size_t index, const Value& value) {
        throwIfStopped(stop);
        storeElement(spec.type, numberFor(spec.type, value, formula),
                     reinterpret_cast<std::byte*>(&bytes[index * size]));
    };
    const std::size_t share = std::max<std::size_t>(spec.length / usableCores() + 1, 10'000);
    forEachInParallel((spec.length + share - 1) / share, [&](std::size_t part) {
        space.tabulate(formula, part * share, std::min((part + 1) * share, spec.length), store, locals, configuration);
    });
    return bytes;
}

PassedValue scalarValueOf(const ArgumentPlan& plan, const Space& space, const Configuration& configuration) {
    PassedValue passed{Bytes(plan.valueBytes)};
    std::vector<std::string> texts;
    for (const auto& [type, offset, numbers, target] : plan.parts) {
        if (target) {
            texts.push_back(target->describe(passed.pointers[offset] = target->evaluate(space, configuration)));
        } else if (numbers.empty()) {
            texts.emplace_back("null");
        }
        for (std::size_t lane = 0; lane < numbers.size(); ++lane) {
            const Value number = space.evaluate(numbers[lane], configuration);
            storeElement(type, numberFor(type, number, numbers[lane]),
                         &passed.bytes[offset + lane * traitsOf(type).size]);
            texts.push_back(toText(number));
        }
    }
    passed.text = plan.spec.name + "=" + (plan.spec.aggregate ? "{" + join(texts, ", ") + "}" : join(texts, ""));
    return passed;
}

/// Such as "4,160 elements in A for PAD=1". It names all that the buffer's contents depend on.
std::string describeLayout(const ArgumentPlan& plan, std::size_t length, const Space& space,
                           const Configuration& configuration) {
    NamedValues inputs;
    if (plan.contents && plan.contents->element) {
        for (const std::size_t parameter : space.parametersOf(*plan.contents->element)) {
            inputs.push_back({space.parameters()[parameter], configuration.at(parameter)});
        }
    }
    return fmt::format("{} in {}{}", counted(length, "element"), plan.spec.name,
                       inputs.empty() ? "" : " for " + toText(inputs));
}

} // namespace

std::string contentsOf(const Space& space, const DataSource& source, const ArgumentSpec& spec,
                       const std::stop_token& stop, const std::vector<Value>& locals,
                       const Configuration& configuration) {
    std::string bytes = source.element ? tabulated(space, *source.element, spec, stop, locals, configuration)
                                       : readDataFile(source.file, spec.type, source.order);
    if (bytes.size() != spec.bytes()) {
        throw Error::badInput(fmt::format("it holds {} of the type {}, but '{}' has {}",
                                          counted(bytes.size() / traitsOf(spec.type).size, "number"),
                                          traitsOf(spec.type).name, spec.name, withThousands(spec.length)),
                              {source.file});
    }
    return bytes;
}

bool ArgumentPlan::varies() const {
    const auto hasVaryingNumber = [](const ValuePart& part) {
        return std::ranges::any_of(part.numbers, &Formula::varies) || (part.target && part.target->varies());
    };
    return (length && length->varies) || (contents && contents->element && contents->element->varies) ||
           std::ranges::any_of(parts, hasVaryingNumber) || (tensorMap && tensorMap->varies());
}

ArgumentSpec ArgumentPlan::specFor(const Space& space, const Configuration& configuration) const {
    ArgumentSpec made = spec;
    made.varies = varies();
    if (tensorMap) {
        made.value = tensorMap->evaluate(spec.name, space, configuration);
    } else if (spec.access == Access::Scalar) {
        made.value = scalarValueOf(*this, space, configuration);
    } else if (spec.access == Access::Local) {
        const std::size_t bytes =
            evaluateCount(space, length.value(), configuration) * lanes * traitsOf(spec.type).size;
        made.value = {.localBytes = bytes,
                      .text = fmt::format("{} of local memory for {}", counted(bytes, "byte"), spec.name)};
    } else {
        if (length) { // Some configurations may need no scratch at all.
            made.length = lanes * evaluateCount(space, *length, configuration, spec.access == Access::Scratch ? 0 : 1);
        }
        made.shape.clear();
        for (const Formula& dimension : shape) {
            made.shape.push_back(evaluateCount(space, dimension, configuration, 0));
        }
        if (!shape.empty() && lanes > 1) {
            made.shape.push_back(lanes);
        }
        if (made.varies) {
            made.value.text = describeLayout(*this, made.length, space, configuration);
        }
    }
    return made;
}

} // namespace tutti
