// Finds any command by a few of its letters.
#pragma once

#include <QDialog>

class QMainWindow;

namespace tutti {

/// It offers what can be done now: the window's menus, and the buttons and tabs in view.
class CommandPalette : public QDialog {
public:
    explicit CommandPalette(QMainWindow* window);
};

} // namespace tutti
