// Which of a program's launches count as the same as one that was captured.
#pragma once

#include "capture/probe/program_launch.h"

namespace tutti::probe {

struct LaunchPattern {
    /// Bytes of a parameter that must be these.
    struct Value {
        std::string name;
        std::size_t parameter = 0;
        std::size_t position = 0;
        Bytes bytes;

        bool operator==(const Value&) const = default;

        TUTTI_FIELDS(name, parameter, position, bytes)
    };

    /// A pointer, and how far into which buffer it pointed.
    struct Pointer {
        std::size_t parameter = 0;
        std::size_t position = 0;
        std::size_t buffer = 0;
        std::uint64_t offset = 0;

        TUTTI_FIELDS(parameter, position, buffer, offset)
    };

    struct Buffer {
        std::string name;
        std::uint64_t bytes = 0;
        bool written = false;

        TUTTI_FIELDS(name, bytes, written)
    };

    std::string function;
    std::string code;
    std::string deviceName;
    Launch launch;
    std::vector<std::size_t> localBytes; ///< For each parameter.
    std::vector<Value> values;
    std::vector<Pointer> pointers;
    std::vector<Buffer> buffers;

    /// It asks for that launch's kernel, device and geometry, and for nothing of its arguments.
    static LaunchPattern of(const ProgramLaunch& launch);

    /// How a launch differs, in words that complete "because ...". It is empty if the launch matches.
    std::string differenceOf(const ProgramLaunch& other) const;

    TUTTI_FIELDS(function, code, deviceName, launch, localBytes, values, pointers, buffers)
};

} // namespace tutti::probe
