// Saves a drawing as PNG, SVG or PDF.
#pragma once

#include <QImage>
#include <functional>

class QWidget;

namespace tutti {

using Drawing = std::function<void(QPaintDevice&)>;

/// An image with `scale` pixels for each of the drawing's.
QImage imageOf(QSize size, double scale, const Drawing& draw);

/// By the file's ending. `dpi` is that of the screen for which the drawing's fonts were sized.
void savePicture(const QString& file, QSize size, int dpi, const Drawing& draw);

/// Asks for a file's name, passes it to `save`, and shows any error.
void askToSavePicture(QWidget* parent, const QString& proposal, const std::function<void(const QString&)>& save);

} // namespace tutti
