#include "gui/docks/problems_dock.h"

#include "core/text.h"
#include "gui/widgets/theme.h"
#include "plots/qt_text.h"

#include <QApplication>
#include <QClipboard>
#include <QListWidget>

namespace tutti {

ProblemsDock::ProblemsDock(QWidget* parent) : QDockWidget(parent), list_(new QListWidget) {
    setObjectName("problems");
    list_->setAccessibleName(tr("Problems"));
    list_->setFrameShape(QFrame::NoFrame);
    list_->setWordWrap(true);
    list_->setSpacing(2);
    list_->setIconSize({16, 16});
    list_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    list_->setContextMenuPolicy(Qt::ActionsContextMenu);
    list_->addAction(tr("&Copy All"), this, [this] { QApplication::clipboard()->setText(texts().join('\n')); });
    connect(list_, &QListWidget::itemActivated, this, [this](const QListWidgetItem* item) {
        if (const Location where = places_.at(list_->row(item)); where.line > 0) {
            emit placeChosen(where);
        }
    });
    setWidget(list_);
    clear();
}

void ProblemsDock::addError(const Error& error) {
    add(themedIcon("error", 0xd55e00), error.where(), error.cause());
}

void ProblemsDock::addWarning(const Warning& warning) {
    add(themedIcon("warning", 0xe69f00), warning.where, warning.text);
}

void ProblemsDock::add(const QIcon& icon, const Location& where, const std::string& text) {
    if (places_.empty()) {
        list_->clear();
    }
    list_->addItem(new QListWidgetItem(icon, toQt(abridged(located(where, text), 4000))));
    places_.push_back(where);
    setWindowTitle(tr("Problems (%1)").arg(list_->count()));
    show();
    raise();
}

void ProblemsDock::clear() {
    places_.clear();
    list_->clear();
    list_->addItem(tr("No problems."));
    list_->item(0)->setFlags(Qt::NoItemFlags);
    setWindowTitle(tr("Problems"));
}

void ProblemsDock::dismiss() {
    clear();
    hide();
}

QStringList ProblemsDock::texts() const {
    QStringList all;
    for (int row = 0; row < list_->count() && list_->item(row)->flags() != Qt::NoItemFlags; ++row) {
        all.append(list_->item(row)->text());
    }
    return all;
}

} // namespace tutti
