// For those who use the keyboard: where the focus goes on a page, and how it shows.
#pragma once

class QWidget;

namespace tutti {

/// To the control that had it last there, or else to the first.
void moveFocusInto(QWidget& page);

/// As Tab or Shift+Tab would, for a control that takes those keys itself.
void moveFocusOn(QWidget& from, bool forward);

/// Outlines plots, tables and other views while they have the focus, once Tab has been used in the window.
void showFocusOfViews(QWidget& window);

} // namespace tutti
