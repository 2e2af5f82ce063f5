// Reads a buffer's contents from a NumPy .npy file, or from raw bytes.
#pragma once

#include "core/files.h"
#include "device/element_type.h"

namespace tutti {

constexpr std::size_t maxDataBytes = 32'768 * mebibyte;

/// The numbers in a .npy file, in the order stored, converted to `type`. `file` names it in messages.
std::string decodeNpy(std::string_view content, ElementType type, const std::string& file);

/// Anything that is not .npy is taken as numbers of `type`, in this machine's byte order.
std::string readDataFile(const Path& file, ElementType type);

} // namespace tutti
