// Protocol buffers written by hand, so that tests of Tutti's reader share no code with it.
#pragma once

#include <bit>
#include <cstdint>
#include <string>

namespace tutti::test::proto {

inline std::string varint(std::uint64_t value) {
    std::string bytes;
    for (; value >= 128; value /= 128) {
        bytes += static_cast<char>(value % 128 + 128);
    }
    return bytes + static_cast<char>(value);
}

inline std::string number(int field, std::int64_t value) {
    return varint(field * 8) + varint(value);
}

/// A text or a message.
inline std::string bytes(int field, const std::string& content) {
    return varint(field * 8 + 2) + varint(content.size()) + content;
}

inline std::string fixed(int field, std::uint64_t value) {
    std::string encoded = varint(field * 8 + 1);
    for (int byte = 0; byte < 8; ++byte) {
        encoded += static_cast<char>(value >> 8 * byte);
    }
    return encoded;
}

inline std::string real(int field, double value) {
    return fixed(field, std::bit_cast<std::uint64_t>(value));
}

// The rest are messages of Perfetto's.

inline std::string packet(const std::string& fields, int sequence = 1) {
    return bytes(1, fields + number(10, sequence));
}

inline std::string track(int uuid, const std::string& name, int parent = 0, const std::string& more = {}) {
    return packet(bytes(60, number(1, uuid) + (name.empty() ? "" : bytes(2, name)) +
                                (parent == 0 ? "" : number(5, parent)) + more));
}

inline std::string eventAt(std::int64_t time, int type, int uuid, const std::string& more = {}) {
    return packet(number(8, time) + bytes(11, number(9, type) + number(11, uuid) + more));
}

inline std::string slice(std::int64_t start, std::int64_t end, int uuid, const std::string& name,
                         const std::string& more = {}) {
    return eventAt(start, 1, uuid, bytes(23, name) + more) + eventAt(end, 2, uuid);
}

inline std::string annotation(const std::string& name, std::int64_t value) {
    return bytes(4, bytes(10, name) + number(3, value));
}

inline std::string annotation(const std::string& name, const std::string& value) {
    return bytes(4, bytes(10, name) + bytes(6, value));
}

} // namespace tutti::test::proto
