// A large JSON value, compressed, for keeping in memory until it is wanted.
#pragma once

#include "core/json.h"

namespace tutti {

std::string packJson(const Json& json);
Json unpackJson(std::string_view packed);

} // namespace tutti
