// Errors and warnings, with their places.
#pragma once

#include "core/error.h"

#include <QDockWidget>

class QListWidget;

namespace tutti {

/// It shows itself when something is added.
class ProblemsDock : public QDockWidget {
public:
    explicit ProblemsDock(QWidget* parent = nullptr);

    void addError(const Error& error);
    void addWarning(const Warning& warning);
    void clear();
    QStringList texts() const;

private:
    void add(const QIcon& icon, const std::string& text);

    QListWidget* list_;
};

} // namespace tutti
