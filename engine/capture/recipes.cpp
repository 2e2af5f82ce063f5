#include "capture/recipes.h"

#include "core/lists.h"
#include "device/cuda/cuda_constants.h"

#include <fmt/format.h>

namespace tutti::capture {
namespace {

using probe::LaunchPattern;
using probe::ParameterRecipe;

probe::EncodedMap changesTo(const std::vector<std::size_t>& box, std::size_t swizzle, std::size_t promotion) {
    return {.box = std::vector<std::uint32_t>(box.rbegin(), box.rend()),
            .swizzle = cuda::swizzleOf(swizzle),
            .promotion = cuda::promotionOf(promotion)};
}

class RecipeMaker {
public:
    RecipeMaker(const KernelSpec& winner, std::span<const ArgumentPlan> plans, const CaptureRecord& record,
                const CapturedShape& shape)
        : winner_(winner), plans_(plans), record_(record), shape_(shape), unused_(shape.free) {}

    probe::Swap make(const Binary& binary) && {
        const KernelStep& step = winner_.steps.front();
        probe::Swap swap{shape_.pattern, binary, step.launch};
        if (winner_.language == Language::Triton) {
            const Json decided = Json::parse(binary.launches).at(0);
            swap.binary = {binary.code.substr(decided["start"], decided["size"]), binary.entries};
            swap.parameters = tritonRecipes(decided["parameters"]);
        }
        for (std::size_t position = 0; winner_.language != Language::Triton && position < step.arguments.size();
             ++position) {
            const std::size_t place = step.arguments[position];
            if (binary.symbols.contains(position)) {
                swap.symbols[winner_.arguments[place].name] = binary.symbols.at(position);
            } else {
                swap.parameters.push_back(recipeFor(place));
            }
        }
        append(swap.pattern.values, unused_); // The winner has these as constants, or does without them.
        return swap;
    }

private:
    std::optional<std::size_t> parameterNamed(const std::string& name, std::size_t bytes) const {
        const CaptureRecord::Parameter* found = findBy(record_.parameters, &CaptureRecord::Parameter::name, name);
        return found != nullptr && found->bytes == bytes ? std::optional<std::size_t>(found - record_.parameters.data())
                                                         : std::nullopt;
    }

    /// All of a matching launch's pointers into one buffer agree on where that starts, so any of them serves.
    ParameterRecipe::Piece pieceFor(std::size_t position, const Target& target) const {
        const std::string& name = winner_.arguments[target.argument].name;
        std::optional<ParameterRecipe::Piece> piece;
        for (const LaunchPattern::Pointer& pointer : shape_.pattern.pointers) {
            const auto shift = static_cast<std::int64_t>(target.offset - pointer.offset);
            if (shape_.pattern.buffers[pointer.buffer].name == name &&
                (shift == 0 || (!piece && winner_.language != Language::OpenCl))) {
                piece = {position, pointer.parameter, pointer.position, sizeof(probe::Address), shift};
            }
        }
        if (!piece || winner_.arguments[target.argument].varies) {
            throw Error::failure(
                fmt::format("the winner takes {}, which the program's launch does not have in that form", name));
        }
        return *piece;
    }

    ParameterRecipe mapRecipe(const std::string& name, const probe::EncodedMap& changes) const {
        const std::optional<std::size_t> parameter = parameterNamed(name, TensorMap::bytes);
        if (!parameter) {
            throw Error::failure(
                fmt::format("the winner takes the tensor map {}, which the program does not make", name));
        }
        return {.pieces = std::vector{ParameterRecipe::Piece{0, *parameter, 0, TensorMap::bytes}}, .map = changes};
    }

    /// A number that may differ between launches comes from the launch, unless the winner has a value of its own for
    /// it.
    void passFreeValues(std::size_t parameter, const ArgumentPlan& plan, ParameterRecipe& recipe) {
        for (const LaunchPattern::Value& value : shape_.free) {
            const auto isTunedHere = [&](const ValuePart& part) {
                return part.offset == value.position && std::ranges::any_of(part.numbers, &Formula::varies);
            };
            if (value.parameter == parameter && value.position + value.bytes.size() <= recipe.bytes.size() &&
                std::ranges::none_of(plan.parts, isTunedHere)) {
                recipe.pieces.push_back({value.position, parameter, value.position, value.bytes.size()});
                std::erase(unused_, value);
            }
        }
    }

    ParameterRecipe recipeFor(std::size_t place) {
        const ArgumentSpec& argument = winner_.arguments[place];
        if (argument.isBuffer()) {
            return {.bytes = Bytes(sizeof(probe::Address)), .pieces = std::vector{pieceFor(0, {place})}};
        }
        if (const std::optional<TensorMap>& map = argument.value.tensorMap) {
            return mapRecipe(argument.name, changesTo(map->box, map->swizzle, map->l2Promotion));
        }
        ParameterRecipe recipe{argument.value.bytes, argument.value.localBytes};
        if (const std::optional<std::size_t> parameter = parameterNamed(argument.name, recipe.bytes.size())) {
            passFreeValues(*parameter, plans_[place], recipe);
        }
        for (const auto& [position, target] : argument.value.pointers) {
            recipe.pieces.push_back(pieceFor(position, target));
        }
        return recipe;
    }

    /// Triton lays out the winner's parameters as it did the program's. See python/tutti_helper/triton_launch.py.
    std::vector<ParameterRecipe> tritonRecipes(const Json& parameters) {
        const auto sizes = listOf<std::size_t>(parameters, [](const Json& one) { return one["size"]; });
        if (sizes != listOf(record_.parameters, &CaptureRecord::Parameter::bytes)) {
            throw Error::failure("Triton gives the winner other parameters than the program's kernel");
        }
        std::vector<ParameterRecipe> recipes;
        for (const Json& parameter : parameters) {
            const std::size_t place = recipes.size();
            const std::string from = parameter["from"];
            if (from == "constant") {
                recipes.push_back({parameter["bytes"].get<Bytes>()});
            } else if (from == "tensor_map") {
                recipes.push_back(mapRecipe(record_.parameters[place].name,
                                            changesTo(parameter["box"].get<std::vector<std::size_t>>(),
                                                      parameter["swizzle"], parameter["l2_promotion"])));
            } else if (from == "scratch" ||
                       (from == "number" &&
                        winner_.arguments[winner_.steps.front().arguments.at(parameter["argument"])].varies)) {
                throw Error::failure(
                    "the winner needs working memory, or numbers, that the program's launch does not have");
            } else {
                recipes.push_back({.bytes = Bytes(sizes[place]),
                                   .pieces = std::vector{ParameterRecipe::Piece{0, place, 0, sizes[place]}}});
                std::erase_if(unused_, [place](const LaunchPattern::Value& value) { return value.parameter == place; });
            }
        }
        return recipes;
    }

    const KernelSpec& winner_;
    std::span<const ArgumentPlan> plans_;
    const CaptureRecord& record_;
    const CapturedShape& shape_;
    std::vector<LaunchPattern::Value> unused_;
};

} // namespace

probe::Swap swapFor(const KernelSpec& winner, const Binary& binary, std::span<const ArgumentPlan> plans,
                    const CaptureRecord& record, const CapturedShape& shape) {
    return RecipeMaker(winner, plans, record, shape).make(binary);
}

} // namespace tutti::capture
