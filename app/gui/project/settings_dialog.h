// Edits a project's file through forms.
#pragma once

#include "core/files.h"

#include <QDialog>

namespace tutti {

class SettingsDialog : public QDialog {
    Q_OBJECT

public:
    /// Throws if the file is not a project. It is saved when the dialog is accepted.
    SettingsDialog(const Path& file, QWidget* parent);
};

} // namespace tutti
