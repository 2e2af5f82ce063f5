// Reads a buffer's contents from a NumPy .npy file, or from raw bytes.
#pragma once

#include "core/files.h"
#include "device/element_type.h"

namespace tutti {

constexpr std::size_t maxDataBytes = 32'768 * mebibyte;

enum class NpyOrder {
    Rows,  ///< As np.load(file).ravel() has them: the last index runs fastest.
    Stored ///< As the file has them. That differs only for an array in Fortran's order.
};

/// The numbers in a .npy file, converted to `type`. `file` names it in messages.
std::string decodeNpy(std::string_view content, ElementType type, const std::string& file,
                      NpyOrder order = NpyOrder::Rows);

/// A .npy file with the numbers as one row.
std::string encodeNpy(std::string_view numbers, ElementType type);

/// Anything that is not .npy is taken as numbers of `type`, in this machine's byte order.
std::string readDataFile(const Path& file, ElementType type, NpyOrder order = NpyOrder::Rows);

} // namespace tutti
