// A project's values as the text of a form's field, and back. The schema's name for the value says how.
#pragma once

#include "core/json.h"

#include <QString>

namespace tutti {

QString fieldText(const Json& value, const std::string& kind);
/// Null for no text. What cannot be read stays a string, which checking the project then refuses.
Json fieldValue(const QString& text, const std::string& kind);
/// An example of the text, or nothing.
QString fieldHint(const std::string& kind);

} // namespace tutti
