// Two panes with a handle between them, which stays where the user left it.
#pragma once

#include <QSplitter>

namespace tutti {

/// At first, `first` has `percent` of the room. The place of the handle is remembered under `name`.
QSplitter* makeSplitter(const char* name, Qt::Orientation orientation, QWidget* first, QWidget* second, int percent);

void saveSplitters(const QWidget& window);
void restoreSplitters(const QWidget& window);

} // namespace tutti
