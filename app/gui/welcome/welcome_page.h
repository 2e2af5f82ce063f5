// The first page: examples, recent projects, and ways to open or start one.
#pragma once

#include "project/project.h"

#include <QScrollArea>

class QVBoxLayout;

namespace tutti {

class NoticeBar;

class WelcomePage : public QScrollArea {
    Q_OBJECT

public:
    /// The page shows a button for each action.
    WelcomePage(const std::vector<Project>& examples, const QList<QAction*>& actions, QWidget* parent = nullptr);

    /// Puts the file first among the recent ones, which are kept in the user's settings.
    void remember(const QString& file);
    /// Until any file is opened.
    void offerRecovery(const QStringList& files);

signals:
    void chosen(const QString& file);

private:
    QWidget* makeCard(const QString& title, QWidget* detail, const QString& file);
    void showRecent();

    NoticeBar* notice_;
    QVBoxLayout* recent_;
};

} // namespace tutti
