// The rail on the left that switches between pages.
#pragma once

#include "gui/shell/page.h"
#include <QToolBar>

class QActionGroup;
class QStackedWidget;

namespace tutti {

class PageRail : public QToolBar {
public:
    explicit PageRail(QStackedWidget* pages);

    /// The n-th page gets Ctrl+n.
    void addPage(Page& page);
    QStringList pageNames() const;
    void showPage(const QString& name);
    Page* currentPage() const;

private:
    QStackedWidget* pages_;
    QActionGroup* group_;
};

} // namespace tutti
