// The distinct configurations of a space, held compactly for searching.
#pragma once

#include "core/value.h"

#include <map>
#include <span>

namespace tutti {

/// A configuration's number in its table.
using Row = std::uint32_t;

/// Each configuration is a row of levels: the places of its values among their parameters' sorted values.
class ConfigurationTable {
public:
    using Level = std::uint32_t;
    static constexpr std::size_t maxRows = 20'000'000;

    class Builder {
    public:
        explicit Builder(std::vector<std::string> parameters);
        std::size_t size() const { return rows_; }
        void add(const Configuration& configuration);
        /// Keeps the order of adding, and the first of any repeats.
        ConfigurationTable finish() &&;

    private:
        std::vector<std::string> parameters_;
        std::vector<std::map<Value, Level>> codes_; ///< In order of first sight, until finish() sorts them.
        std::vector<Level> levels_;
        std::size_t rows_ = 0;
    };

    std::size_t size() const { return rows_; }
    const std::vector<std::string>& parameters() const { return parameters_; }
    /// The values that a parameter takes in any row, in rising order.
    const std::vector<Value>& values(std::size_t parameter) const { return values_[parameter]; }
    std::span<const Level> levels(Row row) const {
        return std::span(levels_).subspan(row * parameters_.size(), parameters_.size());
    }
    Configuration configuration(Row row) const;

    std::optional<Row> find(std::span<const Level> levels) const;
    /// Takes 2 and 2.0, or 1 and true, for the same value when only one of them is in the table.
    std::optional<Row> find(const Configuration& configuration) const;
    /// The rows that differ from `row` in exactly one parameter.
    std::vector<Row> neighbours(Row row) const;

private:
    void removeRepeatsAndIndex();
    std::size_t bucketOf(std::span<const Level> levels) const;

    std::vector<std::string> parameters_;
    std::vector<std::vector<Value>> values_;
    std::vector<Level> levels_;
    std::size_t rows_ = 0;
    std::vector<Row> buckets_; ///< An open-addressed hash table of row + 1, at most half full.
};

} // namespace tutti
