// All that is known of a slice, as HTML.
#pragma once

#include "plots/timeline/scene.h"

#include <QPalette>

class QUrl;

namespace tutti {

/// The links under a slice's name. All others lead to slices.
constexpr const char* copyNameLink = "copy";
constexpr const char* instancesLink = "instances";

/// Of the scene's selected slice. Until there is an analyser, what launched it and what it waited for are left out.
QString selectedSliceHtml(const Scene& scene, const trace::Analyser* analyser, const QPalette& palette);
/// What shows while no slice is selected.
QString timelineKeysHtml(const QPalette& palette);
trace::SliceRef sliceOfLink(const QUrl& link);

} // namespace tutti
