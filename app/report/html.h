// Builds a report from plain text, in HTML that both browsers and Qt's PDF layout understand.
#pragma once

#include <QImage>
#include <QStringList>

namespace tutti {

/// All text is escaped here, so nothing from a user's files can become markup.
class Html {
public:
    /// Pictures are laid out this many pixels wide.
    static constexpr int width = 760;

    explicit Html(const QString& title);

    void heading(int level, const QString& text, bool startsPage = false);
    /// It may end in a link to the heading that has the text `see`.
    void paragraph(const QString& text, const QString& see = {});
    void code(const QString& text);
    /// Large figures side by side, each a label, a value and a note.
    void figures(const QList<QStringList>& figures);
    /// Pairs of a name and its value.
    void facts(const QList<QStringList>& rows);
    /// The first row is the header. Columns from `firstText` on are text; those before it are numbers.
    void table(const QList<QStringList>& rows, int firstText);
    /// Likewise, where the first column holds names and the others numbers.
    void namedTable(const QList<QStringList>& rows);
    /// The picture is drawn at any multiple of `width`.
    void picture(const QImage& image, const QString& caption);

    /// One file that refers to no other.
    QString document() const;

private:
    void addTable(const QList<QStringList>& rows, int firstNumber, int firstText);

    QString title_;
    QString body_;
};

QList<QStringList> rowsOf(const std::vector<std::vector<std::string>>& table);

} // namespace tutti
