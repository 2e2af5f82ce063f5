#include "trace/analysis/shapes.h"

#include "core/json.h"
#include "core/lists.h"
#include "core/text.h"
#include "trace/details.h"

#include <fmt/format.h>

namespace tutti::trace {
namespace {

using Sizes = std::vector<std::int64_t>;

/// Empty unless it is a list of whole numbers.
Sizes sizesIn(const Json& list) {
    const auto isSize = [](const Json& one) { return one.is_number_integer(); };
    return list.is_array() && std::ranges::all_of(list, isSize) ? list.get<Sizes>() : Sizes();
}

std::string shown(const Sizes& sizes) {
    return fmt::format("[{}]", fmt::join(sizes, ", "));
}

/// A list of tensors, as aten::cat takes.
std::string shownList(const Json& list) {
    std::vector<std::string> tensors;
    for (const Json& tensor : list.is_array() ? list : Json::array()) {
        tensors.push_back(shown(sizesIn(tensor)));
    }
    const bool holdsOnlyScalars = std::ranges::all_of(tensors, [](const std::string& text) { return text == "[]"; });
    return holdsOnlyScalars ? "" : "(" + join(tensors, ", ") + ")";
}

/// The list of lists that follows "sizes = " in a name.
std::string_view sizesInName(std::string_view name) {
    constexpr std::string_view key = ", sizes = ";
    const std::size_t start = name.find(key);
    if (start == name.npos) {
        return {};
    }
    name.remove_prefix(start + key.size());
    return name.substr(0, name.find(", input_op_ids"));
}

Json parsedList(std::string_view text) {
    constexpr int deepest = 4;
    const auto isShallow = [](int depth, Json::parse_event_t, Json&) { return depth <= deepest; };
    const Json list = Json::parse(text, isShallow, false);
    return list.is_array() ? list : Json::array();
}

/// The product of all but the last `kept` sizes, broadcast against those of `other`.
double leadingSize(const Sizes& sizes, const Sizes& other, std::size_t kept) {
    double product = 1;
    for (std::size_t back = kept + 1; back <= std::max(sizes.size(), other.size()); ++back) {
        const auto at = [back](const Sizes& own) { return back <= own.size() ? own[own.size() - back] : 1; };
        product *= static_cast<double>(std::max(at(sizes), at(other)));
    }
    return product;
}

} // namespace

Shapes Shapes::of(std::string_view name, std::string_view details) {
    Json dimensions = parsedList(sizesInName(name));
    Json types = Json::array();
    for (const Member& member : membersOf(details)) {
        if (isAnyOf(member.key, {"Input Dims", "Input dims"})) {
            dimensions = parsedList(member.value);
        } else if (member.key == "Input type") {
            types = parsedList(member.value);
        }
    }
    Shapes shapes;
    std::vector<std::string> inputs;
    for (const Json& input : dimensions) {
        const std::size_t place = shapes.sizes.size();
        const Sizes& sizes = shapes.sizes.emplace_back(sizesIn(input));
        if (std::string text = sizes.empty() ? shownList(input) : shown(sizes); !text.empty()) {
            inputs.push_back(std::move(text));
        }
        if (!sizes.empty() && shapes.type.empty() && place < types.size() && types[place].is_string()) {
            shapes.type = lowerCase(replaced(types[place].get<std::string>(), "c10::", ""));
        }
    }
    shapes.listing = join(inputs, ", ");
    return shapes;
}

std::string Shapes::text() const {
    return type.empty() ? listing : listing + ' ' + type;
}

double MatrixProduct::operations() const {
    return 2 * batch * static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
}

std::optional<MatrixProduct> matrixProductOf(std::string_view operatorName, const Shapes& shapes) {
    const bool addsToFirst = isAnyOf(operatorName, {"aten::addmm", "aten::addmm_", "aten::baddbmm", "aten::baddbmm_",
                                                    "aten::addbmm", "aten::_addmm_activation"});
    const bool isLinear = operatorName == "aten::linear";
    const bool multiplies =
        isAnyOf(operatorName, {"aten::mm", "aten::bmm", "aten::matmul", "aten::_scaled_mm", "aten::_int_mm"});
    const std::size_t first = addsToFirst ? 1 : 0;
    if ((!addsToFirst && !isLinear && !multiplies) || shapes.sizes.size() < first + 2) {
        return std::nullopt;
    }
    const Sizes& left = shapes.sizes[first];
    Sizes right = shapes.sizes[first + 1];
    if (left.size() < 2 || right.size() < 2) {
        return std::nullopt;
    }
    if (isLinear) { // Its weights are stored transposed.
        std::swap(right[right.size() - 2], right.back());
    }
    const MatrixProduct product{leadingSize(left, right, 2), left[left.size() - 2], right.back(), left.back()};
    const bool fits = product.k == right[right.size() - 2] && std::min({product.m, product.n, product.k}) > 0;
    return fits ? std::optional(product) : std::nullopt;
}

} // namespace tutti::trace
