// One of an analysis's tables, under a sentence. Choosing a row shows its evidence.
#pragma once

#include "trace/analysis/tables.h"

#include <QAbstractTableModel>
#include <QWidget>

class QHBoxLayout;
class QTableView;

namespace tutti {

class ElidedLabel;

class TableModel : public QAbstractTableModel {
public:
    void setTable(trace::Table table);
    const trace::Table& table() const { return table_; }
    /// The table's row that is shown at an index.
    std::size_t rowOf(const QModelIndex& index) const { return order_[index.row()]; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    Qt::Alignment alignmentOf(int column) const;

    trace::Table table_;
    std::vector<std::size_t> order_;
};

class TablePane : public QWidget {
    Q_OBJECT

public:
    explicit TablePane(const QString& name, QWidget* parent = nullptr);

    /// With no rows, only the sentence shows.
    void setTable(const QString& sentence, trace::Table table = {});
    void addBesideSentence(QWidget* widget);
    void addBesideTable(QWidget* widget);

signals:
    void currentRowChanged(std::size_t row);
    void evidenceChosen(const tutti::trace::Evidence& evidence);

private:
    void copy() const;

    TableModel model_;
    ElidedLabel* sentence_;
    QTableView* view_;
    QHBoxLayout* top_;
    QWidget* body_;
};

} // namespace tutti
