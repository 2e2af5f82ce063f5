// Compiles a project's space for a device that need not be here, as `tutti stage` does.
#pragma once

#include "project/project.h"

#include <QDialog>

namespace tutti {

class StageDialog : public QDialog {
    Q_OBJECT

public:
    StageDialog(const Project& project, QWidget* parent);
};

} // namespace tutti
