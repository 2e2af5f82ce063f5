#include "space/search_table.h"

#include "core/text.h"
#include "space/interpretation.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::size_t mostListed = 1'000'000;

/// The same for all usual budgets, so that a larger budget extends a smaller one's search.
std::size_t sampleSize(const Space& space, std::size_t budget) {
    const std::size_t width = std::max<std::size_t>(space.parameters().size(), 1);
    return std::clamp(2 * budget, std::min<std::size_t>(50'000, 1'000'000 / width), 10'000'000 / width);
}

} // namespace

SearchTable makeSearchTable(const Enumerator& enumerator, const TableRequest& request) {
    const Space& space = enumerator.space();
    const std::optional<Count> counted = enumerator.count(usualEffort / 4, Enumerator::Threads::One);
    Tally whole = counted ? Tally{*counted} : enumerator.estimate(usualEffort / 50);
    const Count needed = request.budget ? std::min<Count>(*request.budget, whole.valid) : whole.valid;
    if (needed > ConfigurationTable::maxRows) {
        throw Error::badInput(fmt::format("it has {} valid configurations, and a sweep can take at most {}; give a "
                                          "budget, or a smaller one",
                                          whole.describe(), withThousands(ConfigurationTable::maxRows)),
                              {space.file()});
    }

    ConfigurationTable::Builder builder(space.parameters());
    const bool small = whole.valid <= std::clamp<Count>(4 * needed, mostListed, ConfigurationTable::maxRows);
    const std::size_t most = small ? ConfigurationTable::maxRows : std::max<std::size_t>(needed, 1000);
    bool complete = false;
    if (small || request.inOrder) {
        complete = enumerator.list(builder, most, counted ? unlimitedEffort : 4 * usualEffort) && builder.size() < most;
    }
    if (complete) {
        ConfigurationTable table = std::move(builder).finish();
        whole = {static_cast<Count>(table.size())};
        return {std::move(table), whole};
    }
    if (!request.inOrder || builder.size() == 0) {
        for (const Configuration& drawn : enumerator.sample(sampleSize(space, needed), request.seed, whole.exact)) {
            builder.add(drawn);
        }
    }
    if (request.wanted && isValid(space, *request.wanted)) {
        builder.add(*request.wanted);
    }
    whole.valid = std::max<Count>(whole.valid, whole.exact ? 0 : builder.size());
    return {std::move(builder).finish([&space](const Configuration& probe) { return isValid(space, probe); }), whole};
}

} // namespace tutti
