// Asks how another machine is reached.
#pragma once

#include "worker/remote/hosts.h"

#include <QDialog>

namespace tutti {

class HostDialog : public QDialog {
    Q_OBJECT

public:
    /// Accepting saves the host, in place of `before` if that is given.
    HostDialog(const std::optional<Host>& before, QWidget* parent);
};

} // namespace tutti
