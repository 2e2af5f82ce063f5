// File dialogs that never look inside files.
//
// Qt's and GTK's usual ones read each file to guess its type. Closing a file drops all of the process's locks on it,
// and without its lock on an open database a sweep could lose results.
#pragma once

#include "project/outputs.h"

#include <QStringList>

class QWidget;

namespace tutti {

/// A window with open files. The dialogs within it do not save over those, nor over the files of their projects.
class FileHolder {
public:
    virtual std::vector<Path> openFiles() const = 0;

protected:
    ~FileHolder() = default;
};

/// The endings of the files that may hold a trace, for a filter.
constexpr const char* traceEndings =
    "*.json *.paje *.trace *.sqlite *.nsys-rep *.db *.csv *.pftrace *.perfetto-trace *.gz";

/// Each returns an empty string if the user cancels. A filter is like "PDF (*.pdf)".
QString askFileToOpen(QWidget* parent, const QString& title, const QString& folder, const QStringList& filters);
/// It returns no files if the user cancels.
std::vector<Path> askFilesToOpen(QWidget* parent, const QString& title, const QString& folder,
                                 const QStringList& filters);
QString askFolderToOpen(QWidget* parent, const QString& title, const QString& folder);
/// A name without an ending gets that of the chosen filter. What refuseToReplace() refuses cannot be chosen.
/// An `option` is shown below the name, and stays the caller's.
QString askFileToSave(QWidget* parent, const QString& title, const QString& proposal, const QStringList& filters,
                      OutputKind kind = OutputKind::Any, QWidget* option = nullptr);

/// To propose for what is made from `file`: "run-report", in its folder, from "run.json.gz" and "-report".
QString nameBeside(const Path& file, const char* suffix);

} // namespace tutti
