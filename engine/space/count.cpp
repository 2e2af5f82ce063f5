#include "space/count.h"

#include "core/text.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <limits>

namespace tutti {
namespace {

constexpr Count exactBelow = 0x1p64L;

std::string scientific(Count count) {
    constexpr std::array digits{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    const std::string printed = fmt::format("{:.2e}", count);
    std::string text = printed.substr(0, 4) + " × 10";
    for (const char digit : std::to_string(std::stoi(printed.substr(5)))) {
        text += digits.at(digit - '0');
    }
    return text;
}

} // namespace

std::string formatCount(Count count) {
    return count < exactBelow ? withThousands(static_cast<std::size_t>(count)) : scientific(count);
}

std::string Tally::describe() const {
    return exact ? formatCount(valid) : "about " + (valid < 1e6 ? formatCount(valid) : scientific(valid));
}

Json countToJson(Count count) {
    return count < exactBelow ? Json(static_cast<std::uint64_t>(count))
                              : Json(static_cast<double>(std::min<Count>(count, std::numeric_limits<double>::max())));
}

} // namespace tutti
