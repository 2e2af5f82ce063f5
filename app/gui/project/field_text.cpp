#include "gui/project/field_text.h"

#include "plots/qt_text.h"
#include "space/space.h"

#include <QProcess>

namespace tutti {
namespace {

bool isNames(const std::string& kind) {
    return kind == "names" || kind == "argument_names" || kind == "column_names" || kind == "libraries";
}

bool isWords(const std::string& kind) {
    return kind == "words" || kind == "command" || kind == "paths" || isNames(kind);
}

/// A list of objects of names and values.
bool isValueSets(const std::string& kind) {
    return kind == "sizes" || kind == "configurations";
}

bool isText(const std::string& kind) {
    return kind == "name" || kind == "path" || kind == "pattern" || kind == "string";
}

/// At each separator outside brackets and quotes.
QStringList splitOutside(const QString& text, QChar separator) {
    QStringList parts(1);
    int depth = 0;
    bool quoted = false;
    for (const QChar letter : text) {
        quoted = quoted != (letter == '"');
        depth += quoted ? 0 : QString("([").contains(letter) ? 1 : QString(")]").contains(letter) ? -1 : 0;
        if (letter == separator && depth == 0 && !quoted) {
            parts.emplaceBack();
        } else {
            parts.last() += letter;
        }
    }
    parts.removeIf([](const QString& part) { return part.trimmed().isEmpty(); });
    return parts;
}

} // namespace

QString fieldText(const Json& value, const std::string& kind) {
    if (!value.is_structured()) {
        return toQt(value.is_null() ? "" : value.is_string() ? value.get<std::string>() : dumpJson(value));
    }
    if (value.is_object()) {
        return toQt(Setting::textOf(namedValuesFromJson(value)));
    }
    QStringList parts;
    for (const Json& item : value) {
        QString part = fieldText(item, {});
        // Quoted as QProcess::splitCommand() reads it.
        parts.append(!isWords(kind) ? part : part.replace('"', R"(""")").contains(' ') ? '"' + part + '"' : part);
    }
    return isNames(kind) && parts.isEmpty() ? "none"
                                            : parts.join(isWords(kind)       ? " "
                                                         : isValueSets(kind) ? "; "
                                                                             : ", ");
}

Json fieldValue(const QString& text, const std::string& kind) try {
    const std::string plain = text.trimmed().toStdString();
    if (plain.empty() || isText(kind)) {
        return plain.empty() ? Json() : Json(plain);
    }
    if (kind == "values") {
        return toJson(Setting::valuesOf(plain));
    }
    Json list = Json::array();
    if (isWords(kind)) {
        const QString words = isNames(kind) ? QString(text).replace(',', ' ') : text;
        for (const QString& word : isNames(kind) && plain == "none" ? QStringList() : QProcess::splitCommand(words)) {
            list.push_back(word.toStdString());
        }
        return list;
    }
    if (isValueSets(kind) || kind == "extent" || kind == "dimensions" || kind == "array" ||
        (kind == "numbers" && splitOutside(text, ',').size() > 1)) {
        for (const QString& part : splitOutside(text, isValueSets(kind) ? ';' : ',')) {
            list.push_back(fieldValue(part, isValueSets(kind) ? "values" : "expression"));
        }
        return list;
    }
    const Json number = Json::parse(plain, nullptr, false);
    return number.is_number() || (number.is_boolean() && kind == "condition") ? number : Json(plain);
} catch (const Error&) {
    return text.toStdString();
}

QString fieldHint(const std::string& kind) {
    return kind == "values"           ? "NAME=VALUE …"
           : kind == "sizes"          ? QObject::tr("such as n=1024; n=4096")
           : kind == "configurations" ? QObject::tr("such as TILE=8; TILE=16")
           : kind == "extent"         ? "x, y, z"
           : kind == "dimensions"     ? QObject::tr("rows, columns: the outermost first")
           : kind == "libraries"      ? QObject::tr("such as cublas")
           : kind == "names"          ? QObject::tr("every parameter; or names, or none")
           : kind == "argument_names" ? QObject::tr("all, in order; or names, separated by spaces")
           : isWords(kind)            ? QObject::tr("separated by spaces")
                                      : QString();
}

} // namespace tutti
