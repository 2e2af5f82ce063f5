#include "report/output.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QTextDocument>
#include <QTextTable>
#include <cmath>

namespace tutti {
namespace {

bool isHeading(const QTextBlock& block) {
    return block.blockFormat().headingLevel() > 0;
}

bool isPicture(const QTextBlock& block) {
    return block.text().startsWith(QChar::ObjectReplacementCharacter);
}

/// The last block that belongs on a heading's page: its picture or first row, past a sentence that introduces it.
QTextBlock endOfOpening(QTextBlock block) {
    while (isHeading(block) && block.next().isValid()) {
        block = block.next();
    }
    if (!isPicture(block) && QTextCursor(block).currentTable() == nullptr && block.next().isValid() &&
        !isHeading(block.next())) {
        block = block.next();
    }
    const QTextTable* table = QTextCursor(block).currentTable();
    return table != nullptr && table->rows() > 1 ? table->cellAt(1, 0).lastCursorPosition().block() : block;
}

/// Qt would leave a heading at the foot of a page, or part a picture from its caption.
void keepTogether(QTextDocument& document) {
    const double pageHeight = document.pageSize().height();
    const auto topOf = [&](const QTextBlock& block) {
        return document.documentLayout()->blockBoundingRect(block).top();
    };
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        if (!isHeading(block) && !isPicture(block)) {
            continue;
        }
        const QTextBlock last = isHeading(block) ? endOfOpening(block) : block;
        document.pageCount(); // Finishes the layout, which is lazy.
        const double bottom = topOf(last) + last.layout()->boundingRect().bottom();
        const double used = std::fmod(topOf(block), pageHeight);
        if (used > pageHeight / 4 && used + bottom - topOf(block) > pageHeight) {
            QTextBlockFormat format;
            format.setPageBreakPolicy(QTextFormat::PageBreak_AlwaysBefore);
            QTextCursor(block).mergeBlockFormat(format);
        }
    }
}

QByteArray toPdf(const QString& html) {
    QTextDocument document;
    document.setHtml(html);
    document.setDocumentMargin(0);
    QTextFrameFormat margins = document.rootFrame()->frameFormat();
    margins.setTopMargin(2); // Or a picture at the top of a page leaves a hairline on the one before.
    document.rootFrame()->setFrameFormat(margins);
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
    keepTogether(document);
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

void saveReport(const Html& report, ReportFormat format, const Path& file) {
    saveFile(file, (format == ReportFormat::Pdf ? toPdf(report.document()) : report.document().toUtf8()).toStdString());
}

} // namespace tutti
