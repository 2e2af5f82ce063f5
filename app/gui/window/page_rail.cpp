#include "gui/window/page_rail.h"

#include "gui/widgets/focus.h"
#include "gui/widgets/theme.h"

#include <QActionGroup>
#include <QStackedWidget>

namespace tutti {

PageRail::PageRail(QStackedWidget* pages, QWidget* parent)
    : QToolBar(tr("Pages"), parent), pages_(pages), group_(new QActionGroup(this)) {
    setObjectName("rail");
    setMovable(false);
    setIconSize({26, 26});
    setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    toggleViewAction()->setVisible(false);
}

void PageRail::addPage(const QString& name, const QString& title, QWidget* page, const QString& help) {
    pages_->addWidget(page);
    QAction* action = addAction(themedIcon(name), title, this, [this, page] {
        pages_->setCurrentWidget(page);
        moveFocusInto(*page);
    });
    action->setObjectName(name);
    action->setData(help);
    action->setShortcut(QKeySequence(QString("Ctrl+%1").arg(pages_->count())));
    action->setToolTip(QString("%1 (%2)").arg(title, action->shortcut().toString(QKeySequence::NativeText)));
    action->setCheckable(true);
    action->setChecked(pages_->count() == 1);
    group_->addAction(action);
}

QWidget* PageRail::currentPage() const {
    return pages_->currentWidget();
}

QString PageRail::currentHelp() const {
    return group_->checkedAction()->data().toString();
}

QStringList PageRail::pageNames() const {
    QStringList names;
    for (const QAction* action : actions()) {
        names.append(action->objectName());
    }
    return names;
}

void PageRail::showPage(const QString& name) {
    actions().at(pageNames().indexOf(name))->trigger();
}

} // namespace tutti
