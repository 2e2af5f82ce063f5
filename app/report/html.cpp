#include "report/html.h"

#include <QBuffer>

namespace tutti {
namespace {

constexpr const char* styleSheet = R"(
body { font-family: system-ui, 'DejaVu Sans', sans-serif; font-size: 13px; color: #1d2126; background-color: white; }
h1 { font-size: 26px; margin-bottom: 16px; }
h2 { font-size: 19px; margin-top: 28px; margin-bottom: 12px; }
.page { page-break-before: always; }
h3 { font-size: 15px; margin-top: 22px; margin-bottom: 8px; }
table { border-collapse: collapse; }
th, td { padding: 4px 8px; vertical-align: top; }
th { background-color: #eef1f4; vertical-align: bottom; }
td.row { border-bottom: 1px solid #dfe3e8; }
td.figure { background-color: #f3f5f8; padding: 10px 14px; white-space: nowrap; }
.value { font-size: 21px; font-weight: bold; }
.muted { color: #5f6670; }
pre { font-family: 'DejaVu Sans Mono', monospace; font-size: 11px; white-space: pre-wrap; background-color: #f3f5f8; }
)";

// Qt's layout would misread these.
constexpr const char* browserStyleSheet =
    "body { max-width: 760px; margin: 32px auto; padding: 0 16px; line-height: 1.45; overflow-wrap: break-word; }"
    " img { max-width: 100%; height: auto; } pre { padding: 8px; }";

QString anchorOf(const QString& heading) {
    return heading.toUtf8().toPercentEncoding().replace('%', '_');
}

/// Breaks it at the space nearest its middle. Qt would rather keep headers whole, and squeeze the names.
QString inTwoLines(QString title) {
    const qsizetype middle = title.size() / 2;
    const qsizetype before = title.lastIndexOf(' ', middle);
    const qsizetype after = title.indexOf(' ', middle);
    const qsizetype space = after < 0 || (before >= 0 && middle - before <= after - middle) ? before : after;
    return space < 0 ? title : title.replace(space, 1, "<br>");
}

} // namespace

Html::Html(const QString& title) : title_(title) {
    heading(1, title);
}

void Html::heading(int level, const QString& text, bool startsPage) {
    body_ += QString("<h%1%2 id='%4'>%3</h%1>\n")
                 .arg(QString::number(level), startsPage ? " class='page'" : "", text.toHtmlEscaped(), anchorOf(text));
}

void Html::paragraph(const QString& text, const QString& see) {
    const QString link = see.isEmpty() ? see : " <a href='#" + anchorOf(see) + "'>" + see.toHtmlEscaped() + "</a>";
    body_ += "<p>" + text.toHtmlEscaped() + link + "</p>\n";
}

void Html::code(const QString& text) {
    body_ += "<pre>" + text.toHtmlEscaped() + "</pre>\n";
}

void Html::figures(const QList<QStringList>& figures) {
    body_ += "<table width='100%'><tr>";
    for (const QStringList& figure : figures) {
        body_ += QString("<td class='figure'><span class='muted'>%1</span><br><span class='value'>%2</span><br>"
                         "<span class='muted'>%3</span></td>")
                     .arg(figure[0].toHtmlEscaped(), figure[1].toHtmlEscaped(), figure[2].toHtmlEscaped());
    }
    body_ += "</tr></table>\n";
}

void Html::facts(const QList<QStringList>& rows) {
    body_ += "<table width='100%'>\n";
    for (const QStringList& row : rows) {
        body_ +=
            QString("<tr><td class='row' width='120'><span class='muted'>%1</span></td><td class='row'>%2</td></tr>\n")
                .arg(row[0].toHtmlEscaped(), row[1].toHtmlEscaped());
    }
    body_ += "</table>\n";
}

void Html::table(const QList<QStringList>& rows, int firstText) {
    addTable(rows, 0, firstText);
}

void Html::namedTable(const QList<QStringList>& rows) {
    addTable(rows, 1, INT_MAX);
}

void Html::addTable(const QList<QStringList>& rows, int firstNumber, int firstText) {
    body_ += "<table width='100%'>\n";
    for (const QStringList& row : rows) {
        const bool header = &row == rows.data();
        body_ += header ? "<thead><tr>" : "<tr>";
        for (int column = 0; column < row.size(); ++column) {
            const QString text = row[column].toHtmlEscaped();
            body_ +=
                QString("<%1 %2>%3</%4>")
                    .arg(header ? "th" : "td class='row'",
                         column < firstNumber || column >= firstText ? "align='left' style='overflow-wrap: anywhere'"
                                                                     : "align='right' style='white-space: nowrap'",
                         header && firstNumber > 0 ? inTwoLines(text) : text, header ? "th" : "td");
        }
        body_ += header ? "</tr></thead>\n" : "</tr>\n";
    }
    body_ += "</table>\n";
}

void Html::picture(const QImage& image, const QString& caption) {
    QBuffer png;
    image.save(&png, "PNG");
    body_ += QString("<p><img width='%1' height='%2' alt=\"%3\" src='data:image/png;base64,%4'><br>"
                     "<span class='muted'>%3</span></p>\n")
                 .arg(QString::number(width), QString::number(image.height() * width / image.width()),
                      caption.toHtmlEscaped(), png.data().toBase64());
}

QString Html::document() const {
    return QString("<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
                   "<meta name='viewport' content='width=device-width, initial-scale=1'>\n<title>%1</title>\n"
                   "<style>%2@media only screen { %3 }\n</style>\n</head>\n<body>\n%4</body>\n</html>\n")
        .arg(title_.toHtmlEscaped(), styleSheet, browserStyleSheet, body_);
}

QList<QStringList> rowsOf(const std::vector<std::vector<std::string>>& table) {
    QList<QStringList> rows;
    for (const std::vector<std::string>& row : table) {
        std::ranges::transform(row, std::back_inserter(rows.emplaceBack()), QString::fromStdString);
    }
    return rows;
}

} // namespace tutti
