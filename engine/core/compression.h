// Large values, compressed for keeping in memory until they are wanted.
#pragma once

#include <string>
#include <string_view>

namespace tutti {

std::string compressed(std::string_view plain);
std::string uncompressed(std::string_view packed);

} // namespace tutti
