// Draws a scene: the ruler, the tree of names, the rows, and what lies over them. Screen, files and reports share it.
#pragma once

#include "plots/timeline/lane_painter.h"

namespace tutti {

class ScenePainter {
public:
    /// The scene must outlive it, and may change between frames.
    ScenePainter(const Scene& scene, const QPalette& palette);

    /// The `hovered` track offers its pin.
    void draw(QPainter& painter, trace::TrackId hovered = trace::none);

private:
    void drawRows(QPainter& painter, const QRect& area, trace::TrackId hovered);
    void drawName(QPainter& painter, const TrackRow& row, bool hovered) const;
    void drawRuler(QPainter& painter) const;
    void drawArrows(QPainter& painter) const;
    /// Those with both ends in view. False if they are too many to tell apart.
    bool drawFew(QPainter& painter, std::span<const trace::Link> links) const;
    void drawArrow(QPainter& painter, const trace::Link& link) const;
    void drawSelection(QPainter& painter) const;
    /// A band across all rows, with its length on the ruler.
    void drawStretch(QPainter& painter, trace::Range range, const QColor& colour, const QColor& ink) const;
    QRectF boxOf(trace::Range range, int top, int height) const;
    void drawMarkers(QPainter& painter) const;
    void drawTag(QPainter& painter, QPoint corner, const QString& text, const QColor& fill, const QColor& ink) const;

    const Scene& scene_;
    QPalette palette_;
    Colours colours_;
    LanePainter lanes_;
};

} // namespace tutti
