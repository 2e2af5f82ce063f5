#include "gui/trace/table_pane.h"

#include "gui/widgets/labels.h"
#include "gui/widgets/table_view.h"

#include <QtWidgets>

namespace tutti {

TablePane::TablePane(const QString& name)
    : sentence_(new ElidedLabel(TextStyle::Muted)), view_(new TableView("", name)), top_(new QHBoxLayout),
      body_(new QWidget) {
    setObjectName(name);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    view_->horizontalHeader()->setSortIndicator(-1, Qt::DescendingOrder);
    view_->setSortingEnabled(true);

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
            emit currentRowChanged(view_->rowOf(index));
        }
    });
    const auto choose = [this](const QModelIndex& index) {
        if (const std::optional<trace::Evidence> evidence = evidence_.at(view_->rowOf(index))) {
            emit evidenceChosen(*evidence);
        }
    };
    connect(view_, &QTableView::clicked, this, choose);
    connect(view_, &QTableView::activated, this, choose);
}

void TablePane::setTable(const QString& sentence, trace::EvidenceTable table) {
    sentence_->setText(sentence);
    evidence_ = std::move(table.evidence);
    view_->setTable({});
    view_->horizontalHeader()->setSortIndicator(-1, Qt::DescendingOrder);
    body_->setVisible(!table.rows.empty());
    if (!table.rows.empty()) {
        view_->setTable(trace::shortened(table, table.rows.size(), SIZE_MAX));
        view_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
        view_->selectRow(0);
    }
}

void TablePane::addBesideSentence(QWidget* widget) {
    top_->addWidget(widget);
}

void TablePane::addBesideTable(QWidget* widget) {
    static_cast<QHBoxLayout*>(body_->layout())->addWidget(widget, 3);
}

} // namespace tutti
