// The rail on the left that switches between pages.
#pragma once

#include <QToolBar>

class QActionGroup;
class QStackedWidget;

namespace tutti {

class PageRail : public QToolBar {
public:
    explicit PageRail(QStackedWidget* pages, QWidget* parent = nullptr);

    /// `name` is the page's on the command line, and its icon's. The n-th page gets Ctrl+n. `help` is its
    /// place in the manual.
    void addPage(const QString& name, const QString& title, QWidget* page, const QString& help);
    QStringList pageNames() const;
    void showPage(const QString& name);
    QWidget* currentPage() const;
    QString currentHelp() const;

private:
    QStackedWidget* pages_;
    QActionGroup* group_;
};

} // namespace tutti
