#include "gui/trace/table_pane.h"

#include "core/csv.h"
#include "gui/widgets/labels.h"
#include "plots/qt_text.h"

#include <QtWidgets>
#include <numeric>

namespace tutti {

using trace::Table;

void TableModel::setTable(Table table) {
    beginResetModel();
    table_ = std::move(table);
    order_.resize(table_.rows.size());
    std::iota(order_.begin(), order_.end(), 0);
    endResetModel();
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(order_.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
}

Qt::Alignment TableModel::alignmentOf(int column) const {
    return Qt::AlignVCenter | (column == 0 ? Qt::AlignLeft : Qt::AlignRight);
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (role == Qt::TextAlignmentRole) {
        return alignmentOf(index.column()).toInt();
    }
    if (role != Qt::DisplayRole && (role != Qt::ToolTipRole || index.column() > 0)) {
        return {};
    }
    const QString text = toQt(trace::shortName(table_.text(rowOf(index), index.column()), 1000));
    return role == Qt::ToolTipRole ? literalHtml(text) : text.simplified();
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section >= columnCount()) {
        return {};
    }
    return role == Qt::DisplayRole         ? toQt(table_.columns[section].title)
           : role == Qt::TextAlignmentRole ? alignmentOf(section).toInt()
                                           : QVariant();
}

void TableModel::sort(int column, Qt::SortOrder order) {
    if (column < 0 || column >= columnCount()) {
        return;
    }
    beginResetModel();
    std::ranges::stable_sort(order_, [&](std::size_t left, std::size_t right) {
        const bool rising = order == Qt::AscendingOrder;
        return table_.rows[rising ? left : right].cells[column] < table_.rows[rising ? right : left].cells[column];
    });
    endResetModel();
}

TablePane::TablePane(const QString& name, QWidget* parent)
    : QWidget(parent), sentence_(new ElidedLabel(TextStyle::Muted)), view_(new QTableView), top_(new QHBoxLayout),
      body_(new QWidget) {
    setObjectName(name);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    view_->setAccessibleName(name);
    view_->setModel(&model_);
    makeRowList(*view_);
    view_->horizontalHeader()->setSortIndicator(-1, Qt::DescendingOrder);
    view_->setSortingEnabled(true);
    view_->setContextMenuPolicy(Qt::ActionsContextMenu);
    view_->addAction(tr("&Copy Table as CSV"), this, &TablePane::copy);

    top_->setContentsMargins(8, 5, 6, 4);
    top_->addWidget(sentence_, 1);
    auto* beside = new QHBoxLayout(body_);
    beside->setContentsMargins({});
    beside->addWidget(view_, 7);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(top_);
    layout->addWidget(body_, 1);
    layout->addStretch();

    connect(view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& index) {
        if (index.isValid()) {
            emit currentRowChanged(model_.rowOf(index));
        }
    });
    const auto choose = [this](const QModelIndex& index) {
        if (const std::optional<trace::Evidence> evidence = model_.table().rows[model_.rowOf(index)].evidence) {
            emit evidenceChosen(*evidence);
        }
    };
    connect(view_, &QTableView::clicked, this, choose);
    connect(view_, &QTableView::activated, this, choose);
}

void TablePane::setTable(const QString& sentence, Table table) {
    sentence_->setText(sentence);
    model_.setTable(std::move(table));
    body_->setVisible(model_.rowCount() > 0);
    if (model_.rowCount() == 0) {
        return;
    }
    QHeaderView* header = view_->horizontalHeader();
    header->setSortIndicator(-1, Qt::DescendingOrder);
    header->setMinimumSectionSize(50);
    header->setResizeContentsPrecision(200);
    view_->resizeColumnsToContents();
    for (int column = 1; column < header->count(); ++column) {
        header->resizeSection(column, header->sectionSize(column) + 6);
    }
    header->setSectionResizeMode(0, QHeaderView::Stretch);
    view_->selectRow(0);
}

void TablePane::addBesideSentence(QWidget* widget) {
    top_->addWidget(widget);
}

void TablePane::addBesideTable(QWidget* widget) {
    static_cast<QHBoxLayout*>(body_->layout())->addWidget(widget, 3);
}

void TablePane::copy() const {
    const Table& table = model_.table();
    std::vector<Value> cells;
    std::ranges::transform(table.columns, std::back_inserter(cells), &Table::Column::key);
    std::string text = csvRow(cells);
    for (int row = 0; row < model_.rowCount(); ++row) {
        std::ranges::transform(table.rows[model_.rowOf(model_.index(row, 0))].cells, cells.begin(),
                               [](const Table::Cell& cell) {
                                   return std::visit(
                                       []<typename Held>(const Held& held) -> Value {
                                           if constexpr (std::is_same_v<Held, std::monostate>) {
                                               return std::string();
                                           } else {
                                               return held;
                                           }
                                       },
                                       cell);
                               });
        text += csvRow(cells);
    }
    QApplication::clipboard()->setText(toQt(text));
}

} // namespace tutti
