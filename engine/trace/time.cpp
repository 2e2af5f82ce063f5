#include "trace/time.h"

#include "core/error.h"
#include "core/text.h"

#include <array>
#include <charconv>
#include <fmt/format.h>

namespace tutti::trace {
namespace {

constexpr auto powersOfTen = [] {
    std::array<std::uint64_t, 20> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) {
        powers[i] = 10 * powers[i - 1];
    }
    return powers;
}();

std::optional<std::uint64_t> scaled(std::uint64_t digits, std::int64_t power, bool halfWasDropped) {
    if (digits == 0 || power <= -20) {
        return 0;
    }
    if (power < 0) {
        return (digits + powersOfTen[-power] / 2) / powersOfTen[-power];
    }
    if (power >= 20 || __builtin_mul_overflow(digits, powersOfTen[power], &digits)) {
        return std::nullopt;
    }
    return digits + (halfWasDropped ? 1 : 0);
}

} // namespace

Unit unitNamed(const std::string& name) {
    constexpr std::pair<std::string_view, Unit> units[] = {{"s", Unit::Second},
                                                           {"ms", Unit::Millisecond},
                                                           {"us", Unit::Microsecond},
                                                           {"µs", Unit::Microsecond},
                                                           {"ns", Unit::Nanosecond}};
    for (const auto& [known, unit] : units) {
        if (lowerCase(name) == known) {
            return unit;
        }
    }
    throw Error::badInput("a time unit must be s, ms, us or ns, not '" + name + "'");
}

std::optional<Time> parseTime(std::string_view text, Unit unit) {
    const char* at = text.data();
    const char* const end = at + text.size();
    const bool negative = text.starts_with('-');
    at += negative || text.starts_with('+') ? 1 : 0;

    std::uint64_t digits = 0;
    auto power = static_cast<std::int64_t>(unit);
    char firstDropped = 0;
    const char* const first = at;
    int decimal = 0; // 1 after the point.
    for (; at < end; ++at) {
        const unsigned digit = *at - '0';
        if (digit < 10 && digits < powersOfTen[18]) [[likely]] {
            digits = 10 * digits + digit;
            power -= decimal;
        } else if (digit < 10) {
            if (firstDropped == 0) {
                firstDropped = *at;
            }
            power += 1 - decimal;
        } else if (decimal == 0 && (*at == '.' || *at == ',')) { // printf writes a comma in many locales.
            decimal = 1;
        } else {
            break;
        }
    }
    const bool any = at - first > decimal;
    if (at < end && (*at == 'e' || *at == 'E')) {
        int exponent = 0;
        const auto read = std::from_chars(at + (at + 1 < end && at[1] == '+' ? 2 : 1), end, exponent);
        if (read.ec == std::errc()) {
            at = read.ptr;
        }
        power += exponent;
    }
    const auto size = any && at == end ? scaled(digits, power, firstDropped >= '5') : std::nullopt;
    if (!size || *size > farthestTime) {
        return std::nullopt;
    }
    return negative ? -static_cast<Time>(*size) : static_cast<Time>(*size);
}

std::string exactTime(Time time, Unit unit) {
    const int decimals = static_cast<int>(unit);
    const std::uint64_t size = std::abs(time);
    std::string text = fmt::format("{}{:0{}}", time < 0 ? "-" : "", size, decimals + 1);
    return decimals == 0 ? text : text.insert(text.size() - decimals, 1, '.');
}

} // namespace tutti::trace
