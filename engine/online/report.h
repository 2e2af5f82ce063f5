// What each rank tells rank 0 in a round, as plain bytes, and what it is told in return.
#pragma once

#include "core/value.h"
#include "device/compiler.h"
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

/// The configuration that a rank is to run next.
struct Cue {
    NamedValues values;
    std::vector<std::string> code;          ///< The keys of its variants.
    std::map<std::string, Binary> binaries; ///< By key, those that the rank does not have yet.
    std::size_t window = 0;

    /// In the first round, a code other than 0 says that a rank could not start, and why.
    int errorCode = 0;
    std::string error;

    TUTTI_FIELDS(values, code, binaries, window, errorCode, error)
};

} // namespace tutti::online
