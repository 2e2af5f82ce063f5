// All that is known of the selected slice, with links to those that it is tied to.
#pragma once

#include "gui/timeline/timeline.h"

namespace tutti {

/// It follows the timeline's selection. With none, it lists the timeline's keys.
QWidget* makeSliceDetails(Timeline& timeline);

} // namespace tutti
