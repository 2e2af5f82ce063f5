#include "plots/pictures.h"

#include "core/error.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"

#include <QBuffer>
#include <QMessageBox>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace tutti {

QImage imageOf(QSize size, double scale, const Drawing& draw) {
    QImage image(size * scale, QImage::Format_RGB32);
    image.setDevicePixelRatio(scale);
    draw(image);
    return image;
}

void savePicture(const QString& file, QSize size, int dpi, const Drawing& draw) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (file.endsWith(".svg", Qt::CaseInsensitive)) {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setResolution(dpi);
        svg.setViewBox(QRect({}, size));
        draw(svg);
    } else if (file.endsWith(".pdf", Qt::CaseInsensitive)) {
        QPdfWriter pdf(&buffer);
        pdf.setResolution(dpi);
        pdf.setPageLayout(
            {QPageSize(QSizeF(size) / dpi, QPageSize::Inch, {}, QPageSize::ExactMatch), QPageLayout::Portrait, {}});
        draw(pdf);
    } else {
        imageOf(size, 2, draw).save(&buffer, "PNG");
    }
    saveFile(toPath(file), buffer.data().toStdString());
}

void askToSavePicture(QWidget* parent, const QString& proposal, const std::function<void(const QString&)>& save) {
    const QString title = QObject::tr("Export Image");
    const QString file = askFileToSave(parent, title, proposal, {"PNG (*.png)", "SVG (*.svg)", "PDF (*.pdf)"});
    try {
        if (!file.isEmpty()) {
            save(file);
        }
    } catch (const Error& error) {
        QMessageBox::warning(parent, title, literalHtml(error.what()));
    }
}

} // namespace tutti
