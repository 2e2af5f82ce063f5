// What makes one result better than another: objectives, and limits that a winner must keep.
#pragma once

#include "core/json.h"

#include <functional>

namespace tutti {

/// The column that every timed result has.
constexpr const char* timeColumn = "time_ms";

struct Objective {
    std::string column = timeColumn;
    bool highest = false;

    /// "registers", "min:registers" or "max:occupancy".
    static Objective parse(const std::string& text);
    std::string text() const { return (highest ? "max:" : "") + column; }
    double costOf(double value) const { return highest ? -value : value; }
    bool operator==(const Objective&) const = default;
};

struct Limit {
    enum class Test { Below, AtMost, Above, AtLeast, Equals, Differs };

    std::string column;
    Test test = Test::Equals;
    std::vector<Value> values; ///< One number, or any of several values for = and !=.

    /// "registers < 64, mode = a|b and error <= 1e-3".
    static std::vector<Limit> parseAll(const std::string& text);
    std::string text() const;
    bool allows(const Value& value) const;
    /// For a number; NaN stands for none, which no limit allows.
    bool allowsNumber(double number) const;
    bool operator==(const Limit&) const = default;
};

struct Goal {
    static constexpr std::size_t maxObjectives = 8;
    /// A result's value in a column, if it has one.
    using Lookup = std::function<std::optional<Value>(const std::string& column)>;

    std::vector<Objective> objectives{Objective()}; ///< The first chooses the winner.
    std::vector<Limit> limits;

    static Goal parse(const std::vector<std::string>& objectives, const std::vector<std::string>& limits);
    /// With each name spelled as in the lists. Refuses one that is in neither, and a parameter as an objective.
    Goal resolved(const std::vector<std::string>& metrics, const std::vector<std::string>& parameters) const;

    /// A stored goal under a project's present one, whose limits always hold, and whose objectives replace the usual.
    Goal under(const Goal& project) const;
    bool isPlain() const { return *this == Goal(); }
    bool mentions(const std::string& column) const;
    /// "lowest time_ms with registers < 64".
    std::string describe() const;

    /// One for each objective, of a result that worked. Past a limit they are above those of any result within the
    /// limits, and the further past the higher, which leads a search back. Without a value they are infinite.
    std::vector<double> costs(const Lookup& lookup) const;
    static bool isWithinLimits(double cost);

    bool operator==(const Goal&) const = default;
};

Json toJson(const Goal& goal);
Goal goalFromJson(const Json& json);

/// A number or boolean if the text is one, and else the text.
Value valueFromText(std::string_view text);

} // namespace tutti
