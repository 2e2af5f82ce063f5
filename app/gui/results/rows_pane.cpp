// The table of the selected results.
#include "gui/results/panes.h"
#include "gui/results/ranking_model.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"

#include <QtWidgets>

namespace tutti {
namespace {

class RowsPane : public ResultsPane {
public:
    RowsPane() {
        table_->setObjectName("selectedResults");
        table_->setAccessibleName(tr("Selected results"));
        table_->setModel(model_);
        makeRowList(*table_);
        QHeaderView* header = table_->horizontalHeader();
        header->setResizeContentsPrecision(30);
        header->setSectionsClickable(true);
        header->setSortIndicator(0, Qt::AscendingOrder);
        header->setSortIndicatorShown(true);
        connect(header, &QHeaderView::sortIndicatorChanged, this, [this] { recompute(); });
        connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
                [this](const QItemSelection& chosen) {
                    if (!chosen.isEmpty()) {
                        picker()(model_->rankAt(chosen.first().top()));
                    }
                });
        fillWith(body(), makeColumn({table_}));
    }

protected:
    void compute(const SharedView& view) override {
        if (view->selection.empty()) {
            say(tr("No result is selected."));
            return;
        }
        const QHeaderView* header = table_->horizontalHeader();
        work([view, column = header->sortIndicatorSection(),
              order = header->sortIndicatorOrder()] { return RankingModel::sorted(*view, column, order); },
             [this, view](Selection order) {
                 if (model_->setRows(view, std::move(order))) {
                     fitColumns(*view);
                 }
             });
    }

    void showPicked(std::optional<Rank> rank) override {
        const std::optional<int> row = rank ? model_->rowOf(*rank) : std::nullopt;
        if (row) {
            table_->selectRow(*row);
        } else {
            table_->clearSelection();
        }
    }

private:
    void fitColumns(const ResultView& view) {
        QHeaderView* header = table_->horizontalHeader();
        header->setSortIndicatorShown(false); // Or each column would leave room for it.
        table_->resizeColumnsToContents();
        header->setSortIndicatorShown(true);
        for (int column = 0; column < header->count(); ++column) {
            table_->setColumnWidth(column, table_->columnWidth(column) + 8);
        }
        table_->setColumnWidth(0, fontMetrics().horizontalAdvance(QString::number(view.set().size())) + 16);
        if (view.ranking->firstFailure < view.ranking->rows.size()) {
            const int widest = fontMetrics().horizontalAdvance(tr("compile error")) + 12;
            table_->setColumnWidth(1, std::max(table_->columnWidth(1), widest));
        }
    }

    RankingModel* model_ = new RankingModel(this);
    QTableView* table_ = new QTableView;
};

} // namespace

ResultsPane* makeRowsPane() {
    return new RowsPane;
}

} // namespace tutti
