// One launch of a kernel, as a program made it.
#pragma once

#include "device/kernel_spec.h"

#include <cstring>

namespace tutti::probe {

/// OpenCL has no addresses, so the probe makes some up: each buffer gets a range, in which its sub-buffers lie.
using Address = std::uint64_t;

enum class MemoryKind : std::uint8_t { Device, Managed, Host };

struct Allocation {
    Address start = 0;
    std::uint64_t bytes = 0;
    MemoryKind kind = MemoryKind::Device;

    Address end() const { return start + bytes; }

    TUTTI_FIELDS(start, bytes, kind)
};

/// What cuTensorMapEncodeTiled was given. The lists have the innermost dimension first.
struct EncodedMap {
    int type = 0;
    Address address = 0;
    std::vector<std::uint64_t> shape;
    std::vector<std::uint64_t> strides;
    std::vector<std::uint32_t> box;
    std::vector<std::uint32_t> steps;
    int interleave = 0;
    int swizzle = 0;
    int promotion = 0;
    int fill = 0;

    TUTTI_FIELDS(type, address, shape, strides, box, steps, interleave, swizzle, promotion, fill)
};

/// One of a kernel's parameters, or one of the variables beside it.
struct Parameter {
    Bytes bytes;
    std::size_t localBytes = 0;
    std::map<std::size_t, Allocation> pointers; ///< Where the words at these positions point.
    std::optional<EncodedMap> map;
    std::string symbol; ///< A variable's name in the source.

    /// The 8 bytes at a position.
    std::uint64_t wordAt(std::size_t position) const {
        std::uint64_t word = 0;
        std::memcpy(&word, &bytes.at(position + sizeof word - 1) - (sizeof word - 1), sizeof word);
        return word;
    }

    TUTTI_FIELDS(bytes, localBytes, pointers, map, symbol)
};

struct ProgramLaunch {
    std::string function; ///< Its symbol.
    std::string code;     ///< A hash that tells it from other kernels of that name.
    Language language = Language::Cuda;
    std::string device; ///< Such as "cuda:0".
    std::string deviceName;
    Launch launch;
    std::vector<Parameter> parameters;
    std::string obstacle;          ///< Why it cannot be captured or swapped. It completes "because ...".
    std::uint64_t correlation = 0; ///< As in its Activity.

    TUTTI_FIELDS(function, code, language, device, deviceName, launch, parameters, obstacle, correlation)
};

/// What a kernel was made from.
struct KernelCode {
    std::string bytes;
    bool isSource = false;
    std::string options;
    std::string folder; ///< Where the options' relative paths start.

    TUTTI_FIELDS(bytes, isSource, options, folder)
};

} // namespace tutti::probe
