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
    /// This column takes the room that the others leave, but stays wide enough to be read. With -1, none does.
    void setStretchedColumn(int column);
    /// For the header's columns.
    void setColumnTips(const QStringList& tips);
    /// Each row begins with the colour of that number.
    void setRowColours(std::vector<std::size_t> colours);
    /// The same with any colours, by the rows' places in the Table. A row whose colour is invalid has none.
    void setColourOfRow(std::function<QColor(std::size_t row)> colourOf);
    std::optional<std::size_t> chosenRow() const;
    /// Shows only the rows in which some text holds this, in any letter case.
    void setFilter(const QString& text);
    /// Its texts are names of slices, which are shortened as those are everywhere.
    void showAsNames();
    const Table& table() const;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    class Model;
    Model* model_;
    int widest_ = 420;
    int stretched_ = -1;
};

} // namespace tutti
