#include "gui/window/manual_window.h"

#include "core/files.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {
namespace {

constexpr int manualWidth = 900;

/// As links write it: "the-graph-page".
QString anchorOf(const QString& heading) {
    return heading.toLower().remove(QRegularExpression("[^\\w -]")).replace(' ', '-');
}

} // namespace

ManualWindow::ManualWindow(QWidget* parent) : QTextBrowser(parent) {
    setObjectName("manual");
    setWindowFlag(Qt::Window);
    setAccessibleName(tr("Manual"));
    setOpenExternalLinks(true);
    document()->setDocumentMargin(20);
    resize(manualWidth, 680);
    addAction({}, Qt::Key_Escape, this, &QWidget::close);
}

void ManualWindow::showPage(const QString& place) {
    QUrl url = QUrl::fromLocalFile(toQt(tuttiPrefix() / "share/tutti/docs") + '/' + place.section('#', 0, 0));
    url.setFragment(place.section('#', 1));
    show();
    setSource(url);
    raise();
    activateWindow();
}

QVariant ManualWindow::loadResource(int type, const QUrl& name) {
    QVariant content = QTextBrowser::loadResource(type, name);
    if (type != QTextDocument::ImageResource) {
        return content;
    }
    QImage picture = QImage::fromData(content.toByteArray());
    picture.setDevicePixelRatio(std::max(1.0, picture.width() / (manualWidth - 80.0)));
    return picture;
}

/// Qt's Markdown gives headings no anchors, and sets tables tightly.
void ManualWindow::doSetSource(const QUrl& name, QTextDocument::ResourceType type) {
    QTextBrowser::doSetSource(name, type);
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setCellPadding(4);
            format.setBorderCollapse(true);
            format.setBorderBrush(palette().mid());
            format.setTopMargin(6);
            format.setBottomMargin(6);
            table->setFormat(format);
        }
    }
    setWindowTitle(tr("%1 – Tutti's Manual").arg(document()->firstBlock().text()));
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() > 0 && anchorOf(block.text()) == name.fragment()) {
            document()->documentLayout()->documentSize(); // Lays it all out, so that the bar has its full range.
            verticalScrollBar()->setValue(qRound(document()->documentLayout()->blockBoundingRect(block).top()));
        }
    }
}

} // namespace tutti
