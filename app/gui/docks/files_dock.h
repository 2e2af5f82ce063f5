// The files that make up the project.
#pragma once

#include "core/files.h"

#include <QDockWidget>
#include <vector>

class QListWidget;

namespace tutti {

/// Activating a file opens it in the desktop's editor.
class FilesDock : public QDockWidget {
public:
    explicit FilesDock(QWidget* parent = nullptr);

    void setFiles(const Path& folder, const std::vector<Path>& files);

private:
    QListWidget* list_;
};

} // namespace tutti
