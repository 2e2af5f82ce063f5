// A kernel's arguments, as a helper is told of them and is given their contents.
#pragma once

#include "core/files.h"
#include "device/kernel_spec.h"

#include <span>

namespace tutti::python {

/// The arguments at `places`, without their contents. tutti_helper/arrays.py has the format.
Json describeArguments(std::span<const ArgumentSpec> arguments, const std::vector<std::size_t>& places);

/// The contents of buffers, in files that a helper maps.
class SharedBuffers {
public:
    /// NumPy has neither bfloat16 nor FP8, so it is given those as float32.
    explicit SharedBuffers(bool forNumPy) : forNumPy_(forNumPy) {}

    void put(std::size_t place, const ArgumentSpec& spec, std::span<const std::byte> bytes);
    /// Takes what the helper has left there into the bytes that were put. Returns whether that changed any.
    bool takeBack(std::size_t place, const ArgumentSpec& spec, std::span<std::byte> bytes) const;
    /// For a request.
    Json describe(std::span<const ArgumentSpec> arguments) const;

private:
    bool isWidened(ElementType type) const;

    bool forNumPy_;
    std::map<std::size_t, MemoryFile> files_; ///< By place.
};

} // namespace tutti::python
