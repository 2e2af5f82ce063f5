#include "gui/trace/evidence_pane.h"

#include "gui/widgets/layouts.h"
#include "gui/widgets/table_view.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {
namespace {

/// The first that holds text, which in the result of a query need not be the first of all. With none, it is -1.
int nameColumnOf(const Table& table) {
    const auto column = std::ranges::find(table.columns, Table::Unit::Text, &Table::Column::unit);
    return column != table.columns.end() ? static_cast<int>(column - table.columns.begin()) : -1;
}

} // namespace

EvidencePane::EvidencePane(const QString& name, const AnalysisJob& analysis)
    : TracePane(name, analysis), view_(new TableView("", name)), rows_(makePanel(makeRow({{view_, 7}}))),
      filter_(addFilter()) {
    view_->horizontalHeader()->setSortIndicator(-1, Qt::DescendingOrder);
    view_->setSortingEnabled(true);
    view_->showAsNames();
    view_->setWidestColumn(260);
    view_->setColourOfRow([this](std::size_t row) {
        const trace::FamilyId family = familyOf(row);
        return family != trace::none ? Colours(palette()).of(analysis_.outline()->tints[family]) : QColor();
    });
    addSubjectActions(*view_, [this] { return subjectOf(view_->currentIndex()); });
    rows_->hide();
    filter_->hide();

    connect(filter_, &QLineEdit::textChanged, this, [this](const QString& text) {
        view_->setFilter(text.trimmed());
        view_->selectRow(0);
    });
    connect(view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& index) {
        if (index.isValid() && !content_.statistics.empty()) {
            emit statisticsChosen(content_.statistics.at(view_->rowOf(index)));
        }
    });
    const auto choose = [this](const QModelIndex& index) {
        if (const std::optional<Subject> subject = subjectOf(index); subject && subject->evidence) {
            emit evidenceChosen(*subject->evidence);
        }
    };
    connect(view_, &QTableView::clicked, this, choose);
    connect(view_, &QTableView::activated, this, choose);
}

trace::FamilyId EvidencePane::familyOf(std::size_t row) const {
    return row < content_.families.size() ? content_.families[row] : trace::none;
}

std::optional<TracePane::Subject> EvidencePane::subjectOf(const QModelIndex& index) const {
    if (!index.isValid()) {
        return std::nullopt;
    }
    const Table& table = view_->table();
    const std::size_t row = view_->rowOf(index);
    return Subject{toQt(table.text(row, std::max(0, nameColumnOf(table)))), familyOf(row),
                   content_.table.evidence.at(row)};
}

void EvidencePane::setContent(TableContent content) {
    QHeaderView& header = *view_->horizontalHeader();
    Table table{std::move(content.table.columns), std::move(content.table.rows)};
    const bool isOtherTable = !table.rows.empty() && std::exchange(sortedColumns_, table.columns) != table.columns;
    const int column = isOtherTable ? -1 : header.sortIndicatorSection();
    const Qt::SortOrder order = header.sortIndicatorOrder();
    view_->setTable({});
    content_ = std::move(content);
    say(content_.sentence);
    rows_->setVisible(!table.rows.empty());
    filter_->setVisible(!table.rows.empty());
    view_->setTable(std::move(table));
    view_->sortByColumn(column, order);
    view_->setStretchedColumn(nameColumnOf(view_->table()));
    view_->selectRow(0);
}

} // namespace tutti
