// What an empty page shows: what is missing, what to do about it, and buttons that do it.
#pragma once

#include <QFrame>

class QLabel;
class QPushButton;

namespace tutti {

/// It is enabled while the action is. Without a `text`, it has the action's.
QPushButton* makeActionButton(QAction* action, const QString& text = {});

class Invitation : public QFrame {
public:
    Invitation(const QString& title, const QStringList& hints, const QList<QPushButton*>& buttons);

    void setText(const QString& title, const QStringList& hints);

private:
    QLabel* title_;
    QLabel* hints_;
};

} // namespace tutti
