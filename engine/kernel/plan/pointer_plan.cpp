#include "kernel/plan/pointer_plan.h"

#include "core/lists.h"
#include "core/text.h"

#include <fmt/format.h>

namespace tutti {
namespace {

std::size_t oneOf(const std::array<std::size_t, 4>& choices, const Formula& formula, const Space& space,
                  const Configuration& configuration) {
    const std::size_t bytes = evaluateCount(space, formula, configuration, 0);
    if (!contains(choices, bytes)) {
        throw Error::badInput(
            fmt::format("\"{}\" is {}, but must be one of {}", formula.text, bytes, fmt::join(choices, ", ")),
            formula.where);
    }
    return bytes;
}

/// The limits are those of cuTensorMapEncodeTiled.
std::optional<std::string> limitPassedBy(const TensorMap& map) {
    constexpr std::size_t alignment = 16;
    constexpr std::size_t widestBox = 256;
    constexpr std::size_t longestDimension = std::size_t{1} << 32;
    const std::size_t rowBytes = map.box.back() * traitsOf(map.type).size;
    if (const std::size_t widest = std::ranges::max(map.box); widest > widestBox) {
        return fmt::format("its box is {} elements wide, and the limit is {}", widest, widestBox);
    }
    if (rowBytes % alignment != 0) {
        return fmt::format("a row of its box has {} bytes, which must be a multiple of {}", rowBytes, alignment);
    }
    if (map.swizzle > 0 && rowBytes > map.swizzle) {
        return fmt::format("a row of its box has {} bytes, and the limit is its swizzle, {}", rowBytes, map.swizzle);
    }
    if (std::ranges::max(map.shape) > longestDimension) {
        return fmt::format("the limit on a dimension is {} elements", withThousands(longestDimension));
    }
    for (const std::size_t stride : map.strides) {
        if (stride % alignment != 0) {
            return fmt::format("it has a stride of {} bytes, which must be a multiple of {}", stride, alignment);
        }
    }
    if (map.target.offset % alignment != 0) {
        return fmt::format("its offset is {} bytes, which must be a multiple of {}", map.target.offset, alignment);
    }
    return std::nullopt;
}

} // namespace

Target TargetPlan::evaluate(const Space& space, const Configuration& configuration) const {
    return {argument, offset ? evaluateCount(space, *offset, configuration, 0) * lanes * traitsOf(type).size : 0};
}

std::string TargetPlan::describe(const Target& target) const {
    return target.offset == 0 ? name : fmt::format("{} + {}", name, target.offset / (lanes * traitsOf(type).size));
}

bool TensorMapPlan::varies() const {
    const auto anyVaries = [](const std::vector<Formula>& formulas) {
        return std::ranges::any_of(formulas, &Formula::varies);
    };
    return target.varies() || anyVaries(shape) || anyVaries(strides) || anyVaries(box) ||
           (swizzle && swizzle->varies) || (l2Promotion && l2Promotion->varies);
}

PassedValue TensorMapPlan::evaluate(const std::string& name, const Space& space,
                                    const Configuration& configuration) const {
    const auto countsOf = [&](const std::vector<Formula>& formulas) {
        return listOf(formulas, [&](const Formula& formula) { return evaluateCount(space, formula, configuration); });
    };
    TensorMap map{target.evaluate(space, configuration), target.type, countsOf(shape), countsOf(strides),
                  countsOf(box)};
    std::string text = fmt::format("{}={} as {}", name, target.describe(map.target), fmt::join(map.shape, "x"));
    if (strides.empty()) {
        for (std::size_t inner = map.shape.size() - 1, stride = 1; inner > 0; --inner) {
            map.strides.insert(map.strides.begin(), stride *= map.shape[inner]);
        }
    } else {
        text += fmt::format(" with strides {}", fmt::join(map.strides, "x"));
    }
    for (std::size_t& stride : map.strides) {
        stride *= traitsOf(map.type).size;
    }
    text += fmt::format(" in boxes of {}", fmt::join(map.box, "x"));
    if (swizzle) {
        map.swizzle = oneOf({0, 32, 64, 128}, *swizzle, space, configuration);
        text += fmt::format(" swizzled by {}", map.swizzle);
    }
    if (l2Promotion) {
        map.l2Promotion = oneOf({0, 64, 128, 256}, *l2Promotion, space, configuration);
        text += fmt::format(" promoted by {}", map.l2Promotion);
    }
    if (const auto passed = isDescriptor ? std::nullopt : limitPassedBy(map)) {
        throw Error::badInput(fmt::format("no GPU takes the tensor map '{}': {}", name, *passed), where);
    }
    return {.bytes = Bytes(TensorMap::bytes), .text = text, .tensorMap = map};
}

void checkTargets(std::span<const ArgumentSpec> arguments) {
    for (const ArgumentSpec& argument : arguments) {
        const auto check = [&](const Target& target, double reach) {
            const ArgumentSpec& buffer = arguments[target.argument];
            if (reach += static_cast<double>(target.offset); reach > static_cast<double>(buffer.bytes())) {
                throw Error::badInput(fmt::format("'{}' reaches {:.0f} bytes into '{}', which has {}", argument.name,
                                                  reach, buffer.name, buffer.bytes()));
            }
        };
        for (const auto& [position, target] : argument.value.pointers) {
            check(target, 0);
        }
        if (const std::optional<TensorMap>& map = argument.value.tensorMap) {
            auto reach = static_cast<double>(map->shape.back() * traitsOf(map->type).size);
            for (std::size_t i = 0; i < map->strides.size(); ++i) {
                reach += static_cast<double>(map->shape[i] - 1) * static_cast<double>(map->strides[i]);
            }
            check(map->target, reach);
        }
    }
}

} // namespace tutti
