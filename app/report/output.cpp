#include "report/output.h"

#include "core/error.h"
#include "plots/qt_text.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QTextDocument>

namespace tutti {
namespace {

QByteArray toPdf(const QString& html) {
    QTextDocument document;
    document.setHtml(html);
    document.setDocumentMargin(0);
    document.setUseDesignMetrics(true);

    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&buffer);
    pdf.setTitle(document.metaInformation(QTextDocument::DocumentTitle));
    pdf.setCreator("Tutti " TUTTI_VERSION);
    pdf.setPageLayout({QPageSize(QPageSize::A4), QPageLayout::Portrait, {16, 16, 16, 12}, QPageLayout::Millimeter});

    // The document is laid out in the HTML's pixels, and each page is scaled to the paper.
    constexpr double footer = 30;
    const double scale = static_cast<double>(pdf.width()) / Html::width;
    const QSizeF page(Html::width, pdf.height() / scale - footer);
    document.setPageSize(page);
    QPainter painter(&pdf);
    painter.setRenderHint(QPainter::LosslessImageRendering);
    painter.scale(scale, scale);
    QFont small = document.defaultFont();
    small.setPixelSize(11);
    for (int number = 0; number < document.pageCount(); ++number) {
        if (number > 0) {
            pdf.newPage();
        }
        painter.save();
        painter.translate(0, -number * page.height());
        document.drawContents(&painter, QRectF({0, number * page.height()}, page));
        painter.restore();
        painter.setFont(small);
        painter.drawText(QRectF(0, page.height(), page.width(), footer), Qt::AlignHCenter | Qt::AlignBottom,
                         QString("%1 / %2").arg(number + 1).arg(document.pageCount()));
    }
    painter.end();
    return buffer.data();
}

} // namespace

ReportFormat reportFormatOf(const Path& file) {
    const QString ending = toQt(file.extension()).toLower();
    if (ending != ".html" && ending != ".htm" && ending != ".pdf") {
        throw Error::badInput("a report's name must end in .html or .pdf", {file});
    }
    return ending == ".pdf" ? ReportFormat::Pdf : ReportFormat::Html;
}

void saveReport(const Html& report, ReportFormat format, const Path& file) {
    saveFile(file, (format == ReportFormat::Pdf ? toPdf(report.document()) : report.document().toUtf8()).toStdString());
}

} // namespace tutti
