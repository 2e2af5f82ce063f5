// The fields of a protocol buffer, one after another. A malformed message throws protozero::exception.
#pragma once

#include <bit>
#include <cstdint>
#include <protozero/pbf_reader.hpp>
#include <string_view>

namespace tutti::trace {

/// A field of an unexpected type reads as 0 or as empty.
struct ProtoField {
    std::uint32_t number = 0;
    std::uint64_t value = 0;
    std::string_view bytes;
    bool hasBytes = false;

    std::int64_t integer() const { return static_cast<std::int64_t>(value); }
    double real() const { return std::bit_cast<double>(value); }

    /// The values of a repeated field, which may or may not be packed.
    template <typename Take>
    void forEachVarint(Take take) const {
        if (!hasBytes) {
            take(value);
        }
        for (const char* at = bytes.data(); at != bytes.data() + bytes.size();) {
            take(protozero::decode_varint(&at, bytes.data() + bytes.size()));
        }
    }
    template <typename Take>
    void forEachFixed(Take take) const {
        if (!hasBytes) {
            take(value);
        }
        for (std::size_t at = 0; at + sizeof value <= bytes.size(); at += sizeof value) {
            std::uint64_t word = 0;
            for (std::size_t byte = sizeof value; byte-- > 0;) {
                word = word << 8 | static_cast<unsigned char>(bytes[at + byte]);
            }
            take(word);
        }
    }
};

template <typename Take>
void forEachField(std::string_view message, Take take) {
    for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
        ProtoField field{reader.tag()};
        switch (reader.wire_type()) {
        case protozero::pbf_wire_type::varint:
            field.value = reader.get_uint64();
            break;
        case protozero::pbf_wire_type::fixed64:
            field.value = reader.get_fixed64();
            break;
        case protozero::pbf_wire_type::fixed32:
            field.value = reader.get_fixed32();
            break;
        default: {
            const protozero::data_view view = reader.get_view();
            field.bytes = {view.data(), view.size()};
            field.hasBytes = true;
        }
        }
        take(field);
    }
}

/// The last field with that number. If there is none, the result's number is 0.
inline ProtoField fieldOf(std::string_view message, std::uint32_t number) {
    ProtoField found;
    forEachField(message, [&](const ProtoField& field) {
        if (field.number == number) {
            found = field;
        }
    });
    return found;
}

} // namespace tutti::trace
