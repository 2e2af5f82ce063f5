// The rows that a strategy has not proposed yet, with uniform draws from them.
#pragma once

#include "core/random.h"
#include "search/strategy.h"

#include <numeric>
#include <set>

namespace tutti {

class UntriedRows {
public:
    explicit UntriedRows(const SearchProblem& problem) : rows_(problem.table->size()), places_(rows_.size()) {
        std::iota(rows_.begin(), rows_.end(), 0);
        std::iota(places_.begin(), places_.end(), 0);
        for (const Row row : problem.start) {
            remove(row);
        }
    }

    bool empty() const { return rows_.empty(); }
    const std::vector<Row>& rows() const { return rows_; }
    /// Rows that an open table has taken in since count too, but are never drawn.
    bool contains(Row row) const { return row < places_.size() ? places_[row] != gone : !laterRemoved_.contains(row); }
    Row pick(Random& random) const { return rows_[random.below(rows_.size())]; }

    Row draw(Random& random) {
        const Row row = pick(random);
        remove(row);
        return row;
    }

    void remove(Row row) {
        if (row >= places_.size()) {
            laterRemoved_.insert(row);
            return;
        }
        const Row last = rows_.back();
        rows_[places_[row]] = last;
        places_[last] = places_[row];
        places_[row] = gone;
        rows_.pop_back();
    }

private:
    static constexpr Row gone = std::numeric_limits<Row>::max();

    std::vector<Row> rows_;
    std::vector<Row> places_; ///< Where each row stands in rows_.
    std::set<Row> laterRemoved_;
};

} // namespace tutti
