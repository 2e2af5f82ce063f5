#include "gui/widgets/text_table.h"

#include "gui/widgets/labels.h"
#include "plots/colours.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

class TextTableView::Model : public QAbstractTableModel {
public:
    Model(Edit edit, QWidget& view) : QAbstractTableModel(&view), edit_(std::move(edit)), view_(view) {}

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(table_.size()) - 1;
    }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(table_[0].size());
    }

    QVariant data(const QModelIndex& cell, int role) const override {
        if (role == Qt::DecorationRole && cell.row() < std::ssize(colours) && cell.column() == 0) {
            return Colours(view_.palette()).ofDevice(colours[cell.row()]);
        }
        if (const std::string& text = table_[cell.row() + 1][cell.column()];
            role == Qt::ToolTipRole && text.size() > 12) {
            return literalHtml(toQt(text));
        }
        return role == Qt::DisplayRole || role == Qt::EditRole ? toQt(table_[cell.row() + 1][cell.column()])
                                                               : QVariant();
    }

    QVariant headerData(int column, Qt::Orientation orientation, int role) const override {
        return orientation != Qt::Horizontal || column >= columnCount() ? QVariant()
               : role == Qt::DisplayRole                                ? toQt(table_[0][column])
               : role == Qt::ToolTipRole                                ? tips.value(column)
                                                                        : QVariant();
    }

    Qt::ItemFlags flags(const QModelIndex& cell) const override {
        return QAbstractTableModel::flags(cell).setFlag(Qt::ItemIsEditable, edit_ && cell.isValid());
    }

    bool setData(const QModelIndex& cell, const QVariant& value, int role) override {
        if (value != data(cell, role)) {
            edit_(cell.row(), cell.column(), value.toString().toStdString());
        }
        return true;
    }

    void setTable(std::vector<std::vector<std::string>> table) {
        if (table.size() != table_.size() || table[0] != table_[0]) {
            beginResetModel();
            table_ = std::move(table);
            endResetModel();
            return;
        }
        table_.swap(table);
        // Only what differs, since a cell that is being typed into would be overwritten.
        for (int row = 0; row < rowCount(); ++row) {
            for (int column = 0; column < columnCount(); ++column) {
                if (table[row + 1][column] != table_[row + 1][column]) {
                    emit dataChanged(index(row, column), index(row, column));
                }
            }
        }
    }

    QStringList tips;
    std::vector<std::size_t> colours;

private:
    Edit edit_;
    QWidget& view_;
    std::vector<std::vector<std::string>> table_{{}};
};

TextTableView::TextTableView(const char* name, const QString& title, Edit edit) : model_(new Model(edit, *this)) {
    setObjectName(name);
    setAccessibleName(title);
    setModel(model_);
    makeRowList(*this);
    setIconSize({12, 12});
    if (std::exchange(edit, {})) {
        setSelectionBehavior(SelectItems);
        setShowGrid(true);
    }
    horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    horizontalHeader()->setStretchLastSection(true);
    horizontalHeader()->setResizeContentsPrecision(50);
    horizontalHeader()->setMinimumSectionSize(48);
}

void TextTableView::setTable(std::vector<std::vector<std::string>> table) {
    model_->setTable(std::move(table));
    for (int column = 0; column < model_->columnCount(); ++column) {
        setColumnWidth(
            column, std::min(std::max(sizeHintForColumn(column) + 10, horizontalHeader()->sectionSizeHint(column) + 4),
                             widest_));
    }
}

void TextTableView::setColumnTips(const QStringList& tips) {
    model_->tips = tips;
}

void TextTableView::setRowColours(std::vector<std::size_t> colours) {
    model_->colours = std::move(colours);
    viewport()->update();
}

std::optional<std::size_t> TextTableView::chosenRow() const {
    const QModelIndexList cells = selectedIndexes();
    return cells.isEmpty() ? std::nullopt : std::optional<std::size_t>(cells[0].row());
}

} // namespace tutti
