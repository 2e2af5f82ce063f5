// Changes the text of a JSON file only where its value changes, so that its layout and its comments stay.
#pragma once

#include "core/json.h"

namespace tutti {

/// `text` stands for `before`, though it may leave out or abbreviate what is implied. A list's item that goes takes its
/// comments with it.
std::string rewriteJson(std::string text, const std::string& file, const Json& before, const Json& after);

} // namespace tutti
