// What each column of a CSV is, the time apart: a parameter, a measurement, the outcome, or the experiment's name.
#pragma once

#include "store/formats/csv_table.h"
#include "store/result_set.h"

namespace tutti {

class CsvLayout {
public:
    CsvLayout(const CsvTable& table, std::size_t time, char decimalMark);

    const Value& at(std::size_t column, std::size_t row) const {
        return values_[column][table_.columns[column].codes[row]];
    }
    /// True, 1 and "yes", or their opposites.
    static std::optional<bool> flagIn(const Value& value);

    std::vector<std::size_t> parameters;
    std::vector<std::size_t> metrics;
    std::vector<std::pair<std::size_t, std::string Subject::*>> subjects;
    std::optional<std::size_t> status;
    std::optional<std::size_t> verified; ///< False throughout a set means unchecked, and beside true, wrong.
    std::optional<std::size_t> against;
    std::optional<std::size_t> correct;
    std::optional<std::size_t> isDefault;

private:
    template <typename Test>
    bool holdsOnly(std::size_t column, Test test) const;
    void readValues(std::size_t column, char decimalMark);
    bool takeOutcome(std::size_t column, const std::string& name);
    void takeByRole(std::size_t column);
    bool takeByName(std::size_t column);
    /// Tutti's own, which has only parameters before the time.
    bool isExport() const { return status == time_ + 1 && verified == time_ + 2; }
    bool countsFromStart(std::size_t column) const;
    bool numbersTheRuns(std::size_t column, const std::vector<std::size_t>& others) const;
    bool looksMeasured(std::size_t column) const;
    bool tellRowsApart(std::vector<std::size_t> columns) const;
    void classify(std::vector<std::size_t> columns);
    void checkShape() const;

    const CsvTable& table_;
    std::size_t time_;
    std::vector<std::vector<Value>> values_; ///< By column and code.
};

} // namespace tutti
