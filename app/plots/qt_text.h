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

} // namespace tutti
