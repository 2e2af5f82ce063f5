// The files that make up the project.
#pragma once

#include "core/files.h"

#include <QDockWidget>
#include <vector>

class QListWidget;

namespace tutti {

class FilesDock : public QDockWidget {
    Q_OBJECT

public:
    FilesDock();

    void setFiles(const Path& folder, const std::vector<Path>& files);

signals:
    void chosen(const tutti::Path& file);

private:
    QListWidget* list_;
};

} // namespace tutti
