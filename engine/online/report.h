// What each rank tells rank 0 in a round. It travels as plain bytes.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tutti::online {

struct Report {
    enum class Kind : std::int32_t {
        Nothing,
        Cost,
        Failure,
        Window ///< Of the winner's costs.
    };

    Kind kind = Kind::Nothing;
    std::int32_t code = 0; ///< Of a failure to start.
    double cost = 0;       ///< A window's median.
    double lowerQuartile = 0;
    double upperQuartile = 0;
    std::int64_t nanoseconds = 0;
    std::array<char, 216> reason{};

    static Report failure(std::string_view text, int code = 0) {
        Report report{Kind::Failure, code};
        text.copy(report.reason.data(), report.reason.size() - 1);
        return report;
    }
};

} // namespace tutti::online
