#include "search/learned/size_product.h"

#include "core/lists.h"

#include <algorithm>

namespace tutti::learned {
namespace {

/// Not finite unless the value is a positive number.
double logarithmOf(const Value& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        return std::log(static_cast<double>(*integer));
    }
    const auto* real = std::get_if<double>(&value);
    return real != nullptr ? std::log(*real) : NAN;
}

} // namespace

SizeProduct::SizeProduct(const ConfigurationTable& table) {
    for (std::size_t parameter = 0; parameter < table.parameters().size(); ++parameter) {
        std::vector<double> logarithms = listOf(table.values(parameter), logarithmOf);
        if (logarithms.size() > 2 && std::ranges::all_of(logarithms, [](double one) { return std::isfinite(one); })) {
            sizes_.push_back({parameter, std::move(logarithms)});
        }
    }
    for (Row row = 0; row < table.size(); ++row) {
        double sum = 0;
        for (const Size& size : sizes_) {
            sum += size.logarithms[table.level(row, size.parameter)];
        }
        lowest_ = std::min(lowest_, sum);
        highest_ = std::max(highest_, sum);
    }
}

SizeProduct::Level SizeProduct::levelOf(const std::function<Level(std::size_t)>& levelOfParameter) const {
    double sum = 0;
    for (const Size& size : sizes_) {
        sum += size.logarithms[levelOfParameter(size.parameter)];
    }
    return static_cast<Level>(std::lround(std::clamp((sum - lowest_) / (highest_ - lowest_), 0.0, 1.0) * (levels - 1)));
}

} // namespace tutti::learned
