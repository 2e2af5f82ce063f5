#include "trace/query/list_table.h"

#include "core/lists.h"

#include <span>

namespace tutti::trace::querying {
namespace {

class ListTable : public VirtualTable {
public:
    /// A value and its row.
    using Entry = std::pair<std::int64_t, std::size_t>;

    ListTable(std::string name, std::size_t rows, std::vector<ListColumn> columns, const QueryGuard& guard)
        : VirtualTable(std::move(name), listOf(columns, &ListColumn::spec)), rows_(rows), columns_(std::move(columns)),
          indexes_(columns_.size()), guard_(guard) {}

    std::size_t estimatedRows() const override { return rows_; }
    std::unique_ptr<RowCursor> open() override;

    const ListColumn& column(int place) const { return columns_[place]; }
    void checkStop() const { throwIfStopped(guard_.stop()); }

    /// The rows with that value, or nothing if a scan is still cheaper than making the index.
    std::optional<std::span<const Entry>> find(int place, const Bounds& value) {
        constexpr std::size_t scansPerBuild = 4;
        Index& index = indexes_[place];
        if (++index.searches < scansPerBuild) {
            return std::nullopt;
        }
        if (index.searches == scansPerBuild) {
            index.entries.reserve(rows_);
            for (std::size_t row = 0; row < rows_; ++row) {
                checkStop();
                if (const std::optional<std::int64_t> own = columns_[place].integerAt(row)) {
                    index.entries.emplace_back(*own, row);
                }
            }
            std::ranges::stable_sort(index.entries, [this](const Entry& left, const Entry& right) {
                checkStop();
                return left.first < right.first;
            });
        }
        return std::span<const Entry>(std::ranges::equal_range(index.entries, value.least, {}, &Entry::first));
    }

private:
    struct Index {
        std::size_t searches = 0;
        std::vector<Entry> entries;
    };

    std::size_t rows_;
    std::vector<ListColumn> columns_;
    std::vector<Index> indexes_;
    const QueryGuard& guard_;
};

class ListCursor : public RowCursor {
public:
    explicit ListCursor(ListTable& table) : table_(table) {}

    void start(const RowRequest& request) override {
        place_ = 0;
        end_ = table_.estimatedRows();
        entries_.reset();
        tests_.clear();
        for (const Condition& condition : request.conditions) {
            if (condition.wantsNull()) {
                continue;
            }
            Bounds bounds;
            bounds.narrow(condition);
            const ListColumn& column = table_.column(condition.column);
            if (column.spec.search == ColumnSpec::Search::Range) {
                place_ = firstFailing([&](std::size_t row) { return *column.integerAt(row) < bounds.least; });
                end_ = firstFailing([&](std::size_t row) { return *column.integerAt(row) <= bounds.most; });
            } else {
                tests_.emplace_back(condition.column, bounds);
            }
        }
        if (!tests_.empty() && end_ - place_ > 1) {
            entries_ = table_.find(tests_[0].first, tests_[0].second);
        }
        if (entries_) {
            place_ = 0;
            end_ = entries_->size();
        }
    }

    bool next() override {
        const auto isMet = [this](const std::pair<int, Bounds>& test) {
            const std::optional<std::int64_t> value = table_.column(test.first).integerAt(row_);
            return value && test.second.holds(*value);
        };
        while (place_ < end_) {
            row_ = entries_ ? (*entries_)[place_].second : place_;
            ++place_;
            if (std::ranges::all_of(tests_, isMet)) {
                return true;
            }
            table_.checkStop();
        }
        return false;
    }

    void read(int place, Answer answer) const override {
        if (const ListColumn& column = table_.column(place); column.integerAt) {
            answer.integer(column.integerAt(row_));
        } else {
            column.read(row_, answer);
        }
    }

    std::int64_t rowId() const override { return static_cast<std::int64_t>(row_); }

private:
    /// Bisects the rows that are left, of which those that pass the test come first.
    template <typename Test>
    std::size_t firstFailing(Test passes) const {
        std::size_t low = place_;
        for (std::size_t high = end_; low < high;) {
            if (const std::size_t middle = low + (high - low) / 2; passes(middle)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    ListTable& table_;
    /// The places count these if there are any, and else the table's rows.
    std::optional<std::span<const ListTable::Entry>> entries_;
    std::vector<std::pair<int, Bounds>> tests_;
    std::size_t place_ = 0;
    std::size_t end_ = 0;
    std::size_t row_ = 0;
};

std::unique_ptr<RowCursor> ListTable::open() {
    return std::make_unique<ListCursor>(*this);
}

} // namespace

ListColumn ListColumn::sorted(const char* name, IntegerAt value, double rowsPerValue) {
    return {{name, "INTEGER", ColumnSpec::Search::Range, rowsPerValue}, std::move(value), nullptr};
}

ListColumn ListColumn::indexed(const char* name, IntegerAt value, double rowsPerValue) {
    return {{name, "INTEGER", ColumnSpec::Search::Equality, rowsPerValue}, std::move(value), nullptr};
}

ListColumn ListColumn::integer(const char* name, IntegerAt value) {
    return {{name, "INTEGER"}, std::move(value), nullptr};
}

ListColumn ListColumn::real(const char* name, std::function<double(std::size_t)> value) {
    ListColumn column{{name, "REAL"}};
    column.read = [at = std::move(value)](std::size_t row, Answer answer) { answer.real(at(row)); };
    return column;
}

ListColumn ListColumn::text(const char* name, TextAt value) {
    ListColumn column{{name, "TEXT"}};
    column.read = [at = std::move(value)](std::size_t row, Answer answer) {
        if (const std::optional<std::string_view> own = at(row)) {
            answer.lastingText(*own);
        }
    };
    return column;
}

std::unique_ptr<VirtualTable> listTable(std::string name, std::size_t rows, std::vector<ListColumn> columns,
                                        const QueryGuard& guard) {
    return std::make_unique<ListTable>(std::move(name), rows, std::move(columns), guard);
}

} // namespace tutti::trace::querying
