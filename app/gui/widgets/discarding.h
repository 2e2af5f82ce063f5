// The questions that are asked before changes are lost.
#pragma once

#include "core/files.h"

#include <functional>

class QDialog;
class QWidget;

namespace tutti {

/// Escape and the close button then ask first, while `hasChanges`. Cancel does not.
void askBeforeDiscarding(QDialog& dialog, std::function<bool()> hasChanges);

/// Asks whether to overwrite a file that another program has changed.
bool mayReplace(QWidget* parent, const Path& file);

} // namespace tutti
