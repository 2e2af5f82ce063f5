// Two variants side by side, with a diff of their machine code that is linked to the source.
#pragma once

#include "store/records.h"

class QWidget;

namespace tutti {

class Session;

/// In a window of its own, where the user can type any other two. The experiment must be of the open project.
void showVariantDiff(Session& session, const Experiment& experiment, const std::array<NamedValues, 2>& values,
                     QWidget* parent);

} // namespace tutti
