#include "gui/widgets/table_view.h"

#include "gui/widgets/labels.h"
#include "plots/colours.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

class TableView::Model : public QAbstractTableModel {
public:
    Model(Edit edit, QWidget& view) : QAbstractTableModel(&view), edit_(std::move(edit)), view_(view) {}

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(order.size());
    }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
    }

    QVariant data(const QModelIndex& cell, int role) const override {
        constexpr qsizetype longestShown = 1000;
        const auto text = [&] { return toQt(table_.text(order[cell.row()], cell.column())); };
        switch (role) {
        case Qt::DisplayRole:
            return showsNames ? shownName(text()) : text().left(longestShown).simplified();
        case Qt::EditRole:
            return text();
        case Qt::ToolTipRole:
            return text().size() > 12 ? literalHtml(showsNames ? nameInLines(text()) : text().left(longestShown))
                                      : QVariant();
        case Qt::DecorationRole:
            if (colourOf && cell.column() == 0) {
                const QColor colour = colourOf(order[cell.row()]);
                return colour.isValid() ? colour : QVariant();
            }
            return cell.row() < std::ssize(colours) && cell.column() == 0
                       ? Colours(view_.palette()).ofDevice(colours[cell.row()])
                       : QVariant();
        default:
            return role == Qt::TextAlignmentRole ? headerData(cell.column(), Qt::Horizontal, role) : QVariant();
        }
    }

    QVariant headerData(int column, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || column >= columnCount()) {
            return {};
        }
        if (role == Qt::TextAlignmentRole) {
            const bool isText = table_.columns[column].unit == Table::Unit::Text;
            return (Qt::AlignVCenter | (isText ? Qt::AlignLeft : Qt::AlignRight)).toInt();
        }
        return role == Qt::DisplayRole   ? toQt(table_.columns[column].title)
               : role == Qt::ToolTipRole ? tips.value(column)
                                         : QVariant();
    }

    void sort(int column, Qt::SortOrder direction) override {
        if (column < 0 || column >= columnCount()) {
            return;
        }
        beginResetModel();
        std::ranges::stable_sort(order, [&](std::size_t left, std::size_t right) {
            const bool rising = direction == Qt::AscendingOrder;
            return table_.rows[rising ? left : right][column].value < table_.rows[rising ? right : left][column].value;
        });
        endResetModel();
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

    void setTable(Table table) {
        if (table.rows.size() != order.size() || table.columns != table_.columns || !std::ranges::is_sorted(order) ||
            !filter_.isEmpty()) {
            beginResetModel();
            table_ = std::move(table);
            listRows();
            endResetModel();
            return;
        }
        std::swap(table_, table);
        // Only what differs, since a cell that is being typed into would be overwritten.
        for (int row = 0; row < rowCount(); ++row) {
            for (int column = 0; column < columnCount(); ++column) {
                if (table.rows[row][column].value != table_.rows[row][column].value) {
                    emit dataChanged(index(row, column), index(row, column));
                }
            }
        }
    }

    /// The rows are then in the Table's order.
    void setFilter(const QString& text) {
        beginResetModel();
        filter_ = text;
        listRows();
        endResetModel();
    }

    const Table& table() const { return table_; }

    Table sorted() const {
        Table shown{table_.columns};
        std::ranges::transform(order, std::back_inserter(shown.rows),
                               [this](std::size_t row) { return table_.rows[row]; });
        return shown;
    }

    QStringList tips;
    std::vector<std::size_t> colours;
    std::function<QColor(std::size_t)> colourOf;
    bool showsNames = false;
    std::vector<std::size_t> order; ///< The table's rows, as they are shown.

private:
    void listRows() {
        const auto matches = [this](const Table::Cell& cell) {
            const auto* text = std::get_if<std::string>(&cell.value);
            return text != nullptr && toQt(*text).contains(filter_, Qt::CaseInsensitive);
        };
        order.clear();
        for (std::size_t row = 0; row < table_.rows.size(); ++row) {
            if (filter_.isEmpty() || std::ranges::any_of(table_.rows[row], matches)) {
                order.push_back(row);
            }
        }
    }

    QString filter_;
    Edit edit_;
    QWidget& view_;
    Table table_;
};

TableView::TableView(const char* name, const QString& title, const Edit& edit) : model_(new Model(edit, *this)) {
    setObjectName(name);
    setAccessibleName(title);
    setModel(model_);
    makeRowList(*this);
    setIconSize({12, 12});
    if (edit) {
        setSelectionBehavior(SelectItems);
        setShowGrid(true);
    }
    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction(tr("&Copy Table as CSV"), this,
              [this] { QApplication::clipboard()->setText(toQt(csvOf(model_->sorted()))); });
    horizontalHeader()->setResizeContentsPrecision(50);
    horizontalHeader()->setMinimumSectionSize(48);
}

void TableView::setTable(Table table) {
    horizontalHeader()->setStretchLastSection(!isSortingEnabled() && !table.columns.empty() &&
                                              table.columns.back().unit == Table::Unit::Text);
    model_->setTable(std::move(table));
    for (int column = 0; column < model_->columnCount(); ++column) {
        setColumnWidth(
            column, std::min(std::max(sizeHintForColumn(column) + 10, horizontalHeader()->sectionSizeHint(column) + 4),
                             widest_));
    }
}

void TableView::setStretchedColumn(int column) {
    stretched_ = column;
    if (column >= 0 && column < model_->columnCount()) {
        const int others = horizontalHeader()->length() - columnWidth(column);
        const int least = std::min(sizeHintForColumn(column) + 10, 170);
        setColumnWidth(column, std::max(least, viewport()->width() - others));
    }
}

void TableView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    setStretchedColumn(stretched_);
}

std::size_t TableView::rowOf(const QModelIndex& index) const {
    return model_->order.at(index.row());
}

void TableView::setColumnTips(const QStringList& tips) {
    model_->tips = tips;
}

void TableView::setRowColours(std::vector<std::size_t> colours) {
    model_->colours = std::move(colours);
    viewport()->update();
}

void TableView::setColourOfRow(std::function<QColor(std::size_t)> colourOf) {
    model_->colourOf = std::move(colourOf);
    viewport()->update();
}

void TableView::setFilter(const QString& text) {
    model_->setFilter(text);
    if (isSortingEnabled()) {
        model_->sort(horizontalHeader()->sortIndicatorSection(), horizontalHeader()->sortIndicatorOrder());
    }
}

void TableView::showAsNames() {
    model_->showsNames = true;
    setTextElideMode(Qt::ElideMiddle);
}

const Table& TableView::table() const {
    return model_->table();
}

std::optional<std::size_t> TableView::chosenRow() const {
    const QModelIndexList cells = selectedIndexes();
    return cells.isEmpty() ? std::nullopt : std::optional<std::size_t>(cells[0].row());
}

} // namespace tutti
