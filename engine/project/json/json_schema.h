// Checks a document against a JSON Schema, and puts the first fault in words that help.
#pragma once

#include "project/json/json_document.h"

namespace tutti {

/// Each part of the schema says in its "description", or by its "enum", what is expected there.
void checkAgainstSchema(const JsonDocument& document, std::string_view schemaText);

} // namespace tutti
