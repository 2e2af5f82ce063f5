// How the parts of LANAI report a problem, and the limits that they enforce. Space turns a Fault into an Error.
#pragma once

#include <compare>
#include <cstddef>
#include <string>

namespace tutti::lanai {

struct Position {
    int line = 0;
    int column = 0;

    auto operator<=>(const Position&) const = default;
};

struct Fault {
    std::string cause;
    Position at;        ///< Operators and built-in functions leave it for the interpreter to fill in.
    bool limit = false; ///< A condition that removes the configuration excuses any fault but this kind.
};

constexpr int maxNesting = 100;
constexpr int maxExpressionDepth = 300;
constexpr int maxCallDepth = 200;
constexpr int maxEvaluationDepth = 2000;
constexpr std::size_t maxDefinitions = 10'000;
constexpr std::size_t maxParameters = 256;
constexpr std::size_t maxListLength = 1'000'000;
constexpr std::size_t maxRangeParameterLength = 100'000'000;
constexpr std::size_t maxStepsPerValue = 20'000'000;

} // namespace tutti::lanai
