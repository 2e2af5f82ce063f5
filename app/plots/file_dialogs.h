// File dialogs that never look inside files.
//
// Qt's and GTK's usual ones read each file to guess its type. Closing a file drops all of the process's locks on it,
// and without its lock on an open database a sweep could lose results.
#pragma once

#include "core/files.h"

#include <QStringList>

class QWidget;

namespace tutti {

/// Each returns an empty string if the user cancels. A filter is like "PDF (*.pdf)".
QString askFileToOpen(QWidget* parent, const QString& title, const QString& folder, const QStringList& filters);
/// A name without an ending gets that of the chosen filter.
QString askFileToSave(QWidget* parent, const QString& title, const QString& proposal, const QStringList& filters);

/// To propose for what is made from `file`: "run-report", in its folder, from "run.json.gz" and "-report".
QString nameBeside(const Path& file, const char* suffix);

} // namespace tutti
