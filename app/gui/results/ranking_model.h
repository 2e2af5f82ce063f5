// The selected results as a table. It hands its rows to a view in pages, so that a million cost no more than a few.
#pragma once

#include "store/analysis/view.h"

#include <QAbstractTableModel>

namespace tutti {

class RankingModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// The first column is the rank, and the second the objective. Safe on any thread.
    static Selection sorted(const ResultView& view, int column, Qt::SortOrder order);

    /// Returns whether the columns have changed.
    bool setRows(const SharedView& view, Selection order);
    Rank rankAt(int row) const { return order_.at(row); }
    /// Nothing if it is not selected, or is too far down to be listed yet.
    std::optional<int> rowOf(Rank rank);

    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : listed_; }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(names_.size());
    }
    QVariant data(const QModelIndex& cell, int role) const override;
    QVariant headerData(int column, Qt::Orientation orientation, int role) const override;
    bool canFetchMore(const QModelIndex& parent) const override {
        return !parent.isValid() && listed_ < std::ssize(order_);
    }
    void fetchMore(const QModelIndex& parent) override;

private:
    static std::vector<std::string> columnsOf(const Ranking& ranking);

    SharedView view_;
    std::vector<std::string> names_;
    Selection order_;
    int listed_ = 0;
};

} // namespace tutti
