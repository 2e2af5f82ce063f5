#include "gui/space/funnel_view.h"

#include "plots/colours.h"
#include "plots/qt_text.h"

#include <QtWidgets>
#include <cmath>

namespace tutti {
namespace {

/// Draws the share in the cell's user role as a bar behind its text.
class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QRectF bar = option.rect.adjusted(0, 2, -2, -2);
        bar.setWidth(bar.width() * index.data(Qt::UserRole).toDouble());
        QColor colour = Colours(option.palette).measurement;
        colour.setAlphaF(0.28F);
        painter->fillRect(bar, colour);
        QStyledItemDelegate::paint(painter, option, index);
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return {100, option.fontMetrics.height() + 6};
    }
};

QString removedShare(const Tally& before, const Tally& after) {
    if (before.valid == after.valid || after.valid == 0) {
        return before.valid == after.valid ? QObject::tr("none") : QObject::tr("all");
    }
    const auto percent = static_cast<double>(100 * (1 - after.valid / before.valid));
    return percent < 0.1 ? "<0.1%" : percent > 99.9 ? ">99.9%" : QString("%1%").arg(percent, 0, 'f', 1);
}

} // namespace

FunnelView::FunnelView() {
    setObjectName("funnel");
    setAccessibleName(tr("Funnel"));
    setHeaderLabels({tr("Condition"), tr("Removes"), tr("Left")});
    setFrameShape(QFrame::NoFrame);
    setRootIsDecorated(false);
    setItemDelegateForColumn(LeftColumn, new BarDelegate(this));
    connect(this, &QTreeWidget::itemActivated, this,
            [this](const QTreeWidgetItem* row) { emit lineWanted(row->data(ConditionColumn, Qt::UserRole).toInt()); });
}

void FunnelView::setStages(const std::vector<FunnelStage>& stages) {
    const int scrolled = verticalScrollBar()->value();
    clear();
    const Count all = stages.empty() ? 1 : std::max<Count>(stages.front().left.valid, 1);
    const bool logarithmic = !stages.empty() && all > 100 * std::max<Count>(stages.back().left.valid, 1);
    headerItem()->setText(LeftColumn, logarithmic ? tr("Left (bars in log scale)") : tr("Left"));
    for (std::size_t i = 0; i < stages.size(); ++i) {
        const auto& [name, line, left] = stages[i];
        auto* row = new QTreeWidgetItem(this, {i == 0 ? tr("Before any") : toQt(name),
                                               i == 0 ? QString() : removedShare(stages[i - 1].left, left),
                                               toQt(left.describe())});
        row->setTextAlignment(RemovesColumn, Qt::AlignRight | Qt::AlignVCenter);
        row->setData(ConditionColumn, Qt::UserRole, line);
        row->setData(LeftColumn, Qt::UserRole,
                     static_cast<double>(logarithmic ? std::log1p(left.valid) / std::log1p(all) : left.valid / all));
        row->setToolTip(ConditionColumn,
                        i == 0 ? QString()
                               : literalHtml(tr("%1\nDouble-click to go to line %2.").arg(toQt(name)).arg(line)));
    }
    resizeColumnToContents(RemovesColumn);
    setColumnWidth(ConditionColumn, std::clamp(sizeHintForColumn(ConditionColumn) + 8, 90, 210));
    verticalScrollBar()->setValue(scrolled);
}

} // namespace tutti
