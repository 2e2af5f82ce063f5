#include "report/pictures_of_scenes.h"

#include "plots/pictures.h"
#include "plots/timeline/scene_painter.h"

#include <QApplication>

namespace tutti {
namespace {

constexpr int sceneWidth = 1000;

QFont sceneFont() {
    QFont font = QApplication::font();
    font.setPixelSize(12);
    return font;
}

QImage painted(QSize size, const std::function<void(QPainter&, const QPalette&)>& draw) {
    return imageOf(size, 2, [&draw](QPaintDevice& device) {
        QPainter painter(&device);
        QPalette palette(QColor(0xf3f4f6));
        palette.setColor(QPalette::Highlight, 0x0072b2);
        palette.setColor(QPalette::Mid, 0xd5d9de);
        palette.setColor(QPalette::HighlightedText, Qt::white);
        draw(painter, palette);
    });
}

} // namespace

QImage timelinePicture(const std::shared_ptr<const trace::Trace>& trace, int mostHeight,
                       const std::function<void(Scene&)>& arrange) {
    Scene scene(trace, sceneFont());
    scene.namesWidth = 190;
    scene.size = {sceneWidth, std::clamp(scene.rulerHeight() + scene.rows.height() + scene.rowHeight, 80, mostHeight)};
    arrange(scene);
    return painted(scene.size,
                   [&](QPainter& painter, const QPalette& palette) { ScenePainter(scene, palette).draw(painter); });
}

QImage graphPicture(const std::shared_ptr<const DrawnGraph>& graph, const std::function<void(GraphScene&)>& arrange) {
    GraphScene scene(graph, sceneFont());
    scene.size = {sceneWidth, static_cast<int>(std::min<std::size_t>(graph->layout.rows * 38 + 50, 520))};
    arrange(scene);
    return painted(scene.size, [&](QPainter& painter, const QPalette& palette) { drawGraph(scene, painter, palette); });
}

} // namespace tutti
