// The engine's text and paths in Qt's types, and back.
#pragma once

#include "core/files.h"

#include <QString>

namespace tutti {

inline QString toQt(const std::string& text) {
    return QString::fromStdString(text);
}

inline Path toPath(const QString& text) {
    return text.toStdString();
}

/// For tool tips and other places that guess whether text is HTML. It stays text, with its line breaks.
inline QString literalHtml(const QString& text) {
    return "<span style='white-space: pre-wrap'>" + text.toHtmlEscaped() + "</span>";
}

/// On one line of at most `limit` characters. It loses its middle, since kernels' names often differ only at the end.
inline QString withoutMiddle(const QString& text, qsizetype limit) {
    const qsizetype head = limit * 3 / 5;
    return (text.size() <= limit ? text : text.left(head) + u'…' + text.right(limit - head - 1)).simplified();
}

/// The same for a slice's name, less the "void" with which every kernel's begins.
inline QString shownName(const QString& name, qsizetype limit = 400) {
    return withoutMiddle(name.startsWith("void ") ? name.mid(5) : name, limit);
}

/// A name for a tool tip: whole unless it would fill the screen, and in lines, since it may have no space to break at.
inline QString nameInLines(const QString& name) {
    constexpr qsizetype line = 100;
    QString text = withoutMiddle(name, 40 * line);
    for (qsizetype place = line; place < text.size(); place += line + 1) {
        text.insert(place, '\n');
    }
    return text;
}

} // namespace tutti
