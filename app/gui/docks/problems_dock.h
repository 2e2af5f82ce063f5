// Errors and warnings, with their places.
#pragma once

#include "core/error.h"

#include <QDockWidget>

class QListWidget;

namespace tutti {

/// It shows itself when something is added.
class ProblemsDock : public QDockWidget {
    Q_OBJECT

public:
    explicit ProblemsDock(QWidget* parent = nullptr);

    void addError(const Error& error);
    void addWarning(const Warning& warning);
    void clear();
    /// Clears it, and puts it away.
    void dismiss();
    QStringList texts() const;

signals:
    void placeChosen(const tutti::Location& where);

private:
    void add(const QIcon& icon, const Location& where, const std::string& text);

    QListWidget* list_;
    std::vector<Location> places_;
};

} // namespace tutti
