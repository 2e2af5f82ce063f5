// Moves through a scene, for keys and menus. A step is 1 or -1.
#pragma once

#include "plots/timeline/scene.h"

namespace tutti {

/// Selects the next slice of the lane.
void selectAlong(Scene& scene, int step);
/// Goes to the next row, and selects its slice nearest in time.
void selectAcross(Scene& scene, int step);
void goToMarker(Scene& scene, int step);
void fitSelection(Scene& scene);
/// The selected slice's range, else the highlight, else the view.
void rangeFromSelection(Scene& scene);
/// Drops the selected slice and the highlight or, if there is neither, the range.
void clearSelection(Scene& scene);
void toggleFold(Scene& scene, trace::TrackId track);
void togglePin(Scene& scene, trace::TrackId track);

} // namespace tutti
