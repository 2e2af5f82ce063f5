// Timelines and graphs as a report's pictures.
#pragma once

#include "plots/graph_scene.h"
#include "plots/timeline/scene.h"

#include <QImage>

namespace tutti {

/// As tall as its rows, up to `mostHeight`.
QImage timelinePicture(const std::shared_ptr<const trace::Trace>& trace, int mostHeight,
                       const std::function<void(Scene&)>& arrange);
QImage graphPicture(const std::shared_ptr<const DrawnGraph>& graph, const std::function<void(GraphScene&)>& arrange);

} // namespace tutti
