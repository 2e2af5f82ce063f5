#include "report/html.h"

#include "plots/plot.h"

#include <QBuffer>
#include <QRegularExpression>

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
td.figure { background-color: #f3f5f8; padding: 10px 14px; }
.value { font-size: 21px; font-weight: bold; }
.muted { color: #5f6670; }
pre { font-family: 'DejaVu Sans Mono', monospace; font-size: 11px; white-space: pre-wrap; background-color: #f3f5f8; }
)";

// Qt's layout would misread these.
constexpr const char* browserStyleSheet =
    "body { max-width: 760px; margin: 32px auto; padding: 0 16px; line-height: 1.45; overflow-wrap: break-word; }"
    " img { max-width: 100%; height: auto; } pre { padding: 8px; }";

/// The verdict on a wrong result quotes an element of a buffer. That may be a user's data, which no report shows.
QString escaped(const std::string& text) {
    static const QRegularExpression quotedElements(
        R"((\[\d+\]) (is \S+|was never written), but the reference (gives \S+|left this element unwritten\.))");
    return QString::fromStdString(text).replace(quotedElements, "\\1 differs from the reference.").toHtmlEscaped();
}

QString anchorOf(const std::string& heading) {
    return QByteArray::fromStdString(heading).toPercentEncoding().replace('%', '_');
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

Html::Html(const std::string& title) : title_(escaped(title)) {
    heading(1, title);
}

void Html::heading(int level, const std::string& text, bool startsPage) {
    body_ += QString("<h%1%2 id='%4'>%3</h%1>\n")
                 .arg(QString::number(level), startsPage ? " class='page'" : "", escaped(text), anchorOf(text));
}

void Html::paragraph(const std::string& text, const std::string& see) {
    const QString link = see.empty() ? QString() : " <a href='#" + anchorOf(see) + "'>" + escaped(see) + "</a>";
    body_ += "<p>" + escaped(text) + link + "</p>\n";
}

void Html::code(const std::string& text) {
    body_ += "<pre>" + escaped(text) + "</pre>\n";
}

void Html::figures(const std::vector<Figure>& figures) {
    body_ += "<table width='100%'><tr>";
    const std::size_t inRow = figures.size() > 4 ? (figures.size() + 1) / 2 : 4;
    for (const Figure& figure : figures) {
        body_ += &figure == figures.data() + inRow ? "</tr><tr>" : "";
        body_ += QString("<td class='figure'><span class='muted'>%1</span><br><span class='value'>%2</span><br>"
                         "<span class='muted'>%3</span></td>")
                     .arg(escaped(figure.label), escaped(figure.value), escaped(figure.note));
    }
    body_ += figures.size() > inRow && figures.size() % 2 == 1 ? "<td class='figure'></td></tr></table>\n"
                                                               : "</tr></table>\n";
}

void Html::facts(const std::vector<Fact>& facts) {
    const bool hasLongNames = std::ranges::any_of(facts, [](const Fact& fact) { return fact.name.size() > 15; });
    body_ += "<table width='100%'>\n";
    for (const Fact& fact : facts) {
        body_ +=
            QString("<tr><td class='row' width='%1'><span class='muted'>%2</span></td><td class='row'>%3</td></tr>\n")
                .arg(hasLongNames ? "190" : "120", escaped(fact.name), escaped(fact.value));
    }
    body_ += "</table>\n";
}

void Html::table(const Table& table) {
    const auto styleOf = [](const Table::Column& column) {
        return column.unit == Table::Unit::Text ? "align='left' style='overflow-wrap: anywhere'"
                                                : "align='right' style='white-space: nowrap'";
    };
    body_ += "<table width='100%'>\n<thead><tr>";
    const bool hasNames = table.columns.at(0).unit == Table::Unit::Text;
    for (const Table::Column& column : table.columns) {
        const QString title = escaped(column.title);
        body_ += QString("<th %1>%2</th>").arg(styleOf(column), hasNames ? inTwoLines(title) : title);
    }
    body_ += "</tr></thead>\n";
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        body_ += "<tr>";
        for (std::size_t column = 0; column < table.columns.size(); ++column) {
            body_ += QString("<td class='row' %1>%2</td>")
                         .arg(styleOf(table.columns[column]), escaped(table.text(row, column)));
        }
        body_ += "</tr>\n";
    }
    body_ += "</table>\n";
}

void Html::picture(const QImage& image, const std::string& caption) {
    QBuffer png;
    image.save(&png, "PNG");
    body_ += QString("<p><img width='%1' height='%2' alt=\"%3\" src='data:image/png;base64,%4'><br>"
                     "<span class='muted'>%3</span></p>\n")
                 .arg(QString::number(width), QString::number(image.height() * width / image.width()), escaped(caption),
                      png.data().toBase64());
}

void Html::plot(Plot& plot, int height, const std::string& caption) {
    picture(plot.toImage({width, height}, 2), caption);
}

QString Html::document() const {
    return QString("<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
                   "<meta name='viewport' content='width=device-width, initial-scale=1'>\n<title>%1</title>\n"
                   "<style>%2@media only screen { %3 }\n</style>\n</head>\n<body>\n%4</body>\n</html>\n")
        .arg(title_, styleSheet, browserStyleSheet, body_);
}

} // namespace tutti
