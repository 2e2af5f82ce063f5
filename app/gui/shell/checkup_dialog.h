// Shows what `tutti doctor` says of this machine.
#pragma once

class QWidget;

namespace tutti {

void showCheckup(QWidget* parent);

} // namespace tutti
