#include "gui/shell/manual_window.h"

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

QString manualFolder() {
    return toQt(tuttiPrefix() / "share/tutti/docs");
}

void styleTable(QTextTable& table, const QPalette& palette) {
    QTextTableFormat format = table.format();
    format.setCellPadding(5);
    format.setCellSpacing(0);
    format.setBorder(0);
    format.setTopMargin(6);
    format.setBottomMargin(10);
    table.setFormat(format);
    // After a block of code, the first cell begins with a stray empty line.
    if (QTextCursor first = table.cellAt(0, 0).firstCursorPosition();
        first.block().text().isEmpty() && first != table.cellAt(0, 0).lastCursorPosition()) {
        first.deleteChar();
    }
    for (int row = 0; row < table.rows(); row += 2) {
        for (int column = 0; column < table.columns(); ++column) {
            QTextTableCell cell = table.cellAt(row, column);
            QTextCharFormat shade = cell.format();
            shade.setBackground(row == 0 ? palette.midlight() : palette.alternateBase());
            cell.setFormat(shade);
        }
    }
}

void styleBlock(const QTextBlock& block, const QPalette& palette) {
    QTextBlockFormat format = block.blockFormat();
    if (format.headingLevel() > 0) {
        format.setTopMargin(18);
        format.setBottomMargin(6);
    } else if (format.hasProperty(QTextFormat::BlockCodeLanguage) && QTextCursor(block).currentTable() == nullptr) {
        format.setBackground(palette.window());
    }
    QTextCursor(block).setBlockFormat(format);
}

} // namespace

QMap<QString, QString> ManualWindow::contents() {
    QMap<QString, QString> pages;
    for (const QFileInfo& page : QDir(manualFolder()).entryInfoList({"*.md"}, QDir::Files)) {
        if (QFile file(page.filePath()); file.open(QIODevice::ReadOnly)) {
            pages.insert(QString::fromUtf8(file.readLine(200)).remove('#').trimmed(), page.fileName());
        }
    }
    return pages;
}

ManualWindow::ManualWindow(QWidget* parent) : QTextBrowser(parent) {
    setObjectName("manual");
    setWindowFlag(Qt::Window);
    setAccessibleName(tr("Manual"));
    setOpenExternalLinks(true);
    document()->setDocumentMargin(20);
    resize(manualWidth, 660);
    addAction({}, Qt::Key_Escape, this, &QWidget::close);
}

void ManualWindow::showPage(const QString& place) {
    QUrl url = QUrl::fromLocalFile(manualFolder() + '/' + place.section('#', 0, 0));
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
    QTextCursor edit(document());
    edit.beginEditBlock(); // So that it is laid out only once.
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            styleTable(*table, palette());
        }
    }
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        styleBlock(block, palette());
    }
    edit.endEditBlock();
    setWindowTitle(tr("%1 – Tutti's Manual").arg(document()->firstBlock().text()));
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() > 0 && anchorOf(block.text()) == name.fragment()) {
            document()->documentLayout()->documentSize(); // Lays it all out, so that the bar has its full range.
            verticalScrollBar()->setValue(qRound(document()->documentLayout()->blockBoundingRect(block).top()));
        }
    }
}

} // namespace tutti
