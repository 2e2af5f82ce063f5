// The first page: examples, recent projects, and ways to open or start one.
#pragma once

#include "gui/shell/page.h"

class QVBoxLayout;

namespace tutti {

class NoticeBar;

class WelcomePage : public Page {
    Q_OBJECT

public:
    explicit WelcomePage(Session& session);

private:
    /// Puts the file first among the recent ones, which are kept in the user's settings.
    void remember(const Path& file, const std::vector<Path>& others);
    /// After a crash, until any file is opened.
    void offerRecovery();
    QWidget* makeCard(const QString& title, QWidget* detail, const QString& file);
    void showRecent();

    NoticeBar* notice_;
    QVBoxLayout* recent_;
};

} // namespace tutti
