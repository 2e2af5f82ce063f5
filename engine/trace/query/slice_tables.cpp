// The tables that read the trace's lanes in place.
#include "core/lists.h"
#include "trace/query/slice_walk.h"

#include <map>

namespace tutti::trace::querying {
namespace {

/// In the order of SliceColumn.
std::vector<ColumnSpec> sliceColumnsWith(SliceSet set, const std::vector<ColumnSpec>& more) {
    using enum ColumnSpec::Search;
    std::vector<ColumnSpec> columns{
        {"id", "INTEGER", Range},
        {"ts", "INTEGER", Range, 8},
        {"dur", "INTEGER", Range, 0.5},
        {"name", "TEXT", Equality, 0.02},
        {"category", "TEXT", Equality, 0.3},
        {"track_id", "INTEGER", Range, 0.1},
        {"depth", "INTEGER", Range, 0.5},
        {"parent_id", "INTEGER", Equality, 4},
        {"arg_set_id", "INTEGER", Equality},
        {"ts_end", "INTEGER", Range, 8},
        {"self_dur", "INTEGER"},
        {"kind", "TEXT", Equality, 0.3},
        {"family", "TEXT", Equality, 0.02},
        {"is_collective", "INTEGER"},
        {"rank", "INTEGER", Range, 0.5},
        {"cat", "TEXT", Equality, 0.3},
        {"slice_id", "INTEGER", Range},
        {"_start_id", "INTEGER HIDDEN", isOfRelatives(set) ? Argument : None, 4},
        {sumColumn, "BLOB HIDDEN", Range, 8},
    };
    append(columns, more);
    return columns;
}

class SliceTable : public VirtualTable {
public:
    SliceTable(std::string name, const QuerySource& own, SliceSet ownSet, const std::vector<ColumnSpec>& more = {})
        : VirtualTable(std::move(name), sliceColumnsWith(ownSet, more)), source(own), set(ownSet), sorter(own) {}

    std::size_t estimatedRows() const override {
        const Numbering& ids = source.numbering;
        return set == SliceSet::Instants ? ids.idCount() - ids.sliceCount() : ids.sliceCount();
    }

    bool canOrder(const std::vector<OrderTerm>& order) const override { return SliceWalk::canOrder(order); }
    std::unique_ptr<RowCursor> open() override;

    const QuerySource& source;
    const SliceSet set;
    /// A correlated subquery opens a cursor for each row, so these belong to the table.
    LabelSorter sorter;
    std::map<SliceColumn, LabelIndex> indexes;
};

class SliceCursor : public RowCursor {
public:
    explicit SliceCursor(SliceTable& table)
        : table_(table), trace_(table.source.trace), filter_(table.source, table.set),
          walk_(trace_, filter_, table.sorter) {}

    void start(const RowRequest& request) override {
        filter_.reset(request.conditions);
        filter_.findRuns(runs_);
        for (const auto& [column, text] : filter_.texts()) {
            table_.indexes.try_emplace(column, table_.source, column).first->second.narrow(runs_, text);
        }
        walk_.start(runs_, request.order);
    }

    bool next() override {
        for (std::size_t tried = 1; (ref_ = walk_.next()); ++tried) {
            slice_ = &trace_[ref_];
            if (filter_.passes(*slice_)) {
                return true;
            }
            if (tried % 4096 == 0) {
                throwIfStopped(table_.source.guard.stop());
            }
        }
        return false;
    }

    void read(int place, Answer answer) const override;
    std::int64_t rowId() const override { return table_.source.numbering.idOf(ref_); }

private:
    SliceTable& table_;
    const Trace& trace_;
    SliceFilter filter_;
    std::vector<SliceRun> runs_;
    SliceWalk walk_;
    SliceRef ref_;
    const Slice* slice_ = nullptr;
};

void SliceCursor::read(int place, Answer answer) const {
    const auto column = static_cast<SliceColumn>(place);
    const Lane& lane = trace_.lanes[ref_.lane];
    switch (column) {
    case SliceColumn::Id:
    case SliceColumn::SliceId:
        return answer.integer(rowId());
    case SliceColumn::Ts:
        return answer.integer(slice_->start);
    case SliceColumn::Dur:
        return answer.integer(slice_->length());
    case SliceColumn::TsEnd:
    case SliceColumn::TsPlusDur:
        return answer.integer(slice_->end);
    case SliceColumn::Name:
    case SliceColumn::Kind:
    case SliceColumn::Family:
        return answer.lastingText(labelText(trace_, slice_->label, column));
    case SliceColumn::Category:
    case SliceColumn::Cat:
        if (const std::string& category = trace_.labels[slice_->label].category; !category.empty()) {
            answer.lastingText(category);
        }
        return;
    case SliceColumn::Track:
    case SliceColumn::Utid:
        return answer.integer(lane.track);
    case SliceColumn::Depth:
        return answer.integer(lane.depth);
    case SliceColumn::ParentId:
        return answer.integer(table_.source.numbering.idIfAny(trace_.parentOf(ref_)));
    case SliceColumn::ArgSetId:
        return answer.integer(slice_->details == 0 ? std::nullopt : std::optional(rowId()));
    case SliceColumn::SelfDur:
        return answer.integer(trace_.selfTime(ref_));
    case SliceColumn::IsCollective:
        return answer.integer(trace_.labels[slice_->label].isCollective ? 1 : 0);
    case SliceColumn::Rank:
        return answer.integer(rankNumberOf(trace_, lane.track));
    case SliceColumn::Relative:
        return answer.integer(filter_.relative());
    case SliceColumn::TrackName:
    case SliceColumn::ThreadName:
        return answer.lastingText(trace_.tracks[lane.track].name);
    case SliceColumn::ProcessName:
        return answer.lastingText(trace_.tracks[processOf(trace_, lane.track)].name);
    case SliceColumn::Upid:
        return answer.integer(processOf(trace_, lane.track));
    }
}

std::unique_ptr<RowCursor> SliceTable::open() {
    return std::make_unique<SliceCursor>(*this);
}

} // namespace

void addSliceTables(VirtualTables& tables, const QuerySource& source) {
    using enum ColumnSpec::Search;
    const std::vector<ColumnSpec> ofThread{{"track_name", "TEXT"},
                                           {"thread_name", "TEXT"},
                                           {"utid", "INTEGER", Range, 0.1},
                                           {"process_name", "TEXT"},
                                           {"upid", "INTEGER", Range, 0.3}};
    tables.push_back(std::make_unique<SliceTable>("slice", source, SliceSet::Slices));
    tables.push_back(std::make_unique<SliceTable>("instant", source, SliceSet::Instants));
    tables.push_back(std::make_unique<SliceTable>("thread_slice", source, SliceSet::Slices, ofThread));
    tables.push_back(std::make_unique<SliceTable>("ancestor_slice", source, SliceSet::Ancestors));
    tables.push_back(std::make_unique<SliceTable>("descendant_slice", source, SliceSet::Descendants));
}

} // namespace tutti::trace::querying
