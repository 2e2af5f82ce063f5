#include "gui/shell/page_rail.h"

#include "gui/widgets/focus.h"
#include "gui/widgets/theme.h"

#include <QActionGroup>
#include <QStackedWidget>

namespace tutti {

PageRail::PageRail(QStackedWidget* pages) : QToolBar(tr("Pages")), pages_(pages), group_(new QActionGroup(this)) {
    setObjectName("rail");
    setMovable(false);
    setIconSize({26, 26});
    setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    toggleViewAction()->setVisible(false);
}

void PageRail::addPage(Page& page) {
    pages_->addWidget(&page);
    QAction* action = addAction(themedIcon(page.traits.name), page.traits.title, this, [this, &page] {
        pages_->setCurrentWidget(&page);
        moveFocusInto(page);
    });
    connect(&page, &Page::wanted, action, &QAction::trigger);
    action->setObjectName(page.traits.name);
    action->setShortcut(QKeySequence(QString("Ctrl+%1").arg(pages_->count())));
    action->setToolTip(
        QString("%1 (%2)").arg(page.traits.title, action->shortcut().toString(QKeySequence::NativeText)));
    action->setCheckable(true);
    action->setChecked(pages_->count() == 1);
    group_->addAction(action);
}

Page* PageRail::currentPage() const {
    return static_cast<Page*>(pages_->currentWidget());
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
