// The distinct configurations that a search chooses from, held compactly.
#pragma once

#include "space/enumerator.h"

#include <map>
#include <span>

namespace tutti {

/// A configuration's number in its table.
using Row = std::uint32_t;

/// Each configuration is a row of levels: the places of its values among their parameters' sorted values.
/// A table holds a whole space, or is open: a sample of one, which takes in other valid rows as they are looked for.
class ConfigurationTable {
public:
    using Level = std::uint32_t;
    using Validator = std::function<bool(const Configuration&)>;
    static constexpr std::size_t maxRows = 20'000'000;

    /// One parameter's levels, in a byte each for as long as they fit.
    class Column {
    public:
        Level operator[](Row row) const { return wide_.empty() ? narrow_[row] : wide_[row]; }
        void append(Level level);
        void replace(const std::vector<Level>& replacements);
        void keep(const std::vector<bool>& rows);

    private:
        std::vector<std::uint8_t> narrow_;
        std::vector<Level> wide_;
    };

    class Builder : public RowSink {
    public:
        explicit Builder(std::vector<std::string> parameters);
        std::size_t size() const { return rows_; }
        void set(std::size_t parameter, const Value& value) override;
        void endRow() override;
        void add(const Configuration& configuration);
        /// Keeps the order of adding, and the first of any repeats. With a validator, the table is open.
        /// `places` gets the row that each added configuration became.
        ConfigurationTable finish(Validator isValid = {}, std::vector<Row>* places = nullptr) &&;

    private:
        std::vector<std::string> parameters_;
        std::vector<std::map<Value, Level>> codes_; ///< In order of first sight, until finish() sorts them.
        std::vector<Level> row_;
        std::vector<Column> columns_;
        std::size_t rows_ = 0;
    };

    std::size_t size() const { return rows_; }
    bool isOpen() const { return static_cast<bool>(isValid_); }
    const std::vector<std::string>& parameters() const { return parameters_; }
    /// The values that a parameter takes in any row, in rising order.
    const std::vector<Value>& values(std::size_t parameter) const { return values_[parameter]; }
    Level level(Row row, std::size_t parameter) const { return columns_[parameter][row]; }
    std::vector<Level> levels(Row row) const;
    Configuration configuration(Row row) const;

    std::optional<Row> find(std::span<const Level> levels);
    /// Takes 2 and 2.0, or 1 and true, for the same value when only one of them is in the table.
    std::optional<Row> find(const Configuration& configuration);
    /// The rows that differ from `row` in exactly one parameter. Of a parameter with very many values, only those
    /// that are 1, 2, 4 and so on places away.
    std::vector<Row> neighbours(Row row);

private:
    Configuration valuesAt(std::span<const Level> levels) const;
    /// Returns, for each row, the first of its kind.
    std::vector<Row> index();
    Row& bucketOf(std::uint64_t hash, const std::function<Level(std::size_t)>& levelOf);

    std::vector<std::string> parameters_;
    std::vector<std::vector<Value>> values_;
    std::vector<Column> columns_;
    std::size_t rows_ = 0;
    std::vector<Row> buckets_; ///< An open-addressed hash table of row + 1, at most half full.
    Validator isValid_;
};

} // namespace tutti
