// Draws one row's slices, counter or summary, at a cost that follows its pixels and not its events.
#pragma once

#include "plots/colours.h"
#include "plots/timeline/scene.h"

#include <QPainter>
#include <array>
#include <unordered_map>

namespace tutti {

class LanePainter {
public:
    LanePainter(const Scene& scene, const Colours& colours);

    /// `rect` is the part of the row right of the names.
    void drawLane(QPainter& painter, const QRect& rect, trace::LaneId id);
    void drawSummary(QPainter& painter, const TrackRow& row);
    void drawCounter(QPainter& painter, const QRect& rect, const trace::Counter& counter) const;

private:
    /// What lies in one column of pixels.
    struct Column {
        float covered = -1; ///< The share of its width, or -1 if nothing is there.
        float largest = -1;
        trace::LabelId label = 0;
    };
    struct Caption {
        QRectF box;
        trace::LabelId label;
        bool faded = false;
    };
    /// A name drawn once, since laying text out costs more than all else in a frame.
    struct Text {
        QString whole;
        QPixmap picture;
        std::vector<float> ends; ///< Where each character ends.
    };
    struct Texts {
        std::unordered_map<trace::LabelId, Text> names;
        Text ellipsis;
    };

    void measure(const trace::Lane& lane, const QRect& rect, double ratio);
    void colour(trace::LaneId id, double ratio);
    /// Adds to `onPath_` the columns in which the critical path runs along the lane's stack.
    void markPath(trace::LaneId id, double ratio);
    /// For each column, whether one of the lanes has a slice there that the search has found.
    std::vector<char> matchesIn(const std::vector<trace::LaneId>& lanes, std::size_t width) const;
    void drawPixels(QPainter& painter, const QRectF& body) const;
    void drawPath(QPainter& painter, const QRectF& body) const;
    void drawInstants(QPainter& painter, const QRect& rect) const;
    void drawCaption(QPainter& painter, const Caption& caption, double ratio, bool asPicture);
    Text makeText(const QString& text, double ratio, bool faded) const;
    QColor inkOf(bool faded) const;

    const Scene& scene_;
    Colours colours_;
    std::vector<QRgb> fills_; ///< By label.
    std::vector<Column> columns_;
    std::vector<RankSummary::Column> bands_;
    std::vector<char> onPath_;
    std::vector<QRgb> pixels_;
    std::vector<Caption> captions_;
    /// Plain, and faded.
    std::array<Texts, 2> texts_;
};

} // namespace tutti
