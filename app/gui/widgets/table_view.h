// Shows a Table in the window. Its cells may be edited, and its context menu copies it as CSV.
#pragma once

#include "core/table.h"
#include <QTableView>
#include <functional>

namespace tutti {

class TableView : public QTableView {
public:
    /// Told what was typed into a cell. The cell changes only by the next setTable().
    using Edit = std::function<void(int row, int column, const std::string& typed)>;

    TableView(const char* name, const QString& title, const Edit& edit = {});

    /// If the shape is the same and the rows are not sorted, the selection stays.
    void setTable(Table table);
    /// The place in the Table of the row that is shown at an index. The two differ once the user has sorted the rows.
    std::size_t rowOf(const QModelIndex& index) const;
    /// A longer text is shortened, and shown whole as a tool tip.
    void setWidestColumn(int pixels) { widest_ = pixels; }
    /// For the header's columns.
    void setColumnTips(const QStringList& tips);
    /// Each row begins with the colour of that number.
    void setRowColours(std::vector<std::size_t> colours);
    std::optional<std::size_t> chosenRow() const;

private:
    class Model;
    Model* model_;
    int widest_ = 420;
};

} // namespace tutti
