// One experiment's results as a sortable table that stays quick while results pour in.
#pragma once

#include "store/records.h"

#include <QAbstractTableModel>
#include <span>

namespace tutti {

class ResultModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column {
        NumberColumn,
        StatusColumn,
        TimeColumn,
        SpreadColumn,
        RateColumn,
        RegistersColumn,
        SpillsColumn,
        SharedColumn,
        OccupancyColumn,
        FirstParameterColumn
    };

    using QAbstractTableModel::QAbstractTableModel;

    /// Starts again, with no results.
    void reset(Experiment experiment);
    /// Takes what a later sweep may have changed, such as the default configuration.
    void updateExperiment(Experiment experiment);
    /// Adds results, and replaces those whose ids it already has. True if all of them come after those.
    bool merge(std::vector<Result> batch);

    const Experiment& experiment() const { return experiment_; }
    /// In the order measured. An index into these is one less than the number that the table shows.
    std::span<const Result> results() const { return results_; }
    std::size_t indexAt(int row) const { return order_[row].index; }
    /// Metrics follow the parameters, as they appear.
    int firstMetricColumn() const { return FirstParameterColumn + static_cast<int>(experiment_.parameters.size()); }
    /// That of the first objective if it is a metric, and else the time.
    int objectiveColumn() const;
    int rowOf(std::size_t index) const;
    std::optional<std::size_t> indexOfId(std::int64_t id) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    /// A row. Its key is beside it, so that sorting need not chase pointers.
    struct Entry {
        double key = 0;
        std::uint32_t index = 0;
    };

    std::optional<double> metricOf(const Result& result, int column) const;
    void addMetrics(const Result& result);
    std::optional<double> rateOf(const Result& result) const;
    QString textOf(std::size_t index, int column) const;
    double keyOf(const Result& result) const;
    bool comesBefore(const Entry& left, const Entry& right) const;
    /// Sorts the last `added` rows into those before them or, if `everything`, all rows afresh.
    void arrange(std::size_t added, bool everything);

    Experiment experiment_;
    std::vector<Result> results_;
    std::vector<std::string> metrics_;
    std::vector<Entry> order_;
    int sortColumn_ = TimeColumn;
    Qt::SortOrder sortOrder_ = Qt::AscendingOrder;
};

} // namespace tutti
